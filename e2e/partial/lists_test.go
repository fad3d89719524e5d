package partial

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// requireStreaming skips a test on a server that refuses to stream lists. In CI, an etcd too old for it is a failure.
func (r rig) requireStreaming(t *testing.T) {
	t.Helper()
	if r.Minor < 34 {
		t.Skip("servers stream lists by default from 1.34")
	}
	events, err := r.Client.Core.Namespaces().Watch(t.Context(), metav1.ListOptions{
		SendInitialEvents: new(true), AllowWatchBookmarks: true,
		ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
	})
	testbed.Check(t, err)
	defer events.Stop()
	if first := <-events.ResultChan(); first.Type == watch.Error {
		testbed.Check(t, fmt.Errorf("%w: streamed lists need etcd 3.5.13 or later on PATH", testbed.ErrMissing))
	}
}

func pagedListOf(namespace, resource string) matcher {
	return func(r *http.Request) bool { return listOf(namespace, resource)(r) && !r.URL.Query().Has("watch") }
}

func (r rig) listsAreStreamed(t *testing.T) {
	r.requireStreaming(t)
	steady, p := r.play(t, "steady", "streamed"), r.proxy(t, r.account)
	// A crowded machine may be too slow for one attempt, which then rightly falls back to pages.
	eventually(t, func() error {
		paged := p.count(pagedListOf(steady.Name, "pods"))
		err := r.check(p.kubeconfig, steady.Name, 0, "healthy")
		if p.count(pagedListOf(steady.Name, "pods")) > paged {
			return errors.New("the pods were listed in pages")
		}
		return err
	})
}

// bookmarksAreDropped takes away the one event that ends a streamed list.
func (r rig) bookmarksAreDropped(t *testing.T) {
	const promptly = 40 * time.Second // a few seconds, on a machine that runs nothing else
	r.requireStreaming(t)
	steady, broken := r.play(t, "steady", "no-bookmarks"), r.play(t, "wrong-name", "no-bookmarks-broken")
	p := r.proxy(t, r.account)
	p.rewrite(func(_ *http.Response, line string) string {
		if strings.HasPrefix(line, `{"type":"BOOKMARK"`) {
			return ""
		}
		return line
	}, func(http.Header) {})

	e := r.exporter(t, p, steady.Name)
	testbed.Check(t, e.logs("drops bookmarks"))
	r.scaleToFour(steady)
	eventually(t, func() error { return errors.Join(e.seesFourPods(steady.Name), e.shows(steady.Name)) })
	lists := p.count(listOf(steady.Name, "pods"))
	testbed.Consistently(t, grace, func() error { return errors.Join(e.isStale(false), e.sourceIs("pods", 1)) })
	if again := p.count(listOf(steady.Name, "pods")) - lists; again > 0 {
		t.Errorf("the pods were listed %d more times", again)
	}

	began := time.Now()
	testbed.Check(t, r.check(p.kubeconfig, broken.Name, 1, string(reason.TargetNotFound)))
	if took := time.Since(began); took > promptly {
		t.Errorf("check took %s", took)
	}
}

// etcdIsCompacted holds the watches of events, which get no bookmarks, against a compaction past their last event.
func (r rig) etcdIsCompacted(t *testing.T) {
	const namespace, selectors = "compacted", 3
	testbed.Check(t, r.CreateNamespace(t.Context(), namespace))
	p := r.proxy(t, r.account)
	e := r.exporter(t, p, namespace)
	testbed.Check(t, r.advanceRevision(t, 2))
	revision := r.revision(t)
	resumesPast := func(request *http.Request) bool {
		query := request.URL.Query()
		return pathEnds("/events")(request) && query.Has("watch") && number(query.Get("resourceVersion")) >= revision
	}
	awaitRenewals := func(rounds int) {
		t.Helper()
		eventually(t, func() error {
			if got := p.count(resumesPast); got < rounds*selectors {
				return fmt.Errorf("%d watches of events have resumed from revision %d or later", got, revision)
			}
			return nil
		})
	}

	awaitRenewals(1)
	lists := p.count(listOf(namespace, "events"))
	testbed.Check(t, r.CompactEtcd(t.Context(), fmt.Sprint(revision)))
	awaitRenewals(2)
	r.play(t, "wrong-name", namespace)
	eventually(t, func() error { return errors.Join(e.shows(namespace, reason.TargetNotFound), e.sourceIs("events", 1)) })
	if again := p.count(listOf(namespace, "events")) - lists; again > 0 {
		t.Errorf("the events were listed %d more times", again)
	}
}
