package demand

import (
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/tune/record"
)

const (
	// assumedStartup is on the slow side, so that advice for a workload that never grew stays cautious.
	assumedStartup = time.Minute
	// quickestStartup stands for a start that no scrape ever caught.
	quickestStartup = 5 * time.Second
)

// readStartup prefers the scale-ups themselves, which include any wait for a node.
// Each is timed only to a scrape, so with few of them the pods' own timestamps say more.
func (w *reading) readStartup() {
	const manyScaleUps = 30
	waits, scaleUps := w.waitsForReadiness()
	switch {
	case scaleUps < manyScaleUps && w.record.Startup > 0:
		w.Startup = w.record.Startup
	case scaleUps > 0:
		mean := time.Duration(meanWithoutOutliers(waits) * float64(w.record.Fine.Step))
		w.Startup = max(quickestStartup, mean.Round(time.Second))
	default:
		w.Startup = assumedStartup
		w.note("The history shows no pod starting, so a new pod is taken to need %s to be ready.",
			prose.Duration(assumedStartup))
	}
}

// waitsForReadiness returns the steps from each added replica until so many pods were ready.
func (w *reading) waitsForReadiness() (waits []float64, scaleUps int) {
	r := w.record
	longest := r.Fine.Steps(time.Hour)
	for i := 1; i < len(r.Replicas) && r.Ready != nil; i++ {
		before, known := r.Replicas.At(i - 1)
		after := r.Replicas.Or(i, 0)
		if !known || after <= before {
			continue
		}
		timed, began, now := len(waits), i, i
		for level := max(before, r.Ready.Or(i-1, 0)) + 1; level <= after && now < i+longest; {
			switch ready, known := r.Ready.At(now); {
			case !known || r.Replicas.Or(now, 0) < level:
				now = i + longest
			case ready < level:
				now++
			default:
				waits, level = append(waits, float64(now-began)), level+1
				if w.Demand.OneByOne {
					began = now
				}
			}
		}
		if len(waits) > timed {
			scaleUps++
		}
	}
	return waits, scaleUps
}

// meanWithoutOutliers keeps one stuck pod from setting the time for all.
func meanWithoutOutliers(waits []float64) float64 {
	limit, sum := record.Quantile(waits, 0.9)+1, 0.0
	for _, wait := range waits {
		sum += min(wait, limit)
	}
	return sum / float64(len(waits))
}

// Warmup is the CPU that a pod uses on top of its share of the load, for a while after it turns ready.
// The controller takes it for load. It is zero for most workloads.
type Warmup struct {
	CPU float64
	For time.Duration
}

// warmupOf compares new pods with settled ones, at the steps at which all of them were surely ready.
func (w *reading) warmupOf(steps []measured) Warmup {
	const (
		fewestSteps = 6
		// leastExcess is the share by which new pods must use more than old ones over their first minutes.
		leastExcess = 0.15
	)
	var excess, expected, started float64
	var excessPerPod []float64
	for i := 1; i < len(steps); i++ {
		m := &steps[i]
		if steps[i-1].pods > 0 && m.settledPods > 0 {
			started += max(0, m.pods-steps[i-1].pods)
		}
		if fresh := m.pods - m.settledPods; fresh > 0 && m.settledPods > 0 && m.isSteady() {
			extra := m.total - m.each()*m.pods
			excess, expected = excess+extra, expected+m.each()*fresh
			excessPerPod = append(excessPerPod, extra/fresh)
		}
	}
	cpu := record.Quantile(excessPerPod, 0.95)
	if len(excessPerPod) < fewestSteps || excess <= leastExcess*expected || started == 0 || cpu <= 0 {
		return Warmup{}
	}
	seen := time.Duration(excess / started / cpu * float64(w.record.Fine.Step))
	// The steps just after a pod turned ready were left out as unsure.
	unseen := w.record.UsageWindow() - w.record.UsageScrape
	return Warmup{CPU: cpu, For: (seen + unseen).Round(5 * time.Second)}
}
