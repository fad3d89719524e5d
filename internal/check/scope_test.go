package check

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/snapshot"
)

// fakeLookup holds the labels of each namespace, by its name. With err set, every read fails.
type fakeLookup struct {
	namespaces map[string]map[string]string
	scaledJobs []string
	err        error
}

func (f *fakeLookup) Namespace(_ context.Context, name string) (*snapshot.Namespace, error) {
	labels, exists := f.namespaces[name]
	if !exists || f.err != nil {
		return nil, f.err
	}
	return &snapshot.Namespace{Name: name, Labels: snapshot.PackLabels(labels)}, nil
}

func (f *fakeLookup) Namespaces(context.Context) (all []metav1.PartialObjectMetadata, err error) {
	for name := range f.namespaces {
		all = append(all, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	return all, f.err
}

func (f *fakeLookup) ScaledJobs(_ context.Context, namespace string) (all []metav1.PartialObjectMetadata, err error) {
	for _, name := range f.scaledJobs {
		all = append(all, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
	}
	return all, f.err
}

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no rule"))

func (s *simulation) selects(t *testing.T, selector string, names ...string) {
	t.Helper()
	var err error
	if s.options.Selection, err = selection.Parse(names, selector); err != nil {
		t.Fatal(err)
	}
}

// wantUnread takes the names of the sources, with spaces between them.
func (o outcome) wantUnread(t *testing.T, want string) {
	t.Helper()
	if o.err != nil {
		t.Fatal(o.err)
	}
	var got []string
	for _, source := range o.Unread {
		got = append(got, source.Name)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("unread: %q, want %q", got, want)
	}
}

func TestAnAllClearIsOnlyOfWhatWasLookedAt(t *testing.T) {
	for namespace, want := range map[string]string{
		"shoop":    "the cluster has no namespace shoop; did you mean shop?",
		"payments": "the cluster has no namespace payments",
	} {
		simulate(t, "the namespace "+namespace+" is an error", func(t *testing.T, s *simulation) {
			s.options.Namespace = namespace
			if o := s.check(t); fmt.Sprint(o.err) != want {
				t.Errorf("got %v, want %s", o.err, want)
			}
		})
	}
	simulate(t, "a label of the namespace selects its HPAs", func(t *testing.T, s *simulation) {
		s.selects(t, "team=retail")
		if o := s.check(t); o.err != nil || len(o.HPAs) != 1 {
			t.Errorf("got %+v", o)
		}
	})
	simulate(t, "labels that cannot be read are named", func(t *testing.T, s *simulation) {
		s.selects(t, "team=retail")
		s.server.err = errForbidden
		s.check(t).wantUnread(t, "namespaces")
	})
	simulate(t, "a namespace that has HPAs need not be read", func(t *testing.T, s *simulation) {
		s.server.err = errForbidden
		s.check(t).wantUnread(t, "")
	})
	simulate(t, "with no HPA, only what could hide an autoscaler is named", func(t *testing.T, s *simulation) {
		s.selects(t, "team=other")
		s.server.err = errForbidden
		for _, source := range []snapshot.Source{snapshot.Pods, snapshot.ScaledObjects} {
			s.status.Sources = append(s.status.Sources, snapshot.SourceStatus{Name: source.Name(), Forbidden: true})
		}
		s.check(t).wantUnread(t, "scaledobjects.keda.sh namespaces scaledjobs.keda.sh")
	})
	for selector, skipped := range map[string]int{"": 1, "team=retail": 1, "team=other": 0} {
		simulate(t, "ScaledJobs are skipped by name, with "+selector, func(t *testing.T, s *simulation) {
			s.selects(t, selector)
			s.server.scaledJobs = []string{"export"}
			o := s.check(t)
			if len(o.Skipped) != skipped || skipped > 0 && !strings.Contains(o.Skipped[0].Message, "shop/export") {
				t.Errorf("skipped %+v", o.Skipped)
			}
		})
	}
	simulate(t, "one refused namespace of two is an error", func(t *testing.T, s *simulation) {
		s.selects(t, "", "shop/web", "blog/web")
		s.status.Sources = []snapshot.SourceStatus{{Name: snapshot.HPAs.Name(), Forbidden: true, Error: "forbidden in blog"}}
		if o := s.check(t); !strings.Contains(fmt.Sprint(o.err), "forbidden in blog") {
			t.Errorf("got %v", o.err)
		}
	})
	simulate(t, "an old picture is no answer", func(t *testing.T, s *simulation) {
		s.options.Observe, s.interruptAt = time.Minute, 10*time.Second
		s.script[5*time.Second] = func() { s.status.Current = false }
		if o := s.check(t); !strings.Contains(fmt.Sprint(o.err), "out of reach") {
			t.Errorf("got %+v", o)
		}
	})
	simulate(t, "a watch that was cut short says so", func(t *testing.T, s *simulation) {
		s.options.Observe, s.interruptAt = time.Minute, 10*time.Second
		if o := s.check(t); len(o.Notes) != 1 || !strings.Contains(o.Notes[0].Message, "after 10s of 1m") {
			t.Errorf("notes %+v", o.Notes)
		}
	})
}
