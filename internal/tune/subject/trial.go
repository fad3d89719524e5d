package subject

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

// Trial is what the user asks to try. Each part that is zero stays as it runs. The flags overrule the files.
type Trial struct {
	Files    *Objects
	Target   Target
	Min, Max int32
	// CPURequest is in millicores, for the containers that the HPA's CPU metric counts.
	CPURequest float64
	// Load multiplies the load.
	Load float64
}

// Target is the value of --target. A plain whole number can be either a percentage or an amount.
type Target struct{ percent, thousandths float64 }

// ParseTarget reads such as 70, 70% or 500m.
func ParseTarget(text string) (Target, error) {
	var target Target
	digits, isPercent := strings.CutSuffix(text, "%")
	if percent, err := strconv.ParseInt(digits, 10, 32); err == nil {
		target.percent = float64(percent)
	}
	if amount, err := resource.ParseQuantity(text); err == nil && !isPercent {
		target.thousandths = amount.AsApproximateFloat64() * 1000
	}
	if target.percent <= 0 && target.thousandths <= 0 {
		return target, errors.New("give a percentage such as 70, or an amount such as 500m")
	}
	return target, nil
}

// OnlyPercent is for a fleet, where 70 means a utilization, and never 70 of whatever else an HPA scales on.
func (t Target) OnlyPercent() Target {
	if t.percent > 0 {
		t.thousandths = 0
	}
	return t
}

// Tried is a trial as it applies to one HPA.
type Tried struct {
	HPA      *snapshot.HPA
	Settings Settings
	// Resize returns what a pod would be given in place of a size. It is nil if that stays the same.
	Resize func(replay.Size) replay.Size
}

// For returns nil if nothing of the trial is about an HPA, and an error, as a sentence, if it cannot apply.
func (t *Trial) For(s *Subject) (*Tried, error) {
	source, hpa := s.objects, *s.HPA
	written := t.Files.autoscalerFor(s.HPA)
	if written != nil {
		source, hpa = t.Files, *written.hpa
	}
	tried := &Tried{HPA: &hpa, Resize: t.resizing(s, &hpa)}
	if written == nil && tried.Resize == nil && t.Target == (Target{}) && t.Min == 0 && t.Max == 0 && t.Load == 0 {
		return nil, nil
	}
	if t.Min > 0 {
		hpa.Min = t.Min
	}
	if t.Max > 0 {
		hpa.Max = t.Max
	}
	if hpa.Min > hpa.Max {
		return nil, fmt.Errorf("the minimum of %d would be above the maximum of %d; give both --min and --max",
			hpa.Min, hpa.Max)
	}
	if err := t.Target.apply(&hpa); err != nil {
		return nil, err
	}
	tried.Settings = source.settings(&hpa)
	return tried, nil
}

// autoscalerFor may be called on nil. It knows KEDA's HPA by its ScaledObject's name too.
func (o *Objects) autoscalerFor(running *snapshot.HPA) *autoscaler {
	if o == nil {
		return nil
	}
	for _, a := range o.autoscalers {
		if a.hpa.Namespace == running.Namespace && running.OwnedByKEDA() && a.hpa.Owner == running.Owner {
			return a
		}
	}
	return o.autoscalers[running.Key]
}

// Concerns reports whether the files of a trial have an HPA's settings or its target.
func (o *Objects) Concerns(s *Subject) bool {
	return o.autoscalerFor(s.HPA) != nil || o.templateOf(s.HPA.Namespace, s.HPA.Target) != nil
}

// apply sets the target of the CPU metric, or else of the first one.
func (t Target) apply(hpa *snapshot.HPA) error {
	if t == (Target{}) {
		return nil
	}
	hpa.Metrics = slices.Clone(hpa.Metrics)
	m := &hpa.Metrics[max(0, cpuMetricOf(hpa))]
	target := t.thousandths
	if m.Goal == snapshot.Utilization {
		target = t.percent
	}
	if target <= 0 {
		return fmt.Errorf("--target is not in the unit of its %s target, which is %s", MetricTitle(m), TargetText(m))
	}
	m.Target = target
	return nil
}

// resizing changes a size by as much as the trial changes the template, so that injected sidecars stay in it.
func (t *Trial) resizing(s *Subject, hpa *snapshot.HPA) func(replay.Size) replay.Size {
	var written, running []snapshot.Container
	if t.Files != nil && t.Files.templateOf(hpa.Namespace, s.HPA.Target) != nil {
		written = t.Files.templateOf(hpa.Namespace, s.HPA.Target).containers
	}
	if w := s.Target.Workload; w != nil {
		running = w.Template
	}
	if t.CPURequest == 0 && (written == nil || slices.Equal(written, running)) {
		return nil
	}
	return func(size replay.Size) replay.Size {
		size.Requests = maps.Clone(size.Requests)
		for r, request := range size.Requests {
			before, after := requestOf(running, r), requestOf(written, r)
			switch {
			case after == 0: // a LimitRange gives what it gave before
			case before == 0:
				size.Requests[r] = after
			default:
				size.Requests[r] = max(after, request+after-before)
			}
		}
		if written != nil {
			size.CPULimit = cpuLimitOf(written)
		}
		if t.CPURequest > 0 {
			size = size.WithCPU(countedCPU(hpa), t.CPURequest)
		}
		return size
	}
}

// cpuMetricOf returns the index of the first metric on CPU, or -1.
func cpuMetricOf(hpa *snapshot.HPA) int {
	return slices.IndexFunc(hpa.Metrics, func(m snapshot.Metric) bool { return m.Measures(snapshot.CPU) })
}

// countedCPU is the CPU that an HPA measures, or else that of whole pods.
func countedCPU(hpa *snapshot.HPA) record.Resource {
	if i := cpuMetricOf(hpa); i >= 0 {
		return record.ResourceOf(&hpa.Metrics[i])
	}
	return record.PodCPU
}

func podOf(containers []snapshot.Container) *snapshot.Pod {
	return &snapshot.Pod{PodTemplate: &snapshot.PodTemplate{Containers: containers}}
}

// requestOf takes a lone limit for the request, as the API server does.
func requestOf(containers []snapshot.Container, r record.Resource) (total float64) {
	for _, c := range replicas.Counted(podOf(containers), metricOf(r)) {
		amount, requested := c.Requests.Of(r.Name)
		if !requested {
			amount, _ = c.Limits.Of(r.Name)
		}
		total += amount
	}
	return total
}

func cpuLimitOf(containers []snapshot.Container) float64 {
	if limit, bounded := replicas.Limit(podOf(containers), metricOf(record.PodCPU)); bounded {
		return limit
	}
	return 0
}
