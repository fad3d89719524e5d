package informers

import (
	"context"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

// stream is one watch request.
type stream struct {
	*trimmingListWatch
	// connected ends when the server goes out of reach, and ctx also when the watchdog fires.
	connected, ctx context.Context
	watchdog       *time.Timer
	timeout        time.Duration
	// loading holds until the end of a streamed list, whose objects go to listed.
	loading   bool
	listed    func(*item)
	delivered bool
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
	watching, cut := context.WithCancel(connected)
	s.connected, s.ctx, s.timeout = connected, watching, t.watchTimeout()
	s.watchdog = time.AfterFunc(s.longestSilence(), cut)
	finish := func() {
		s.watchdog.Stop()
		cut()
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
	if s.loading {
		s.listed = t.objects.beginList()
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
	s.delivered, s.loading = true, s.loading && !endsList(event)
	s.health.setSilent(false)
	if !s.loading {
		s.health.flowing()
	}
	if event.Type == apiwatch.Bookmark {
		return true
	}
	s.watcher.connectivity.noteContact()
	it := s.itemOf(event.Object)
	if it != nil && s.loading {
		if event.Type == apiwatch.Deleted {
			it.object = nil
		}
		s.listed(it)
		return false
	}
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

// noteEnd has a watch's silence looked into, unless it was cut because the server is out of reach.
func (s *stream) noteEnd() {
	if s.connected.Err() != nil {
		s.health.broke(nil)
		return
	}
	s.health.ended()
	overstayed := s.ctx.Err() != nil
	if overstayed || !s.delivered {
		s.health.setSilent(s.newWatchIsSilent(s.connected))
	}
}
