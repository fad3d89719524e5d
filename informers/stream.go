package informers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/snapshot"
)

// A watch that a proxy holds up looks just like one with nothing to say. So each asks the server
// to end it soon, and is cut if it stays silent past that time. The next resumes where it left off.
const (
	// minWatchTimeout leaves room for the bookmark that a server sends two seconds before the end.
	minWatchTimeout = 3 * time.Second
	maxWatchTimeout = 2 * time.Minute
	// overstay is how long the end of a watch may take to arrive.
	overstay = time.Second
	// listSilence is how long a server may take over the next object of a streamed list.
	listSilence = time.Minute
)

// watchTimeout is short enough that a silent watch is replaced before a false problem can last its grace period.
func (t *trimmingListWatch) watchTimeout() time.Duration {
	options := &t.watcher.options
	switch {
	case t.health.inDoubt():
		return minWatchTimeout
	case t.source == snapshot.Events: // they prove no problem, and each new watch of them goes to etcd
		return maxWatchTimeout
	}
	grace := cmp.Or(options.Grace, 2*options.ProbeInterval)
	return max(minWatchTimeout, min(grace/3, maxWatchTimeout)).Truncate(time.Second)
}

// stream is one watch request.
type stream struct {
	*trimmingListWatch
	// ctx ends when the server goes out of reach, or with errSilent when the watchdog fires.
	ctx      context.Context
	watchdog *time.Timer
	timeout  time.Duration
	// loading holds until the end of a streamed list.
	loading bool
}

func (t *trimmingListWatch) WatchWithContext(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	s := &stream{trimmingListWatch: t, loading: ptr.Deref(o.SendInitialEvents, false)}
	if s.loading {
		t.health.broke(nil)
	}
	connected, release, err := t.awaitConnection(ctx)
	if err != nil {
		return nil, err
	}
	var cut context.CancelCauseFunc
	s.ctx, cut = context.WithCancelCause(connected)
	s.timeout = t.watchTimeout()
	s.watchdog = time.AfterFunc(s.longestSilence(), func() { cut(errSilent) })
	finish := func() {
		s.watchdog.Stop()
		cut(nil)
		release()
	}

	o.FieldSelector = t.fields
	if !s.loading { // a list takes as long as it takes
		o.TimeoutSeconds = new(int64(s.timeout.Seconds()))
	}
	raw, err := t.client().WatchWithContext(s.ctx, o)
	if err != nil {
		defer finish()
		return nil, s.failedToOpen(err)
	}
	events := make(chan apiwatch.Event)
	trimmed := apiwatch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer finish()
		defer raw.Stop()
		s.relay(raw.ResultChan(), events, trimmed.StopChan())
	}()
	return trimmed, nil
}

func (s *stream) longestSilence() time.Duration {
	if s.loading {
		return listSilence
	}
	return s.timeout + overstay
}

// failedToOpen returns the error that has the reflector do the right thing next.
func (s *stream) failedToOpen(err error) error {
	retried := utilnet.IsConnectionRefused(err) || apierrors.IsTooManyRequests(err)
	if s.loading && !retried {
		return err // a server that will not stream a list is asked for a plain one next, which will tell
	}
	if s.ctx.Err() != nil {
		s.noteEnd()
	} else {
		s.noteFailure(err)
	}
	switch statusCode(err) {
	case 0, http.StatusBadGateway, http.StatusServiceUnavailable:
		// After this error the reflector backs off and resumes. After most others it lists everything again.
		return apierrors.NewTooManyRequests(err.Error(), 0)
	}
	return err
}

// relay passes events on, trimmed, until either side ends.
func (s *stream) relay(in <-chan apiwatch.Event, out chan<- apiwatch.Event, stopped <-chan struct{}) {
	if !s.loading {
		s.health.flowing()
	}
	for {
		s.watchdog.Reset(s.longestSilence())
		var event apiwatch.Event
		var open bool
		select {
		case <-stopped:
			return
		case event, open = <-in:
		}
		// A watch that was cut ends with no error, so that the reflector resumes it and need not list again.
		if !open || s.ctx.Err() != nil {
			s.noteEnd()
			return
		}
		s.watchdog.Stop() // a reflector that is busy is no silence
		if !s.receive(&event) {
			continue
		}
		select {
		case <-stopped:
			return
		case out <- event:
		}
		if event.Type == apiwatch.Error {
			return
		}
	}
}

// receive trims an event and notes what it says of the watch. It reports whether the reflector is to get it.
func (s *stream) receive(event *apiwatch.Event) bool {
	if event.Type == apiwatch.Error {
		if !s.loading { // else a plain list comes next, which will tell
			s.health.broke(apierrors.FromObject(event.Object))
		}
		return true
	}
	s.loading = s.loading && !endsList(event)
	s.noteResponse()
	if event.Type == apiwatch.Bookmark {
		return true
	}
	s.watcher.connectivity.noteContact()
	it := s.itemOf(event.Object)
	event.Object = it
	return it != nil
}

func endsList(event *apiwatch.Event) bool {
	if event.Type != apiwatch.Bookmark {
		return false
	}
	m, err := meta.Accessor(event.Object)
	return err == nil && m.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
}

func (s *stream) noteResponse() {
	s.health.responded()
	if !s.loading {
		s.health.flowing()
	}
}

func (s *stream) noteEnd() {
	switch cause := context.Cause(s.ctx); {
	case errors.Is(cause, errSilent):
		s.health.fellSilent()
	case cause != nil:
		s.health.broke(nil)
	default:
		s.noteResponse()
		s.health.ended()
	}
}
