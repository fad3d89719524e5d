// Package selection says which HPAs the names and the label selector of a command line mean.
package selection

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Selection is the HPAs that the user asks about. Its zero value picks all.
type Selection struct {
	names []name
	// labels is nil without a selector.
	labels labels.Selector
}

// Candidate is an HPA, with all that a user may know it by.
type Candidate struct {
	snapshot.Key
	// ScaledObject is the name of the one that it stands for, or "".
	ScaledObject            string
	Target                  snapshot.Ref
	Labels, NamespaceLabels snapshot.Labels
}

// CandidateOf describes an HPA. Its namespace is nil when that was not read.
func CandidateOf(hpa *snapshot.HPA, namespace *snapshot.Namespace) Candidate {
	c := Candidate{Key: hpa.Key, Target: hpa.Target, Labels: hpa.Labels}
	if hpa.OwnedByKEDA() {
		c.ScaledObject = hpa.Owner.Name
	}
	if namespace != nil {
		c.NamespaceLabels = namespace.Labels
	}
	return c
}

// Parse reads the names, or else the label selector.
func Parse(names []string, selector string) (Selection, error) {
	var s Selection
	if selector != "" {
		if len(names) > 0 {
			return s, errors.New("give names or --selector, not both")
		}
		parsed, err := labels.Parse(selector)
		if err != nil {
			return s, fmt.Errorf("--selector: %w", err)
		}
		s.labels = parsed
	}
	for _, text := range names {
		parsed, err := parseName(text)
		if err != nil {
			return Selection{}, err
		}
		s.names = append(s.names, parsed)
	}
	return s, nil
}

// ByName reports whether the user gave names.
func (s Selection) ByName() bool { return len(s.names) > 0 }

// ByLabel reports whether the user gave a label selector.
func (s Selection) ByLabel() bool { return s.labels != nil }

// PreferNamespaces reads deploy/web as an HPA in the namespace deploy, if there is such a namespace.
func (s Selection) PreferNamespaces(exists func(namespace string) bool) Selection {
	s.names = slices.Clone(s.names)
	for i, n := range s.names {
		if n.kind != "" && isNamespaceName(n.prefix) && exists(n.prefix) {
			s.names[i] = name{namespace: n.prefix, name: n.name}
		}
	}
	return s
}

// Within gives a namespace to the names that have none, and returns all the namespaces that have to be read.
func (s Selection) Within(namespace string) (Selection, []string) {
	if len(s.names) == 0 {
		return s, []string{namespace}
	}
	s.names = slices.Clone(s.names)
	var namespaces []string
	for i := range s.names {
		if s.names[i].namespace == "" {
			s.names[i].namespace = namespace
		}
		namespaces = append(namespaces, s.names[i].namespace)
	}
	slices.Sort(namespaces)
	return s, slices.Compact(namespaces)
}

// Picks reports whether the user asks about an HPA.
func (s Selection) Picks(c Candidate) bool {
	if s.ByName() {
		return slices.ContainsFunc(s.names, func(n name) bool { return n.means(c) })
	}
	return s.labels == nil || s.labels.Matches(inherited{c.Labels, c.NamespaceLabels})
}

// Describe adds the selector to the words for where a command looked.
func (s Selection) Describe(scope string) string {
	if s.labels == nil {
		return scope
	}
	return scope + " with labels " + s.labels.String()
}

// Missing returns the names that mean none of all the HPAs that were read.
func (s Selection) Missing(all []Candidate) []report.Missing {
	var missing []report.Missing
	for _, n := range s.names {
		if !slices.ContainsFunc(all, n.means) {
			missing = append(missing, report.Missing{Name: n.String(), Near: n.nearest(all)})
		}
	}
	return missing
}

// inherited is an HPA's labels over those of its namespace, as on the status page and in alerts.
type inherited struct{ own, namespace snapshot.Labels }

func (l inherited) Lookup(label string) (string, bool) {
	if value, found := l.own.Lookup(label); found {
		return value, true
	}
	return l.namespace.Lookup(label)
}

func (l inherited) Has(label string) bool {
	_, found := l.Lookup(label)
	return found
}

func (l inherited) Get(label string) string {
	value, _ := l.Lookup(label)
	return value
}
