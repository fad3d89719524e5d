package partial

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

func number(resourceVersion string) int {
	n, _ := strconv.Atoi(resourceVersion) // none counts as 0
	return n
}

// revision returns etcd's. Events are the one resource that is never read from a cache.
func (r rig) revision(t *testing.T) int {
	t.Helper()
	list, err := r.Client.Core.Events(metav1.NamespaceDefault).List(t.Context(), metav1.ListOptions{Limit: 1})
	testbed.Check(t, err)
	return number(list.ResourceVersion)
}

func (r rig) advanceRevision(t *testing.T, by int) error {
	write := testbed.Record{Key: []byte("/testbed/filler"), Value: []byte("x")}
	return r.WriteEtcd(t.Context(), slices.Repeat([]testbed.Record{write}, by)...)
}

// etcdIsRestored undoes one HPA's deletion and another's creation. One exporter comes
// back to a revision that is lower than its own, and one only when that has caught up.
func (r rig) etcdIsRestored(t *testing.T) {
	const lostRevisions = 1000
	ctx := t.Context()
	revived, undone := r.play(t, "wrong-name", "restore-revived").Name, "restore-undone"
	testbed.Check(t, r.BackUpEtcd())
	testbed.Check(t, r.advanceRevision(t, lostRevisions))
	testbed.Check(t, r.Delete(ctx, testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", revived, "web")))
	r.play(t, "wrong-name", undone)
	lateProxy := r.proxy(t, r.account)
	prompt, late := r.exporter(t, r.proxy(t, r.account), revived, undone), r.exporter(t, lateProxy, revived, undone)
	for _, e := range []exporter{prompt, late} {
		eventually(t, func() error { return e.shows(undone, reason.TargetNotFound) })
	}

	lateProxy.set(failing(anyRequest, http.StatusServiceUnavailable))
	eventually(t, func() error { return late.isStale(true) })
	lost := r.revision(t)
	testbed.Check(t, r.RestoreEtcd(ctx))
	if now := r.revision(t); now >= lost {
		t.Fatalf("the revision went from %d to %d", lost, now)
	}
	restored := time.Now()
	eventually(t, func() error { return prompt.hasLeftTheLostState(undone, revived) })
	t.Logf("the exporter was right %s after the API server was ready", time.Since(restored).Round(time.Second))

	testbed.Check(t, r.advanceRevision(t, lost+lostRevisions/10-r.revision(t)))
	lateProxy.set(nil)
	eventually(t, func() error { return late.hasLeftTheLostState(undone, revived) })
	// The prompt one may have listed again anyway, as an informer does when a watch is cut in its first second.
	testbed.Check(t, late.logs("gone back to an earlier state"))
}

// hasLeftTheLostState fails for good if the exporter gives that state as current.
func (e exporter) hasLeftTheLostState(undone, revived string) error {
	list, err := e.List(e.t.Context())
	if err != nil || list.Stale {
		return errors.Join(errors.New("it is still stale"), err)
	}
	if slices.ContainsFunc(list.HPAs, func(r report.Report) bool { return r.Namespace == undone }) {
		return testbed.Final(fmt.Errorf("it is not stale, and has an HPA in %s, which does not exist", undone))
	}
	return e.shows(revived, reason.TargetNotFound)
}
