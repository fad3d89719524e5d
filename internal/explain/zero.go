package explain

// RestsWithoutPods reports whether a metric is measured on pods, and the HPA itself has taken its target to zero.
func (v *View) RestsWithoutPods(m *Metric) bool {
	return m.PerPod() && v.HPA.Min == 0 && v.AtZero()
}

// excuseMetricsAtZero takes back the failures that only say that there is no pod.
// From 1.37 the controller tries every metric at zero.
func (v *View) excuseMetricsAtZero() {
	for i := range v.Metrics {
		m := &v.Metrics[i]
		said := m.Complaint()
		lacksOnlyPods := said == NoValues || said == NoUsableValues || said == Unexplained
		if v.RestsWithoutPods(m) && lacksOnlyPods {
			m.Failing, m.Message = false, ""
		}
	}
}
