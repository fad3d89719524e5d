package informers

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// longestQuiet is well over the time between two pings that are answered.
const longestQuiet = maxPingInterval + 3*time.Second

var errNoContact = errors.New("no answer from the API server yet")

// connectivity tracks whether the API server is within reach. Watches cannot tell:
// they retry in silence, and a server that hangs never closes them.
type connectivity struct {
	mu          sync.Mutex
	err         error
	lastContact time.Time
	// up is closed while the server is within reach. lost ends when it goes out of reach.
	up   chan struct{}
	lost context.Context
	lose context.CancelFunc
	// pingNow asks for a ping ahead of its turn.
	pingNow chan struct{}
}

func newConnectivity() *connectivity {
	return &connectivity{err: errNoContact, up: make(chan struct{}), pingNow: make(chan struct{}, 1)}
}

func (c *connectivity) state() (lastContact time.Time, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastContact, c.err
}

func (c *connectivity) isUp() bool {
	_, err := c.state()
	return err == nil
}

// noteContact notes a sign of life, which spares a busy cluster the pings.
func (c *connectivity) noteContact() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastContact = time.Now()
}

// set records how a ping ended, and reports whether the server was within reach before.
func (c *connectivity) set(err error) (wasUp bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasUp = c.err == nil
	c.err = err
	switch {
	case err == nil && !wasUp:
		c.lost, c.lose = context.WithCancel(context.Background())
		close(c.up)
	case err != nil && wasUp:
		c.up = make(chan struct{})
		c.lose()
	}
	if err == nil {
		c.lastContact = time.Now()
	}
	return wasUp
}

// cutRequests ends every request that is under way.
func (c *connectivity) cutRequests() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.lose()
		c.lost, c.lose = context.WithCancel(context.Background())
	}
}

// isOutage reports whether the whole server is to blame for how a request ended, given a context from await.
// After a failure that may be the first sign of an outage, it waits for a ping to tell.
func (c *connectivity) isOutage(connected context.Context, err error) bool {
	isServersOwnAnswer := statusCode(err) != 0 && statusCode(err) < http.StatusBadGateway
	if err == nil || isServersOwnAnswer {
		return connected.Err() != nil
	}
	asked := time.Now()
	if lastContact, _ := c.state(); asked.Sub(lastContact) > longestQuiet {
		return true
	}
	signal(c.pingNow)
	for connected.Err() == nil {
		if lastContact, _ := c.state(); lastContact.After(asked) {
			return false
		}
		sleep(connected, 20*time.Millisecond, nil)
	}
	return true
}

// await waits until the server is within reach, and returns a context that also ends when
// it no longer is. During an outage, then, only the ping asks anything of the server.
func (c *connectivity) await(ctx context.Context) (context.Context, context.CancelFunc, error) {
	for {
		c.mu.Lock()
		up, lost, err := c.up, c.lost, c.err
		c.mu.Unlock()
		if err == nil {
			connected, cancel := context.WithCancel(ctx)
			release := context.AfterFunc(lost, cancel)
			return connected, func() { release(); cancel() }, nil
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-up:
		}
	}
}

// awaitQuiet returns when nothing has been heard for the interval, or a ping is asked for.
func (c *connectivity) awaitQuiet(ctx context.Context, interval time.Duration) {
	for {
		lastContact, _ := c.state()
		left := interval - time.Since(lastContact)
		if left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-c.pingNow:
			return
		case <-time.After(left):
		}
	}
}
