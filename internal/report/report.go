// Package report holds what every front end shows: one Report for each HPA.
// Reports are immutable once published, and their JSON form is API.
package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// Problem is one thing that is wrong with an HPA. Its text quotes the cluster,
// so a front end has to escape it.
type Problem struct {
	Reason   reason.Reason   `json:"reason"`
	Severity reason.Severity `json:"severity"`
	// Culprit is the one name to look at. It does not change with each rollout.
	Culprit string `json:"culprit"`
	// Cause says which incident a problem with a shared reason belongs to.
	Cause Cause `json:"-"`
	// Message is the evidence.
	Message string `json:"message"`
	// Fix is the advice, followed by a newline and Command when there is one.
	Fix string `json:"fix"`
	// Command is a line for a POSIX shell that applies the fix.
	Command string `json:"command,omitempty"`
	// Since is when the problem began. It is null for a prediction from manifests.
	Since *time.Time `json:"since"`
	// AwaitsSync marks a pending problem that is old enough, and that the controller's next syncs will settle.
	AwaitsSync bool `json:"-"`
	// Position is where in the input the problem lies, for files.
	snapshot.Position
	// Copies holds the other places that have the very same problem.
	Copies []snapshot.Position `json:"copies,omitempty"`
}

// Advice is the fix without its command.
func (p Problem) Advice() string {
	if p.Command == "" {
		return p.Fix
	}
	return p.Fix[:max(0, len(p.Fix)-len(p.Command)-1)]
}

// Report is the diagnosis of one HPA.
type Report struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Problems is worst first, and empty but never nil for a healthy HPA.
	Problems []Problem `json:"problems"`
	// Pending holds problems that have not yet lasted the grace period.
	Pending []Problem `json:"pending,omitempty"`
	// Unchecked names the sources that this diagnosis needed and could not read.
	Unchecked []string `json:"unchecked,omitempty"`
	Target    Target   `json:"target"`
	Replicas  Replicas `json:"replicas"`
	Metrics   []Metric `json:"metrics"`
	// Decision is nil when no metric has a value.
	Decision *Decision `json:"decision"`
	// Timeline is oldest first, and complete from WatchedSince on. Only a single report's JSON has them.
	Timeline     []Event   `json:"-"`
	WatchedSince time.Time `json:"-"`
	// OwnerKind and OwnerName name the HPA's controller, such as a ScaledObject.
	OwnerKind string `json:"ownerKind,omitempty"`
	OwnerName string `json:"ownerName,omitempty"`
	// HPAMissing means that the report is of a ScaledObject, under the name of the HPA that KEDA would make.
	HPAMissing bool `json:"hpaMissing,omitempty"`
	// Labels holds the allowed labels of the HPA and its namespace.
	Labels map[string]string `json:"labels,omitempty"`
	// ScaleError says whether the target's scale cannot be read, used or written.
	ScaleError      optional.Value[bool] `json:"-"`
	MissingRequests []MissingRequest     `json:"-"`
	snapshot.Position
}

// Target is the HPA's scaleTargetRef.
type Target struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// Replicas holds the counts along the chain. Current is the target's own live
// pods, Pending ones included.
type Replicas struct {
	Min     int32                 `json:"min"`
	Max     int32                 `json:"max"`
	Desired optional.Value[int32] `json:"desired"`
	Current optional.Value[int32] `json:"current"`
	Ready   optional.Value[int32] `json:"ready"`
	// Reachable is the lesser of Max and what the namespace's quotas hold.
	Reachable optional.Value[int32] `json:"reachable"`
}

// Metric is one entry of spec.metrics and its state.
type Metric struct {
	Type string `json:"type"`
	Name string `json:"name"`
	// Target and Current are as kubectl prints them. Current is "" while unknown or stale.
	Target  string `json:"target"`
	Current string `json:"current,omitempty"`
	// PlainTarget and PlainCurrent are the same as a person would say them, such as "13.3 a pod" for "13334m".
	PlainTarget  string `json:"-"`
	PlainCurrent string `json:"-"`
	// Load is the name, the value and the target in a phrase. It is "" without a proposal.
	Load string `json:"-"`
	// Ratio is the current value over the target.
	Ratio optional.Value[float64] `json:"ratio"`
	// Proposal is the count that this metric asks for.
	Proposal optional.Value[int32] `json:"proposal"`
	// GrowsAbove and ShrinksBelow are the ratios past which it asks for more or fewer pods than now.
	// ShrinksBelow is unknown where no value would do that.
	GrowsAbove   optional.Value[float64] `json:"growsAbove"`
	ShrinksBelow optional.Value[float64] `json:"shrinksBelow"`
	// GrowsAboveValue and ShrinksBelowValue are the same in the target's unit, such as "55%".
	GrowsAboveValue   string `json:"growsAboveValue,omitempty"`
	ShrinksBelowValue string `json:"shrinksBelowValue,omitempty"`
	// Notes says in whole sentences how the pods enter the calculation, where that is not plain.
	Notes []string `json:"notes,omitempty"`
}

// Brief is such as "13.3/15 a pod", with the given word for a value that is unknown.
func (m Metric) Brief(unknown string) string {
	return cmp.Or(strings.TrimSuffix(m.PlainCurrent, EachPod), unknown) + "/" + m.PlainTarget
}

// EachPod ends a plain value that is an average.
const EachPod = " a pod"

// MissingRequest counts the pods in which a container lacks a request that the HPA needs.
type MissingRequest struct {
	Container, Resource string
	Pods                int
}

// Worst returns the severity of the worst problem that shows, or "".
func (r *Report) Worst() reason.Severity {
	if len(r.Problems) == 0 {
		return ""
	}
	return r.Problems[0].Severity
}

// DropLeftovers takes out the figures of a status that no longer follows the cluster. It is for before publishing.
func (r *Report) DropLeftovers() {
	r.Replicas.Desired, r.Decision = optional.Value[int32]{}, nil
	for i, m := range r.Metrics {
		r.Metrics[i] = Metric{Type: m.Type, Name: m.Name, Target: m.Target, PlainTarget: m.PlainTarget}
	}
}

// ScaledObject returns the name of the ScaledObject that the HPA stands for, or "".
func (r *Report) ScaledObject() string {
	if r.OwnerKind != "ScaledObject" {
		return ""
	}
	return r.OwnerName
}

// Shows reports whether a problem with that reason shows.
func (r *Report) Shows(wanted reason.Reason) bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Reason == wanted })
}

// SortProblems puts the worst first, and causes early in the chain before later ones.
func SortProblems(problems []Problem) {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), a.Reason.Position()-b.Reason.Position())
	})
}

// ByName orders reports by namespace, then name.
func ByName(a, b *Report) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// WorstFirst orders reports by severity, then by name.
func WorstFirst(a, b *Report) int {
	return cmp.Or(b.Worst().Rank()-a.Worst().Rank(), ByName(a, b))
}
