package informers

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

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
	// listSilence is how long a streamed list may pause. A server sends one from memory, and ends it with a bookmark.
	listSilence = 3 * time.Second
	// canarySilence is how long a canary that has opened may take over its object.
	canarySilence = 2 * time.Second
)

// watchTimeout is short enough that silence is noticed before a false problem can last its grace period.
func (w *watch) watchTimeout() time.Duration {
	grace := cmp.Or(w.watcher.options.Grace, 2*w.watcher.options.ProbeInterval)
	timeout := max(minWatchTimeout, grace/3)
	if w.isUncached() {
		timeout *= 3
	}
	return min(timeout, maxWatchTimeout).Truncate(time.Second)
}

// isUncached is true of events: each request for them goes to etcd, and their watches get no bookmarks.
func (w *watch) isUncached() bool { return w.source == snapshot.Events }

func (s *stream) longestOpening() time.Duration {
	if s.loading {
		return s.watcher.clients.timeout
	}
	return s.longestSilence()
}

func (s *stream) longestSilence() time.Duration {
	if s.loading {
		return listSilence
	}
	return s.watchTimeout() + overstay
}

func (w *Watcher) logUnfinishedStream() {
	w.unfinishedStream.Do(func() {
		w.options.Logger.Info("A streamed list did not end, as behind a proxy that drops bookmarks. Reading it in pages.")
	})
}

// newWatchIsSilent opens the canary: a watch of one object that is known to exist, which the server sends at once.
func (w *watch) newWatchIsSilent(connected context.Context) bool {
	keys := w.informer.Load().GetStore().ListKeys()
	if len(keys) == 0 || w.isUncached() {
		return false
	}
	known, err := cache.ParseObjectName(keys[0])
	if err != nil {
		return false
	}
	err = within(connected, w.watcher.clients.timeout, func(ctx context.Context) error {
		options := metav1.ListOptions{FieldSelector: named(known.Name), ResourceVersion: "0"}
		canary, err := w.client(known.Namespace).WatchWithContext(ctx, options)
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
	silent := errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded)
	return silent && !w.watcher.connectivity.isOutage(connected, err)
}

// named returns the field selector for one object.
func named(name string) string {
	return fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
}
