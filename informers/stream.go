package informers

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

// The pause between attempts to resume a watch doubles from the first of these to the second.
const firstResumePause, longestResumePause = time.Second, 30 * time.Second

var errListInPages = errors.New("this list is read in pages")

// watch is the informer's watch function. After an error from it, the informer lists again.
func (w *watch) watch(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	o.FieldSelector = w.fields
	if ptr.Deref(o.SendInitialEvents, false) {
		return w.streamList(ctx, o)
	}
	// A list of every pod is too high a price for a hiccup, so those are waited out here.
	for pause := firstResumePause; ; pause = min(2*pause, longestResumePause) {
		events, err := w.resume(ctx, o)
		if err == nil || ctx.Err() != nil || errors.Is(err, errRestored) || !isTransient(err) {
			return events, err
		}
		sleep(ctx, max(wait.Jitter(pause, 0.5), retryAfter(err)), nil)
	}
}

// streamList opens a watch that begins with every object. If that fails, the informer asks for a plain list.
func (w *watch) streamList(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	w.health.broke(nil)
	// A search of all events may rightly be silent for long, and finds too few to be worth streaming.
	if w.streamFailed.Swap(false) || w.isUncached() {
		return nil, errListInPages
	}
	connected, release, err := w.watcher.connectivity.await(ctx)
	if err != nil {
		return nil, err
	}
	w.position.restart(w.watcher.restores.Load())
	o.ResourceVersion = "" // the newest, even if that is older than the last one seen
	s := &stream{watch: w, connected: connected, release: release, loading: true}
	return s.open(o)
}

// resume opens a watch where the last one ended.
func (w *watch) resume(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	connected, release, err := w.watcher.connectivity.await(ctx)
	if err != nil {
		return nil, err
	}
	s := &stream{watch: w, connected: connected, release: release}
	o.ResourceVersion = w.position.resumeFrom(o.ResourceVersion)
	o.TimeoutSeconds = new(int64(w.watchTimeout().Seconds()))
	s.revisionAtStart, err = w.verifyHistory(connected, o.ResourceVersion)
	if err != nil {
		release()
		w.noteFailure(err)
		return nil, err
	}
	return s.open(o)
}

// stream is one watch request.
type stream struct {
	*watch
	// connected ends when the server goes out of reach, and ctx also when the watchdog fires.
	connected, ctx context.Context
	release        context.CancelFunc
	watchdog       *time.Timer
	// due is when the server is to end it.
	due time.Time
	// revisionAtStart is etcd's revision from just before it opened, if that was read.
	revisionAtStart string
	// loading holds until the end of a streamed list.
	loading   bool
	delivered bool
}

// open sends the request, and relays its events until it ends.
func (s *stream) open(o metav1.ListOptions) (apiwatch.Interface, error) {
	ctx, cut := context.WithCancel(s.connected)
	s.ctx, s.watchdog = ctx, time.AfterFunc(s.longestOpening(), cut)
	s.due = time.Now().Add(time.Duration(ptr.Deref(o.TimeoutSeconds, 0)) * time.Second)
	finish := func() {
		s.watchdog.Stop()
		cut()
		s.release()
	}
	raw, err := s.client(s.namespace).WatchWithContext(ctx, o)
	if err != nil {
		defer finish()
		s.noteFailureToOpen(err)
		return nil, err
	}
	events := make(chan apiwatch.Event)
	relayed := apiwatch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer finish()
		defer raw.Stop()
		s.relay(raw.ResultChan(), events, relayed.StopChan())
	}()
	return relayed, nil
}

func (s *stream) noteFailureToOpen(err error) {
	switch {
	case s.loading && !isTransient(err): // the plain list that comes next will tell
	case s.ctx.Err() == nil:
		s.noteFailure(err)
	case !s.loading:
		s.noteEnd()
	}
}

// relay passes events on until either side ends.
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
		// A watch that was cut ends with no error, so that the informer resumes it and need not list again.
		if !open || s.ctx.Err() != nil {
			s.noteEnd()
			return
		}
		s.watchdog.Stop() // an informer that is busy is no silence
		if !s.receive(event) {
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

// receive notes what an event says of the watch, and reports whether the informer is to get it.
func (s *stream) receive(event apiwatch.Event) bool {
	if event.Type == apiwatch.Error {
		if !s.loading { // else a plain list comes next, which will tell
			s.health.broke(apierrors.FromObject(event.Object))
		}
		return true
	}
	m, err := meta.Accessor(event.Object)
	if err != nil {
		return false
	}
	isBookmark := event.Type == apiwatch.Bookmark
	if isBookmark && m.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
		s.loading = false
	}
	s.delivered = true
	s.health.setSilent(false)
	if !s.loading {
		s.health.flowing()
	}
	if isBookmark {
		return true
	}
	s.watcher.connectivity.noteContact()
	return s.admit(m, event.Type == apiwatch.Deleted)
}

// noteEnd works out why the stream has ended, and what the next one has to do about that.
func (s *stream) noteEnd() {
	switch {
	case s.connected.Err() != nil:
		s.health.broke(nil)
		return
	case s.loading:
		s.streamFailed.Store(true)
		s.watcher.logUnfinishedStream()
		return
	}
	s.health.ended()
	overstayed := s.ctx.Err() != nil
	if !overstayed && time.Now().After(s.due) {
		s.position.setLastEnd(endedOnTime)
		if s.isUncached() {
			s.position.advance(s.revisionAtStart)
		}
	}
	if overstayed || !s.delivered {
		s.health.setSilent(s.newWatchIsSilent(s.connected))
	}
}
