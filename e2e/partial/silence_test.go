package partial

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"path"
	"sync/atomic"
	"testing"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// mutable drops what is written once it is muted.
type mutable struct {
	http.ResponseWriter
	muted func() bool
}

func (m mutable) Write(data []byte) (int, error) {
	if m.muted() {
		return len(data), nil
	}
	return m.ResponseWriter.Write(data)
}

func (m mutable) Unwrap() http.ResponseWriter { return m.ResponseWriter }

// silencer numbers a resource's watches from 1, and mutes those up to lastMuted. A muted one delivers nothing more.
type silencer struct {
	resource string
	// passesEnd lets a muted watch end when the server ends it. Otherwise it stays open.
	passesEnd         bool
	opened, lastMuted atomic.Int64
}

func (s *silencer) serve(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if !r.URL.Query().Has("watch") || path.Base(r.URL.Path) != s.resource {
		server.ServeHTTP(w, r)
		return
	}
	watch, muted := s.opened.Add(1), false
	isMuted := func() bool {
		muted = muted || watch <= s.lastMuted.Load()
		return muted
	}
	server.ServeHTTP(mutable{w, isMuted}, r)
	if isMuted() && !s.passesEnd {
		<-r.Context().Done()
	}
}

// scaleToFour has the HPA add two pods. Its status, the Deployment and the pods then disagree with any stale copy.
func (r rig) scaleToFour(instance *scenario.Instance) {
	r.Metrics.SetUsage(instance.Name, testbed.Usage{Load: 200})
}

func (e exporter) seesFourPods(namespace string) error {
	r, err := e.reportOf(namespace)
	if err == nil && (r.Replicas.Desired.Value != 4 || r.Replicas.Ready.Value != 4) {
		return fmt.Errorf("the report has not caught up: %+v", r.Replicas)
	}
	return err
}

func (r rig) oneWatchFallsSilent(resource string) func(*testing.T) {
	return func(t *testing.T) {
		steady, p := r.play(t, "steady", "silent-"+resource), r.proxy(t, r.account)
		s := &silencer{resource: resource}
		p.set(s.serve)
		e := r.exporter(t, p, steady.Name)

		s.lastMuted.Store(s.opened.Load())
		r.scaleToFour(steady)
		testbed.Consistently(t, 2*grace, func() error { return e.shows(steady.Name) })
		eventually(t, func() error { return e.seesFourPods(steady.Name) })
		if s.opened.Load() == s.lastMuted.Load() {
			t.Error("the watch was not reopened")
		}
	}
}

func (r rig) everyWatchIsSilent(s *silencer, source string) func(*testing.T) {
	return func(t *testing.T) {
		steady, p := r.play(t, "steady", "all-silent-"+s.resource), r.proxy(t, r.account)
		p.set(s.serve)
		e := r.exporter(t, p, steady.Name)

		s.lastMuted.Store(math.MaxInt64)
		r.scaleToFour(steady)
		testbed.Consistently(t, 2*grace, func() error { return e.shows(steady.Name) })
		eventually(t, func() error {
			return errors.Join(e.sourceIs(source, 0), e.sourceIs(hpaSource, 1), e.logs("source="+source, "deliver nothing"))
		})

		s.lastMuted.Store(0)
		eventually(t, func() error {
			return errors.Join(e.sourceIs(source, 1), e.seesFourPods(steady.Name), e.shows(steady.Name))
		})
	}
}

// renewalFails guards the price of short watches: a list of every pod for each hiccup would be too high.
func (r rig) renewalFails(t *testing.T) {
	steady, p := r.play(t, "steady", "failed-renewal"), r.proxy(t, r.account)
	e := r.exporter(t, p, steady.Name)
	isForPods := pathEnds("/api/v1/namespaces/" + steady.Name + "/pods")
	isList := listOf(steady.Name, "pods")
	lists := p.count(isList)

	p.set(failing(isForPods, http.StatusServiceUnavailable))
	eventually(t, func() error { return e.sourceIs("pods", 0) })
	p.set(nil)
	eventually(t, func() error { return e.sourceIs("pods", 1) })
	if again := p.count(isList) - lists; again > 0 {
		t.Errorf("the pods were listed %d more times", again)
	}
}
