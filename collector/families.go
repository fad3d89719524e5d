package collector

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
)

// family is one metric name. Its series are gauges.
type family struct {
	name, help string
	// labels are those after the HPA's own two.
	labels []string
	// held means that it keeps its last value while the API server is out of reach.
	held bool
	// series calls emit with each value and its labels.
	series func(r subject, emit emitter)
	desc   *prometheus.Desc
}

type emitter = func(value float64, labels ...string)

func (f *family) collect(r subject, send func(prometheus.Metric)) {
	f.series(r, func(value float64, labels ...string) {
		send(gauge(f.desc, value, append([]string{r.Namespace, r.Name}, labels...)...))
	})
}

func families(infoLabels, allowlist []string) []family {
	perMetric := []string{"metric_index", "metric_type", "metric_name"}
	all := []family{
		{
			name: "broken", held: true, series: broken,
			help: "1 while a critical problem shows: the HPA cannot add the capacity that load asks for.",
		},
		{
			name: "problem", held: true, series: problems, labels: []string{"reason", "severity"},
			help: "1 for each problem that shows.",
		},
		{
			name: "problem_since_timestamp_seconds", held: true, series: problemStarts,
			labels: []string{"reason", "severity", "culprit"},
			help:   "When a problem began, and the one name to look at.",
		},
		{
			name: "incident_member", held: true, series: incidentMembers, labels: []string{"reason", "incident_id"},
			help: "1 for each warning or critical problem whose cause many HPAs may share. One cause has one incident_id.",
		},
		{
			name: "info", held: true, series: info(allowlist), labels: infoLabels,
			help: "The HPA's target, its owner and its allowed labels.",
		},
		{
			name: "metric_unknown", series: unknownMetrics, labels: perMetric,
			help: "1 where kubectl prints <unknown> or a leftover value for a metric.",
		},
		{
			name: "metric_target_ratio", series: targetRatios, labels: perMetric,
			help: "A metric's current value over its target.",
		},
		{
			name: "scale_subresource_error", series: scaleError,
			help: "1 when the target's scale cannot be read, used or written.",
		},
		{
			name: "missing_requests", series: missingRequests, labels: []string{"container_name", "resource"},
			help: "Pods in which a container lacks a request that the HPA needs.",
		},
		{name: "replica_drift", series: drift, help: "Desired replicas minus the target's own live pods."},
		{name: "min_replicas", series: minReplicas, help: "The HPA's minReplicas."},
		{name: "max_replicas", series: maxReplicas, help: "The HPA's maxReplicas."},
		{name: "desired_replicas", series: desired, help: "The count that the controller last decided on."},
		{name: "current_replicas", series: current, help: "The target's own live pods, Pending ones included."},
		{name: "ready_replicas", series: ready, help: "The target's own ready pods."},
		{
			name: "proposed_replicas", series: proposed, labels: []string{"held_by"},
			help: "The count that the metrics ask for, before windows, policies and bounds, and what holds the count.",
		},
	}
	for i := range all {
		f := &all[i]
		f.name = "hpa_doctor_" + f.name
		labels := append([]string{"namespace", "horizontalpodautoscaler"}, f.labels...)
		f.desc = prometheus.NewDesc(f.name, f.help, labels, nil)
	}
	return all
}

func broken(r subject, emit emitter) { emit(oneIf(r.Worst() == reason.Critical)) }

func problems(r subject, emit emitter) {
	for _, p := range r.Problems {
		emit(1, string(p.Reason), string(p.Severity))
	}
}

func problemStarts(r subject, emit emitter) {
	for _, p := range r.Problems {
		if p.Since != nil {
			emit(float64(p.Since.Unix()), string(p.Reason), string(p.Severity), p.Culprit)
		}
	}
}

func incidentMembers(r subject, emit emitter) {
	for _, member := range r.incidents {
		emit(1, string(member.reason), member.incidentID)
	}
}

func info(allowlist []string) func(subject, emitter) {
	return func(r subject, emit emitter) {
		labels := []string{r.Target.Kind, r.Target.Name, r.OwnerKind}
		for _, key := range allowlist {
			labels = append(labels, r.Labels[key])
		}
		emit(1, labels...)
	}
}

func unknownMetrics(r subject, emit emitter) {
	for i, m := range r.Metrics {
		emit(oneIf(m.Current == ""), strconv.Itoa(i), m.Type, m.Name)
	}
}

func targetRatios(r subject, emit emitter) {
	for i, m := range r.Metrics {
		if m.Ratio.Known {
			emit(m.Ratio.Value, strconv.Itoa(i), m.Type, m.Name)
		}
	}
}

func scaleError(r subject, emit emitter) {
	if r.ScaleError.Known {
		emit(oneIf(r.ScaleError.Value))
	}
}

func missingRequests(r subject, emit emitter) {
	for _, missing := range r.MissingRequests {
		emit(float64(missing.Pods), missing.Container, missing.Resource)
	}
}

func drift(r subject, emit emitter) {
	if n := r.Replicas; n.Desired.Known && n.Current.Known {
		emit(float64(n.Desired.Value - n.Current.Value))
	}
}

func minReplicas(r subject, emit emitter) { emit(float64(r.Replicas.Min)) }
func maxReplicas(r subject, emit emitter) { emit(float64(r.Replicas.Max)) }
func desired(r subject, emit emitter)     { emitKnown(r.Replicas.Desired, emit) }
func current(r subject, emit emitter)     { emitKnown(r.Replicas.Current, emit) }
func ready(r subject, emit emitter)       { emitKnown(r.Replicas.Ready, emit) }

func proposed(r subject, emit emitter) {
	if r.Decision != nil {
		emit(float64(r.Decision.Proposal), string(r.Decision.HeldBy))
	}
}

func emitKnown(count optional.Value[int32], emit emitter) {
	if count.Known {
		emit(float64(count.Value))
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
