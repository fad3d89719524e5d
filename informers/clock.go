package informers

import (
	"context"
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
	// lastLook and highestOffset are as of the last call of sinceLastLook. The latter is nil until a Date has come.
	lastLook      time.Time
	highestOffset *time.Duration
}

func newClusterClock() *clusterClock {
	now := time.Now()
	return &clusterClock{origin: now, lastLook: now}
}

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
	if c.highestOffset == nil {
		c.highestOffset = new(c.offset)
	}
}

// sinceLastLook returns the time since its last call, by whichever clock has moved most. The monotonic
// one shows a frozen process, the wall clock a machine that slept, and the server's a paused virtual machine.
func (c *clusterClock) sinceLastLook(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	passed := max(now.Sub(c.lastLook), now.Round(0).Sub(c.lastLook.Round(0)))
	c.lastLook = now
	// Only a new high counts, so that API servers whose clocks differ do not cause a jump each time they take turns.
	if c.highestOffset != nil && c.offset > *c.highestOffset {
		passed = max(passed, c.offset-*c.highestOffset)
		*c.highestOffset = c.offset
	}
	return passed
}

// keepTime looks at the clock often enough that a long gap can only be a jump.
func (w *Watcher) keepTime(ctx context.Context) {
	for ctx.Err() == nil {
		sleep(ctx, time.Second, nil)
		w.mu.Lock()
		w.noticeClockJump()
		w.mu.Unlock()
	}
}

// noticeClockJump makes a blind spell of time in which the process did not run. The caller holds w.mu.
func (w *Watcher) noticeClockJump() {
	if passed := w.clock.sinceLastLook(time.Now()); passed > briefBreak {
		const message = "The clock has jumped, as when the process is frozen. Catching up with the cluster."
		w.options.Logger.Warn(message, "by", passed.Round(time.Second))
		w.interrupt()
	}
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
