package check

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

// Selection is the HPAs that the user asks about. The others are still read, since they may be the cause.
type Selection struct {
	// names is empty for all. A name with no namespace is looked for wherever the check looks.
	names  []snapshot.Key
	labels labels.Selector
}

// resourceNames holds the names by which kubectl knows an autoscaler's resource, as in hpa/web.
var resourceNames = []string{
	"hpa", "horizontalpodautoscaler", "horizontalpodautoscalers",
	"hpa.autoscaling", "horizontalpodautoscaler.autoscaling", "horizontalpodautoscalers.autoscaling",
	"scaledobject", "scaledobjects", "scaledobject.keda.sh", "scaledobjects.keda.sh",
}

// ParseSelection reads the names, or else the label selector, of the command line.
func ParseSelection(names []string, selector string) (Selection, error) {
	parsed, err := labels.Parse(selector)
	switch {
	case err != nil:
		return Selection{}, fmt.Errorf("--selector: %w", err)
	case selector != "" && len(names) > 0:
		return Selection{}, errors.New("give names or --selector, not both")
	}
	s := Selection{labels: parsed}
	for _, name := range names {
		key, err := parseName(name)
		if err != nil {
			return Selection{}, err
		}
		s.names = append(s.names, key)
	}
	return s, nil
}

func parseName(text string) (snapshot.Key, error) {
	key := snapshot.Key{Name: text}
	if prefix, name, qualified := strings.Cut(text, "/"); qualified {
		key.Name = name
		if !slices.Contains(resourceNames, strings.ToLower(prefix)) {
			key.Namespace = prefix
		}
	}
	badName := len(validation.IsDNS1123Subdomain(key.Name)) > 0
	badNamespace := key.Namespace != "" && len(validation.IsDNS1123Label(key.Namespace)) > 0
	if badName || badNamespace {
		return key, fmt.Errorf("%q is not the name of an HPA; give NAME or NAMESPACE/NAME, or a path after -f", text)
	}
	return key, nil
}

// within gives the bare names a namespace, and returns all the namespaces that have to be watched.
func (s Selection) within(namespace string) (Selection, []string) {
	if len(s.names) == 0 {
		return s, []string{namespace}
	}
	s.names = slices.Clone(s.names)
	var namespaces []string
	for i := range s.names {
		if s.names[i].Namespace == "" {
			s.names[i].Namespace = namespace
		}
		namespaces = append(namespaces, s.names[i].Namespace)
	}
	slices.Sort(namespaces)
	return s, slices.Compact(namespaces)
}

// isNamed also knows an autoscaler by the name of its ScaledObject.
func isNamed(r *report.Report, name snapshot.Key) bool {
	if name.Namespace != "" && name.Namespace != r.Namespace {
		return false
	}
	return name.Name == r.Name || name.Name == r.ScaledObject()
}

func keyOf(r *report.Report) snapshot.Key { return snapshot.Key{Namespace: r.Namespace, Name: r.Name} }

// reportsOf returns the selected reports of a cluster's fleet.
func (s Selection) reportsOf(cluster *store.Cluster, fleet *report.Fleet) []*report.Report {
	unlabelled := map[snapshot.Key]bool{}
	for _, hpa := range cluster.HPAs() {
		unlabelled[hpa.Key] = !s.labels.Matches(hpa.Labels)
	}
	var selected []*report.Report
	for _, r := range fleet.HPAs {
		named := slices.ContainsFunc(s.names, func(name snapshot.Key) bool { return isNamed(r, name) })
		if named || len(s.names) == 0 && !unlabelled[keyOf(r)] {
			selected = append(selected, r)
		}
	}
	return selected
}

// describe adds the selector to a result's scope, and the names that no report has.
func (s Selection) describe(result *terminal.Result) {
	if !s.labels.Empty() {
		result.Scope += " with labels " + s.labels.String()
	}
	for _, name := range s.names {
		found := slices.ContainsFunc(result.HPAs, func(r *report.Report) bool { return isNamed(r, name) })
		if !found {
			result.Missing = append(result.Missing, strings.TrimPrefix(name.String(), "/"))
		}
	}
}
