// Package reason is the catalogue of what can be wrong with an HPA. Each reason
// is declared once; the docs, runbook pages and alerts derive from it.
package reason

import (
	"embed"
	"slices"
)

// Reason names one kind of problem. Reasons are API: never rename one.
type Reason string

// Severity says how much a problem matters.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical" // the HPA cannot add the capacity that load asks for
	Warning  Severity = "warning"  // it works, impaired or at risk
	Info     Severity = "info"     // a deliberate state, which never alerts
)

// Rank orders severities: higher is worse, and 0 is none at all.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Info, Warning, Critical}, s) + 1
}

// Stage is one step of the chain from load to new pods.
type Stage string

// The stages of the chain.
const (
	Controller Stage = "controller"
	Target     Stage = "target"
	Pods       Stage = "pods"
	Metrics    Stage = "metrics"
	Decision   Stage = "decision"
	NewPods    Stage = "new pods"
)

// Chain lists the stages in the order in which scaling passes through them.
func Chain() []Stage { return []Stage{Controller, Target, Pods, Metrics, Decision, NewPods} }

// Spec declares a reason.
type Spec struct {
	Reason Reason
	Stage  Stage
	// Severity is the worst that the reason takes. With MayWarn it is a warning in
	// milder cases, such as a failing metric beside one that works.
	Severity Severity
	MayWarn  bool
	// MayInform means that it is info where the evidence is weaker. It then supersedes nothing.
	MayInform bool
	// Meaning and Remedy are one plain line each, with no object's name.
	Meaning, Remedy string
	// Supersedes lists the symptoms of this reason. They are dropped where both concern the same thing.
	Supersedes []Reason
	// Ends means that the controller gets no further, so later stages go unreported.
	Ends bool
	// Shared means that one cause commonly hits many HPAs at once.
	Shared bool
	// SharedCulprit means that the culprit is a component of the whole cluster, so the
	// same culprit is the same incident.
	SharedCulprit bool
	// WaitsForPods means that the problem often mends itself as nodes arrive and pods start.
	WaitsForPods bool
	// ManifestsOnly means that only `check -f` reports it.
	ManifestsOnly bool
	// BreaksScale means that the target's scale cannot be read or used, so the figures in the status are left over.
	BreaksScale bool
	// StatusLags means that the problem is a status which nobody writes. Every status lags
	// for a moment, no timestamp can prove its age, and its figures are left over.
	StatusLags bool
	// Recurring means that the problem is a run of turns, each of which was seen.
	Recurring bool
	// Incomplete means that it tells of a gap in the diagnosis, not of the HPA. It needs no grace period.
	Incomplete bool
	// Fallback means that it passes on whatever no other reason explains.
	Fallback bool
}

// Precedes reports whether the controller, if stopped by this reason, would never meet the other.
func (s Spec) Precedes(other Spec) bool {
	return s.Reason.Position() < other.Reason.Position() && !other.ManifestsOnly
}

// All lists every reason in the order of the chain.
func All() []Spec { return slices.Clone(catalogue) }

var positions = func() map[Reason]int {
	byName := make(map[Reason]int, len(catalogue))
	for i, spec := range catalogue {
		byName[spec.Reason] = i
	}
	return byName
}()

// Lookup finds a reason by its exact name.
func Lookup(name string) (Spec, bool) {
	i, ok := positions[Reason(name)]
	if !ok {
		return Spec{}, false
	}
	return catalogue[i], true
}

// Spec returns the reason's declaration.
func (r Reason) Spec() Spec {
	spec, _ := Lookup(string(r))
	return spec
}

// Position is the reason's place in All.
func (r Reason) Position() int { return positions[r] }

//go:embed runbooks
var runbooks embed.FS

// Runbook returns the reason's runbook as Markdown, or "" for an unknown reason.
func (r Reason) Runbook() string {
	text, err := runbooks.ReadFile("runbooks/" + string(r) + ".md")
	if err != nil {
		return ""
	}
	return string(text)
}
