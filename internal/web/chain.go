package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// stageView is one stage of the chain as it is drawn.
type stageView struct {
	Stage reason.Stage
	verdict
	// Reasons lists the problems that show at this stage.
	Reasons []reason.Reason
	// Fact is what the report knows about the stage, if anything.
	Fact string
}

// verdict is a stage's state.
type verdict struct {
	// Class is a status's key, or idle for a stage that the controller does not get to.
	Class string
	Label string
}

var (
	sound      = verdict{report.StatusHealthy.Key(), "OK"}
	notReached = verdict{"idle", "Not reached"}
	noHPA      = verdict{"idle", "No HPA"}
	noValue    = verdict{"idle", "No value"}
	noDecision = verdict{"idle", "No decision"}
)

// stageName keeps the word "target" for a metric's target, which stands on the same page.
func stageName(stage reason.Stage) string {
	if stage == reason.Target {
		return "workload"
	}
	return string(stage)
}

// stageMeaning says what happens at a stage.
func stageMeaning(stage reason.Stage) string {
	switch stage {
	case reason.Controller:
		return "The part of Kubernetes that runs every HPA, about every 15 seconds."
	case reason.Target:
		return "It finds the workload to scale."
	case reason.Pods:
		return "It finds that workload's pods."
	case reason.Metrics:
		return "It measures the load."
	case reason.Decision:
		return "It works out a replica count, and sets it."
	}
	return "The cluster starts the pods that are added."
}

func verdictOf(status report.Status) verdict { return verdict{status.Key(), status.Label()} }

// chainOf draws a stage as healthy only if it was reached, checked and found sound.
func chainOf(hpa *report.Report) []stageView {
	var chain []stageView
	ended := false
	for _, stage := range reason.Chain() {
		shown, pending := problemsAt(stage, hpa.Problems), problemsAt(stage, hpa.Pending)
		view := stageView{Stage: stage}
		for _, problem := range shown {
			view.Reasons = append(view.Reasons, problem.Reason)
		}
		switch {
		case len(shown) > 0:
			view.verdict = verdictOf(report.StatusOf(shown[0].Severity))
		case ended:
			view.verdict = notReached
		case len(pending) > 0:
			view.verdict = verdictOf(report.StatusPending)
		default:
			view.verdict = verdictWithoutProblem(stage, hpa)
		}
		if !ended {
			view.Fact = factOf(stage, hpa)
		}
		ended = ended || slices.ContainsFunc(shown, endsChain) || slices.ContainsFunc(pending, endsChain)
		chain = append(chain, view)
	}
	return chain
}

func endsChain(p report.Problem) bool { return p.Reason.Spec().Ends }

func problemsAt(stage reason.Stage, problems []report.Problem) []report.Problem {
	var at []report.Problem
	for _, problem := range problems {
		// A gap in the diagnosis says nothing about one stage: it leaves them all unchecked.
		spec := problem.Reason.Spec()
		if spec.Stage == stage && !spec.Incomplete {
			at = append(at, problem)
		}
	}
	return at
}

func verdictWithoutProblem(stage reason.Stage, hpa *report.Report) verdict {
	needs := func(source string) bool { return slices.Contains(snapshot.StagesNeeding(source), stage) }
	decided := hpa.Replicas.Desired.Known
	switch {
	case hpa.Incomplete() || slices.ContainsFunc(hpa.Unchecked, needs):
		return verdictOf(report.StatusUnchecked)
	case stage == reason.Controller && hpa.HPAMissing:
		return noHPA
	case stage == reason.Metrics && metricsWithValue(hpa) < max(1, len(hpa.Metrics)):
		return noValue
	case stage == reason.Decision && !decided:
		return noDecision
	case stage == reason.NewPods && !decided:
		return notReached
	}
	return sound
}

func metricsWithValue(hpa *report.Report) int {
	n := 0
	for i := range hpa.Metrics {
		if hpa.Metrics[i].Current != "" {
			n++
		}
	}
	return n
}

func factOf(stage reason.Stage, hpa *report.Report) string {
	replicas := hpa.Replicas
	switch {
	case stage == reason.Target:
		return strings.TrimSpace(hpa.Target.Kind + " " + hpa.Target.Name)
	case stage == reason.Pods && replicas.Ready.Known && replicas.Current.Known:
		return fmt.Sprintf("%d of %d ready", replicas.Ready.Value, replicas.Current.Value)
	case stage == reason.Metrics && len(hpa.Metrics) == 1:
		return hpa.Metrics[0].Name + " " + cmp.Or(hpa.Metrics[0].PlainCurrent, "unknown")
	case stage == reason.Metrics && len(hpa.Metrics) > 1:
		return fmt.Sprintf("%d of %d with a value", metricsWithValue(hpa), len(hpa.Metrics))
	case stage == reason.Decision && replicas.Desired.Known:
		return "set to " + counted(int(replicas.Desired.Value), "replica", "replicas")
	case stage == reason.NewPods && replicas.Desired.Known && replicas.Current.Known:
		return fmt.Sprintf("%d of %d created", min(replicas.Current.Value, replicas.Desired.Value), replicas.Desired.Value)
	}
	return ""
}
