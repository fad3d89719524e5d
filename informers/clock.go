package informers

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// clusterClock tells the API server's time, which is the one to compare the cluster's timestamps with.
// It runs on the monotonic clock, so setting this machine's does not move it.
type clusterClock struct {
	origin time.Time

	mu     sync.Mutex
	offset time.Duration
}

func newClusterClock() *clusterClock { return &clusterClock{origin: time.Now()} }

func (c *clusterClock) now() time.Time { return c.at(time.Now()) }

// at converts a local time. The zero time stays zero.
func (c *clusterClock) at(local time.Time) time.Time {
	if local.IsZero() {
		return local
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.uncorrected(local).Add(c.offset)
}

func (c *clusterClock) uncorrected(local time.Time) time.Time {
	return c.origin.Round(0).Add(local.Sub(c.origin))
}

// correct moves the clock as little as a response's Date demands, so a clock that agrees is left alone.
// The server read its own between sent and received, and dropped the fraction of a second.
func (c *clusterClock) correct(date, sent, received time.Time) {
	least := date.Sub(c.uncorrected(received))
	most := date.Add(time.Second).Sub(c.uncorrected(sent))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offset = max(least, min(c.offset, most))
}

// follow returns a client whose responses set the clock.
func (c *clusterClock) follow(client *http.Client) *http.Client {
	return &http.Client{Transport: promhttp.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		sent := time.Now()
		response, err := client.Transport.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusOK { // a failure may be a proxy's own
			return response, err
		}
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			c.correct(date, sent, time.Now())
		}
		return response, nil
	})}
}
