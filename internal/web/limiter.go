package web

import (
	"context"
	"time"
)

const (
	// maxPages is one, so that however many pages are open, a scrape competes with few of them.
	maxPages = 1
	// maxLists is more, since a list waits on its reader.
	maxLists     = 4
	queueTimeout = 10 * time.Second
	tooBusy      = "too many requests for the whole fleet at once"
	// retryAfter is the Retry-After of each 503, in seconds.
	retryAfter = "5"
)

// inFlightLimiter bounds how many requests walk the whole fleet at once, so that they
// cannot starve the diagnosis or a scrape. Its capacity is the bound.
type inFlightLimiter chan struct{}

// run calls work once there is room. It returns false if none came in time.
func (l inFlightLimiter) run(ctx context.Context, work func()) bool {
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
		work()
		return true
	case <-ctx.Done():
		return false
	}
}
