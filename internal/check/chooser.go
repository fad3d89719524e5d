package check

import (
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// chooser picks the reports that the user asks about. The others are still diagnosed, since they may be the cause.
type chooser struct {
	selection selection.Selection
	ignore    []reason.Reason
	// seen holds every HPA that was offered, among which a misspelt name has its near ones.
	seen []selection.Candidate
	// namespaces holds those of which anything was offered.
	namespaces []string
	// lacksNamespace means that an HPA's namespace came without its own object, and so without its labels.
	lacksNamespace bool
}

func newChooser(options Options) *chooser {
	return &chooser{selection: options.Selection, ignore: options.Ignore}
}

// from returns the chosen reports of one cluster.
func (c *chooser) from(cluster *store.Cluster, fleet *report.Fleet) []*report.Report {
	c.namespaces = append(c.namespaces, cluster.NamespaceNames()...)
	chosen := map[snapshot.Key]bool{}
	for _, hpa := range cluster.HPAs() {
		namespace := cluster.Namespace(hpa.Namespace)
		c.lacksNamespace = c.lacksNamespace || namespace == nil
		candidate := selection.CandidateOf(hpa, namespace)
		c.seen = append(c.seen, candidate)
		chosen[hpa.Key] = c.selection.Picks(candidate)
	}
	return slices.DeleteFunc(slices.Clone(fleet.HPAs), func(r *report.Report) bool { return !chosen[keyOf(r)] })
}

// requireNamespace fails if the input has nothing in the namespace to which a dump is narrowed.
func (c *chooser) requireNamespace(name string) error {
	if slices.Contains(c.namespaces, name) {
		return nil
	}
	return noSuchNamespace("the input", name, c.namespaces)
}

// finish is for an outcome that has its HPAs and its scope. It takes out the ignored problems, and adds
// the selector to the scope, and the names that no HPA has.
func (c *chooser) finish(outcome *report.Outcome) {
	outcome.Scope = c.selection.Describe(outcome.Scope)
	outcome.Missing = c.selection.Missing(c.seen)
	if outcome.FromFiles && c.selection.ByLabel() && c.lacksNamespace && len(outcome.HPAs) == 0 {
		const message = "-l also matches a namespace's labels, but only where the input has the Namespace object"
		outcome.Notes = append(outcome.Notes, report.Remark{Message: message})
	}
	if len(c.ignore) > 0 {
		c.takeOutIgnored(outcome)
	}
}

func (c *chooser) takeOutIgnored(outcome *report.Outcome) {
	isIgnored := func(p report.Problem) bool { return slices.Contains(c.ignore, p.Reason) }
	for i, r := range outcome.HPAs {
		for _, p := range r.Problems {
			if isIgnored(p) {
				outcome.Ignored = append(outcome.Ignored, report.Ignored{Namespace: r.Namespace, Name: r.Name, Problem: p})
			}
		}
		kept := *r // a published report must not change
		kept.Problems = slices.DeleteFunc(slices.Clone(r.Problems), isIgnored)
		kept.Pending = slices.DeleteFunc(slices.Clone(r.Pending), isIgnored)
		outcome.HPAs[i] = &kept
	}
}

func keyOf(r *report.Report) snapshot.Key { return snapshot.Key{Namespace: r.Namespace, Name: r.Name} }
