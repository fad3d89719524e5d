package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/informers"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// lookup makes the single reads that the watches do not cover.
type lookup interface {
	Namespace(ctx context.Context, name string) (*snapshot.Namespace, error)
	Namespaces(ctx context.Context) ([]metav1.PartialObjectMetadata, error)
	ScaledJobs(ctx context.Context, namespace string) ([]metav1.PartialObjectMetadata, error)
}

// scope is where in a live cluster a check looks, and what is there that no watch shows.
type scope struct {
	lookup lookup
	// namespaces is empty for all of them.
	namespaces []string
	scaledJobs []metav1.PartialObjectMetadata

	namespaceErr, scaledJobsErr error
}

// scopeFor returns the selection too, with a namespace for each name.
func scopeFor(ctx context.Context, lookup lookup, options Options) (*scope, selection.Selection) {
	if options.AllNamespaces {
		return &scope{lookup: lookup}, options.Selection
	}
	exists := func(name string) bool {
		namespace, _ := lookup.Namespace(ctx, name) // one that cannot be read is not what the user means
		return namespace != nil
	}
	within, namespaces := options.Selection.PreferNamespaces(exists).Within(options.Namespace)
	return &scope{lookup: lookup, namespaces: namespaces}, within
}

func (s *scope) String() string {
	switch len(s.namespaces) {
	case 0:
		return "all namespaces"
	case 1:
		return "namespace " + s.namespaces[0]
	}
	return "namespaces " + strings.Join(s.namespaces, ", ")
}

// readNamespaces adds their labels and annotations to the store. It fails for one that does not exist,
// where the server would answer each list with an empty one.
func (s *scope) readNamespaces(ctx context.Context, cluster *store.Cluster) error {
	for _, name := range s.namespaces {
		namespace, err := s.lookup.Namespace(ctx, name)
		s.namespaceErr = cmp.Or(err, s.namespaceErr)
		switch {
		case namespace != nil:
			cluster.Put(namespace)
		case err == nil:
			return noSuchNamespace("the cluster", name, s.allNamespaces(ctx))
		case !apierrors.IsForbidden(err):
			return nil // the watches say better what is wrong with the server
		}
	}
	return nil
}

// allNamespaces is only for a suggestion, so it has none if they cannot be listed.
func (s *scope) allNamespaces(ctx context.Context) []string {
	all, _ := s.lookup.Namespaces(ctx)
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].Name
	}
	return names
}

func noSuchNamespace(where, name string, others []string) error {
	if near := selection.Nearest(name, others); len(near) > 0 {
		return fmt.Errorf("%s has no namespace %s; did you mean %s?", where, name, strings.Join(near, " or "))
	}
	return fmt.Errorf("%s has no namespace %s", where, name)
}

func (s *scope) readScaledJobs(ctx context.Context) {
	namespaces := s.namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		jobs, err := s.lookup.ScaledJobs(ctx, namespace)
		if err != nil {
			s.scaledJobsErr = err
		}
		s.scaledJobs = append(s.scaledJobs, jobs...)
	}
}

// skipped returns the ScaledJobs that the user asks about.
func (s *scope) skipped(cluster *store.Cluster, chosen selection.Selection) []report.Skipped {
	var skipped []report.Skipped
	for _, job := range s.scaledJobs {
		candidate := selection.Candidate{
			Key: snapshot.Key{Namespace: job.Namespace, Name: job.Name}, Labels: snapshot.PackLabels(job.Labels),
		}
		if namespace := cluster.Namespace(job.Namespace); namespace != nil {
			candidate.NamespaceLabels = namespace.Labels
		}
		if chosen.Picks(candidate) {
			message := fmt.Sprintf("ScaledJob %s is not checked: it starts Jobs, and has no HPA", candidate.Key)
			skipped = append(skipped, report.Skipped{Kind: "ScaledJob", Remark: report.Remark{Message: message}})
		}
	}
	return skipped
}

// unread returns the sources that could not be read, as far as they bear on the answer.
func (s *scope) unread(
	sources []snapshot.SourceStatus, reports []*report.Report, chosen selection.Selection,
) []snapshot.SourceStatus {
	unread := slices.DeleteFunc(slices.Clone(sources), func(source snapshot.SourceStatus) bool {
		return source.Up || !bearsOn(source, reports, chosen)
	})
	// Without its namespace, an empty answer may be that of a misspelt one.
	if s.namespaceErr != nil && (chosen.ByLabel() || len(reports) == 0) {
		unread = append(unread, failed(snapshot.Namespaces.Name(), s.namespaceErr))
	}
	// The server also refuses a list of a kind that it does not have.
	hasKEDA := slices.ContainsFunc(sources, func(source snapshot.SourceStatus) bool {
		return source.Name == snapshot.ScaledObjects.Name()
	})
	if s.scaledJobsErr != nil && hasKEDA && !chosen.ByName() {
		unread = append(unread, failed(informers.ScaledJobs.GroupResource().String(), s.scaledJobsErr))
	}
	return unread
}

// bearsOn reports whether the answer could be another, had the source been read.
func bearsOn(source snapshot.SourceStatus, reports []*report.Report, chosen selection.Selection) bool {
	switch source.Name {
	case snapshot.APIServices.Name(): // discovery usually tells what they would
		return slices.ContainsFunc(reports, func(r *report.Report) bool {
			return slices.Contains(r.Unchecked, source.Name)
		})
	case snapshot.HPAs.Name(), snapshot.ScaledObjects.Name():
		return true
	case snapshot.Namespaces.Name():
		return len(reports) > 0 || chosen.ByLabel()
	}
	return len(reports) > 0 || !source.Forbidden
}

func failed(name string, err error) snapshot.SourceStatus {
	return snapshot.SourceStatus{Name: name, Error: redact.Credentials(err.Error()), Forbidden: apierrors.IsForbidden(err)}
}
