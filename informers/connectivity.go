package informers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// requestTimeout bounds every request but a list or a watch.
const requestTimeout = 10 * time.Second

var errNoContact = errors.New("no answer from the API server yet")

// connectivity tracks whether the API server is within reach. Watches cannot tell: they
// retry in silence, and a server that hangs never closes them.
type connectivity struct {
	mu          sync.Mutex
	failure     error
	lastContact time.Time
	// up is closed while the connectivity is up. lost ends when it goes down.
	up   chan struct{}
	lost context.Context
	lose context.CancelFunc
	// pingNow asks for a ping at once.
	pingNow chan struct{}
}

func newConnectivity() *connectivity {
	return &connectivity{failure: errNoContact, up: make(chan struct{}), pingNow: make(chan struct{}, 1)}
}

func (l *connectivity) state() (lastContact time.Time, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastContact, l.failure
}

// noteContact notes a sign of life, which spares a busy cluster the pings.
func (l *connectivity) noteContact() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastContact = time.Now()
}

// set returns the failure that it replaces.
func (l *connectivity) set(failure error) (before error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, l.failure = l.failure, failure
	switch {
	case failure == nil && before != nil:
		l.lost, l.lose = context.WithCancel(context.Background())
		close(l.up)
	case failure != nil && before == nil:
		l.up = make(chan struct{})
		l.lose()
	}
	if failure == nil {
		l.lastContact = time.Now()
	}
	return before
}

// await waits until the connectivity is up, and returns a context that also ends when it
// goes down. During an outage, then, only the ping asks anything of the server.
func (l *connectivity) await(ctx context.Context) (context.Context, context.CancelFunc, error) {
	for {
		l.mu.Lock()
		up, lost, failure := l.up, l.lost, l.failure
		l.mu.Unlock()
		if failure == nil {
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

// keepPinging pings the API server whenever the watches have been quiet for a while.
func (w *Watcher) keepPinging(ctx context.Context) {
	const pingsPerRound, retry, reminder = 12, time.Second, 10 * time.Minute
	interval := max(250*time.Millisecond, min(w.options.ProbeInterval/pingsPerRound, 5*time.Second))
	var logged time.Time
	for failures := 0; ; {
		failure := w.ping(ctx)
		// A server that has only just started refuses everyone until it has loaded its RBAC rules.
		if failure == nil && failures > 0 && sleep(ctx, retry, nil) {
			failure = w.ping(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		switch before := w.connectivity.set(failure); {
		case failure != nil && (before == nil || time.Since(logged) > reminder):
			logged = time.Now()
			w.options.Logger.Warn("The API server is out of reach. Waiting for it.", "err", failure)
		case failure == nil && before != nil && !logged.IsZero():
			w.options.Logger.Info("The API server is within reach.")
			signal(w.rediscover)
		}
		if failure != nil {
			if failures++; !sleep(ctx, min(time.Duration(failures)*retry, 5*time.Second), nil) {
				return
			}
			continue
		}
		failures = 0
		if !w.awaitQuiet(ctx, interval) {
			return
		}
	}
}

// awaitQuiet returns when nothing has been heard for the interval, or a failed request has asked for a ping.
func (w *Watcher) awaitQuiet(ctx context.Context, interval time.Duration) bool {
	for {
		lastContact, _ := w.connectivity.state()
		if time.Since(lastContact) >= interval {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-w.connectivity.pingNow:
			return true
		case <-time.After(interval - time.Since(lastContact)):
		}
	}
}

// ping asks /livez, which anyone may read and which also fails when etcd does.
func (w *Watcher) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := w.clients.discovery.RESTClient().Get().AbsPath("/livez").MaxRetries(0).Do(ctx).Error()
	var answer apierrors.APIStatus
	switch {
	case err == nil:
		return nil
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s does not accept the credentials: log in again, or check the token", w.clients.host)
	case !errors.As(err, &answer):
		return err
	case answer.Status().Code >= http.StatusInternalServerError:
		return fmt.Errorf("%s/livez answers with status %d", w.clients.host, answer.Status().Code)
	}
	return nil // a proxy in between may refuse the path, and has still answered
}
