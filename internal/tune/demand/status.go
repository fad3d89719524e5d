package demand

import (
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

// oldestSample is how long before a scrape the samples behind an HPA's status may have begun:
// a sync, the samples' age and their own window.
const oldestSample = 3 * replicas.SyncPeriod

// fromStatus returns a metric's load at each sync, from the values that the HPA reported, or nil.
func (w *reading) fromStatus(m *snapshot.Metric, spread Spread) record.Series {
	r, values := w.record, w.reported(m)
	if values == nil {
		return nil
	}
	back := r.Fine.Steps((oldestSample + r.StateScrape - time.Second).Truncate(r.StateScrape))
	load := newBounds(len(values))
	for i := range values {
		value, known := values.At(i)
		fewest, most, counted := w.ready.Range(i-back, i)
		current := r.Current.Or(i, r.Replicas.Or(i, 0))
		switch {
		case !known || !counted:
		case spread != Shared:
			load.set(i, value, value)
		case !m.PerPod(): // the controller divided a total by the replicas that it found
			load.set(i, value*current, value*current)
		case m.Measures(snapshot.CPU):
			load.set(i, value*fewest, value*most)
		default: // pods that are not ready may be in the mean too
			_, mostCreated, _ := r.Current.Range(i-back, i)
			load.set(i, value*fewest, value*max(most, mostCreated))
		}
	}
	return w.loadAtSyncs(load.steadiest(), r.StateScrape/2+oldestSample/2)
}

// reported returns a metric's values as the status had them, with a utilization turned into an amount, or nil.
func (w *reading) reported(m *snapshot.Metric) record.Series {
	r := w.record
	switch {
	case w.isAmbiguous(m):
		return nil
	case m.Goal == snapshot.Value:
		return record.Find(r.Status, m, snapshot.Value)
	}
	amounts := record.Find(r.Status, m, snapshot.AverageValue)
	if amounts != nil || !m.FromSamples() {
		return amounts
	}
	amounts = record.Find(r.Status, m, snapshot.Utilization)
	resource := record.ResourceOf(m)
	for i := range amounts {
		request := r.Requests[resource].Or(r.Coarse.Index(r.Fine.Time(i)), w.Requests[resource])
		if request <= 0 {
			return nil
		}
		const roundedOff = 0.5 // the controller drops the fraction of a percent
		amounts[i] = (amounts[i] + roundedOff) * float32(request/100)
	}
	return amounts
}

// isAmbiguous reports whether another of the HPA's metrics has the same labels in kube-state-metrics.
func (w *reading) isAmbiguous(m *snapshot.Metric) bool {
	namesContainers := false
	for key := range w.record.Status {
		namesContainers = namesContainers || key.Container != ""
	}
	for i := range w.Metrics {
		other := &w.Metrics[i]
		isSame := other.MetricID == m.MetricID && other.Selector == m.Selector
		toldApart := other.Name != m.Name || namesContainers && other.Container != m.Container
		if !isSame && !toldApart {
			return true
		}
	}
	return false
}
