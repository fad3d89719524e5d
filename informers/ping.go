package informers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/snapshot"
)

const (
	pingsPerRound   = 12
	minPingInterval = 250 * time.Millisecond
	maxPingInterval = 5 * time.Second
	pingRetry       = time.Second
	// outageReminder is how often the log repeats that the server is out of reach.
	outageReminder = 10 * time.Minute
)

// keepPinging pings the API server whenever the watches have been quiet for a while.
func (w *Watcher) keepPinging(ctx context.Context) {
	interval := max(minPingInterval, min(w.options.ProbeInterval/pingsPerRound, maxPingInterval))
	var logged time.Time
	for failures := 0; ; {
		err := w.ping(ctx)
		if err == nil && failures > 0 {
			// A server that has only just started refuses everyone until it has loaded its RBAC rules.
			sleep(ctx, pingRetry, nil)
			err = w.ping(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		if err == nil && failures > 0 {
			w.mu.Lock()
			w.interrupt()
			w.mu.Unlock()
		}
		wasUp := w.connectivity.set(err)
		switch {
		case err != nil && (wasUp || time.Since(logged) > outageReminder):
			logged = time.Now()
			w.options.Logger.Warn("The API server is out of reach. Waiting for it.", "err", err)
		case err == nil && failures > 0:
			w.options.Logger.Info("The API server is within reach.")
			signal(w.rediscover)
		}
		if err != nil {
			failures++
			sleep(ctx, min(time.Duration(failures)*pingRetry, maxPingInterval), nil)
		} else {
			failures = 0
			w.connectivity.awaitQuiet(ctx, interval)
		}
	}
}

// ping asks /livez, which is cheap, open to anyone, and fails when etcd does.
// It also fails for much that does not matter here, so a list has the last word.
func (w *Watcher) ping(ctx context.Context) error {
	err := w.answers(ctx, w.clients.timeout/3, w.clients.core.Get().AbsPath("/livez"))
	if err != nil && !apierrors.IsUnauthorized(err) {
		list := w.clients.autoscaling.Get().Resource(snapshot.HPAs.Resource().Kind.Resource).Param("limit", "1")
		if len(w.scopes) > 0 {
			list = list.Namespace(w.scopes[0])
		}
		err = w.answers(ctx, w.clients.timeout, list)
	}
	switch {
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s does not accept the credentials: log in again, or check the token", w.clients.host)
	case statusCode(err) != 0:
		return fmt.Errorf("%s answers with status %d", w.clients.host, statusCode(err))
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s: %w", w.clients.host, err)
	}
	return err
}

// answers takes a refusal for an answer, unless it is of the credentials.
func (w *Watcher) answers(ctx context.Context, limit time.Duration, request *rest.Request) error {
	err := within(ctx, limit, func(ctx context.Context) error { return request.Do(ctx).Error() })
	code := statusCode(err)
	if code != 0 && code != http.StatusUnauthorized && code < http.StatusInternalServerError {
		return nil
	}
	return err
}
