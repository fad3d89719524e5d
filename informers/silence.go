package informers

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"hpa-doctor/internal/snapshot"
)

// A watch that a proxy holds up looks just like one with nothing to say. So each asks the server to end it
// soon, and is cut if it stays silent past that time. The next resumes where it left off, which mends a
// fault of one watch. A canary tells whether the fault is with them all.
const (
	// minWatchTimeout leaves room for the bookmark that a server sends two seconds before the end.
	minWatchTimeout = 3 * time.Second
	maxWatchTimeout = 2 * time.Minute
	// overstay is how long the end of a watch may take to arrive.
	overstay = time.Second
	// listSilence is how long a server may take over the next object of a streamed list.
	listSilence = time.Minute
	// canarySilence is how long a canary that has opened may take over its object.
	canarySilence = 2 * time.Second
)

// watchTimeout is short enough that silence is noticed before a false problem can last its grace period.
func (t *trimmingListWatch) watchTimeout() time.Duration {
	if t.isCostlyToWatch() {
		return maxWatchTimeout
	}
	grace := cmp.Or(t.watcher.options.Grace, 2*t.watcher.options.ProbeInterval)
	return max(minWatchTimeout, min(grace/3, maxWatchTimeout)).Truncate(time.Second)
}

// isCostlyToWatch is true of events: each new watch of them goes to etcd. They prove no problem, so they may lag.
func (t *trimmingListWatch) isCostlyToWatch() bool { return t.source == snapshot.Events }

// newWatchIsSilent opens the canary: a watch of one object that is known to exist, which the server sends at once.
func (t *trimmingListWatch) newWatchIsSilent(ctx context.Context) bool {
	key, found := t.objects.anyKey()
	if !found || t.isCostlyToWatch() {
		return false
	}
	selected := fields.Set{"metadata.name": key.Name}
	if !t.clusterScoped {
		selected["metadata.namespace"] = key.Namespace
	}
	err := within(ctx, t.watcher.clients.timeout, func(ctx context.Context) error {
		options := metav1.ListOptions{FieldSelector: selected.String(), ResourceVersion: "0"}
		canary, err := t.client().WatchWithContext(ctx, options)
		if err != nil {
			return err
		}
		defer canary.Stop()
		select {
		case <-canary.ResultChan():
			return nil
		case <-time.After(canarySilence):
			return errSilent
		}
	})
	return errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded)
}
