package history

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// settings is the part of an HPA's spec whose change may be the cause of a step.
type settings struct {
	workload snapshot.Ref
	min, max int32
	metrics  []snapshot.Metric
	behavior *autoscalingv2.HorizontalPodAutoscalerBehavior
	written  snapshot.Stamp
}

// noteSettings enters what has changed since the HPA was last seen.
func (t *timeline) noteSettings(hpa *snapshot.HPA, now time.Time) {
	if hpa.Missing { // only KEDA can work out the metrics of the HPA that it has yet to make
		return
	}
	old := t.settings
	t.settings = settings{hpa.Target, hpa.Min, hpa.Max, hpa.Metrics, hpa.Behavior, hpa.SpecWritten}
	if old.metrics == nil { // an HPA always has a metric, so this is the first sight of it
		return
	}
	// The server's own date is right also after a blind spell.
	if hpa.SpecWritten > old.written && hpa.SpecWritten.Time().Before(now) {
		now = hpa.SpecWritten.Time()
	}
	for _, text := range old.changesTo(t.settings) {
		t.add(report.Event{At: now, Kind: report.EventChanged, Text: text})
	}
	if old.workload != hpa.Target {
		t.count = optional.Value[int32]{}
	}
}

func (old settings) changesTo(s settings) (sentences []string) {
	say := func(format string, values ...any) { sentences = append(sentences, fmt.Sprintf(format, values...)) }
	if old.workload.Kind != s.workload.Kind || old.workload.Name != s.workload.Name {
		say("The workload was changed from %s to %s.", old.workload, s.workload)
	}
	if old.min != s.min {
		say("The minimum was changed from %d to %d.", old.min, s.min)
	}
	if old.max != s.max {
		say("The maximum was changed from %d to %d.", old.max, s.max)
	}
	removed := metricsNotIn(old.metrics, s.metrics)
	for _, m := range metricsNotIn(s.metrics, old.metrics) {
		i := slices.IndexFunc(removed, func(o snapshot.Metric) bool { return o.MetricID == m.MetricID })
		switch {
		case i < 0:
			say("A target was added: %s at %s.", metricName(m), metricTarget(m))
			continue
		case metricTarget(removed[i]) != metricTarget(m):
			say("The target for %s was changed from %s to %s.", metricName(m), metricTarget(removed[i]), metricTarget(m))
		case removed[i].Selector != m.Selector:
			say("The selector of %s was changed to {%s}.", metricName(m), m.Selector)
		}
		removed = slices.Delete(removed, i, i+1)
	}
	for _, m := range removed {
		say("A target was removed: %s at %s.", metricName(m), metricTarget(m))
	}
	before := cmp.Or(old.behavior, &autoscalingv2.HorizontalPodAutoscalerBehavior{})
	after := cmp.Or(s.behavior, &autoscalingv2.HorizontalPodAutoscalerBehavior{})
	if !reflect.DeepEqual(before, after) {
		say("The rules for how fast it scales (spec.behavior) were changed.")
	}
	return sentences
}

func metricsNotIn(metrics, others []snapshot.Metric) (missing []snapshot.Metric) {
	for _, m := range metrics {
		if !slices.Contains(others, m) {
			missing = append(missing, m)
		}
	}
	return missing
}

func metricName(m snapshot.Metric) string {
	name := plainResource(m.Name)
	switch {
	case !m.FromSamples():
		return "metric " + m.Name
	case m.Container != "":
		return name + " of container " + m.Container
	}
	return name
}

func plainResource(name string) string {
	if name == snapshot.CPU {
		return "CPU"
	}
	return name
}

func metricTarget(m snapshot.Metric) string {
	switch {
	case m.Goal == snapshot.Utilization:
		return prose.Decimal(m.Target, 0) + "%"
	case m.FromSamples():
		return m.Written + " a pod"
	case m.Goal == snapshot.AverageValue:
		return prose.Decimal(m.Target/1000, 3) + " a pod"
	}
	return prose.Decimal(m.Target/1000, 3)
}
