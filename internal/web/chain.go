package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// step is one link of the chain as it is drawn.
type step struct {
	Stage reason.Stage
	// State is a status's key, or idle for a link that the controller does not get to.
	State string
	// Verdict is the state in words.
	Verdict string
	// Reasons lists the problems that show on this link.
	Reasons []reason.Reason
	// Fact is what the report knows about the link, if anything.
	Fact string
}

const idle = "idle"

// chainOf draws a link as healthy only if it was reached, checked and found sound.
func chainOf(hpa *report.Report) []step {
	var steps []step
	ended := false
	for _, link := range reason.Chain() {
		s := step{Stage: link}
		shown, waiting := problemsOn(link, hpa.Problems), problemsOn(link, hpa.Pending)
		for _, problem := range shown {
			s.Reasons = append(s.Reasons, problem.Reason)
		}
		switch {
		case len(shown) > 0:
			worst := report.StatusOf(shown[0].Severity)
			s.State, s.Verdict = worst.Key(), worst.Label()
		case ended:
			s.State, s.Verdict = idle, "Not reached"
		case len(waiting) > 0:
			s.State, s.Verdict = report.StatusPending.Key(), report.StatusPending.Label()
		case isUnchecked(link, hpa):
			s.State, s.Verdict = report.StatusUnchecked.Key(), report.StatusUnchecked.Label()
		case link == reason.Metrics && metricsWithValue(hpa) < len(hpa.Metrics):
			s.State, s.Verdict = idle, "No value"
		case link == reason.Decision && !hpa.Replicas.Desired.Known:
			s.State, s.Verdict = idle, "No decision"
		case link == reason.NewPods && !hpa.Replicas.Desired.Known:
			s.State, s.Verdict = idle, "Not reached"
		default:
			s.State, s.Verdict = report.StatusHealthy.Key(), "OK"
		}
		if !ended {
			s.Fact = factOf(link, hpa)
		}
		ended = ended || slices.ContainsFunc(slices.Concat(shown, waiting), func(p report.Problem) bool { return p.Reason.Spec().Ends })
		steps = append(steps, s)
	}
	return steps
}

func problemsOn(link reason.Stage, problems []report.Problem) []report.Problem {
	var on []report.Problem
	for _, problem := range problems {
		// A failed check says nothing about the controller: it leaves every link unchecked.
		if problem.Reason.Spec().Stage == link && problem.Reason != reason.DiagnosisFailed {
			on = append(on, problem)
		}
	}
	return on
}

func isUnchecked(link reason.Stage, hpa *report.Report) bool {
	return hpa.Shows(reason.DiagnosisFailed) ||
		slices.ContainsFunc(hpa.Unchecked, func(source string) bool { return slices.Contains(linksNeeding(source), link) })
}

// linksNeeding returns the links whose checks read a source.
func linksNeeding(source string) []reason.Stage {
	switch source {
	case "horizontalpodautoscalers.autoscaling":
		return reason.Chain()
	case "namespaces":
		return nil
	case "pods", "replicasets.apps":
		return []reason.Stage{reason.Pods, reason.NewPods}
	case "events":
		return []reason.Stage{reason.Metrics, reason.NewPods}
	case "resourcequotas":
		return []reason.Stage{reason.NewPods}
	case "apiservices.apiregistration.k8s.io", "scaledobjects.keda.sh":
		return []reason.Stage{reason.Metrics}
	case "verticalpodautoscalers.autoscaling.k8s.io":
		return []reason.Stage{reason.Decision}
	case "pods.metrics.k8s.io":
		return []reason.Stage{reason.Controller, reason.Metrics}
	default:
		// Discovery or the target's own kind. Without the target, its pods and its count are unknown too.
		return []reason.Stage{reason.Target, reason.Pods, reason.Decision, reason.NewPods}
	}
}

func metricsWithValue(hpa *report.Report) int {
	n := 0
	for _, metric := range hpa.Metrics {
		if metric.Current != "" {
			n++
		}
	}
	return n
}

func factOf(link reason.Stage, hpa *report.Report) string {
	replicas := hpa.Replicas
	switch {
	case link == reason.Target:
		return strings.TrimSpace(hpa.Target.Kind + " " + hpa.Target.Name)
	case link == reason.Pods && replicas.Ready.Known && replicas.Current.Known:
		return fmt.Sprintf("%d of %d ready", replicas.Ready.Value, replicas.Current.Value)
	case link == reason.Metrics && len(hpa.Metrics) == 1:
		return hpa.Metrics[0].Name + " " + cmp.Or(hpa.Metrics[0].Current, "unknown")
	case link == reason.Metrics && len(hpa.Metrics) > 1:
		return fmt.Sprintf("%d of %d with a value", metricsWithValue(hpa), len(hpa.Metrics))
	case link == reason.Decision && replicas.Desired.Known:
		return "wants " + counted(int(replicas.Desired.Value), "replica", "replicas")
	case link == reason.NewPods && replicas.Desired.Known && replicas.Current.Known:
		return fmt.Sprintf("has %d of %d", replicas.Current.Value, replicas.Desired.Value)
	default:
		return ""
	}
}
