package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/terminal"
)

// selection is the HPAs that the user asks about. The others are still read, since they may be the cause.
type selection struct {
	// names is empty for all. A name with no namespace is looked for wherever the check looks.
	names  []snapshot.Key
	labels labels.Selector
}

// hpaResource holds the names by which kubectl knows the resource, as in hpa/web.
var hpaResource = []string{"hpa", "horizontalpodautoscaler", "horizontalpodautoscalers"}

func (c *checker) selection() (*selection, error) {
	selector, err := labels.Parse(c.selector)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--selector: %w", err)
	case c.selector != "" && len(c.names) > 0:
		return nil, errors.New("give names or --selector, not both")
	case c.namespace != "" && !isNamespaceName(c.namespace):
		return nil, fmt.Errorf("--namespace: %q is not the name of a namespace", c.namespace)
	}
	s := &selection{labels: selector}
	for _, arg := range c.names {
		key := snapshot.Key{Name: arg}
		if prefix, name, qualified := strings.Cut(arg, "/"); qualified {
			if key.Name = name; !slices.Contains(hpaResource, strings.TrimSuffix(strings.ToLower(prefix), ".autoscaling")) {
				key.Namespace = prefix
			}
		}
		if len(validation.IsDNS1123Subdomain(key.Name)) > 0 || key.Namespace != "" && !isNamespaceName(key.Namespace) {
			return nil, fmt.Errorf("%q is not the name of an HPA; give NAME or NAMESPACE/NAME, or a path after -f", arg)
		}
		s.names = append(s.names, key)
	}
	return s, nil
}

func isNamespaceName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// within gives the bare names a namespace, and returns all that have to be watched.
func (s *selection) within(namespace string) []string {
	if len(s.names) == 0 {
		return []string{namespace}
	}
	var namespaces []string
	for i := range s.names {
		if s.names[i].Namespace == "" {
			s.names[i].Namespace = namespace
		}
		namespaces = append(namespaces, s.names[i].Namespace)
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}

func isNamed(name, hpa snapshot.Key) bool {
	return name.Name == hpa.Name && (name.Namespace == "" || name.Namespace == hpa.Namespace)
}

func keyOf(r *report.Report) snapshot.Key { return snapshot.Key{Namespace: r.Namespace, Name: r.Name} }

// among returns the selected HPAs of a cluster.
func (s *selection) among(cluster *store.Cluster) map[snapshot.Key]*snapshot.HPA {
	selected := map[snapshot.Key]*snapshot.HPA{}
	for _, hpa := range cluster.HPAs() {
		named := len(s.names) == 0 || slices.ContainsFunc(s.names, func(name snapshot.Key) bool { return isNamed(name, hpa.Key) })
		if named && s.labels.Matches(hpa.Labels) {
			selected[hpa.Key] = hpa
		}
	}
	return selected
}

func (s *selection) reportsOf(cluster *store.Cluster, fleet *report.Fleet) []*report.Report {
	selected := s.among(cluster)
	return slices.DeleteFunc(slices.Clone(fleet.HPAs), func(r *report.Report) bool { return selected[keyOf(r)] == nil })
}

// narrow adds the selector to a description of where the check looked.
func (s *selection) narrow(scope string) string {
	if s.labels.Empty() {
		return scope
	}
	return scope + " with labels " + s.labels.String()
}

// missingFrom returns an error if an HPA that was asked for by name is not there.
func (s *selection) missingFrom(result *terminal.Result) error {
	var missing []string
	for _, name := range s.names {
		if !slices.ContainsFunc(result.HPAs, func(r *report.Report) bool { return isNamed(name, keyOf(r)) }) {
			missing = append(missing, strings.TrimPrefix(name.String(), "/"))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("no HPA %s in %s; run check without a name for those that are there", strings.Join(missing, " or "), result.Scope)
}
