package web

import "hpa-doctor/internal/report"

// metricView is one metric, and where its figures lie on its scale.
type metricView struct {
	*report.Metric
	// Leads means that it asks for more pods than the HPA's other metrics.
	Leads bool
	// Estimated means that the controller may have got another proposal from it.
	Estimated bool
	// Scale is nil while the metric has no value.
	Scale *metricScale
}

// metricScale runs from zero to somewhat past the largest figure.
type metricScale struct {
	Current, Target percent
	// Shrinks is 0 where no value asks for fewer pods, and Grows is 100 where none is known to ask for more.
	Shrinks, Grows percent
	// OffScale means that the current value lies beyond the right end.
	OffScale bool
}

const (
	// scaleHeadroom leaves room for a label to the right of the largest figure.
	scaleHeadroom = 1.4
	// longestScale, in multiples of the upper turning point, keeps a huge value from squeezing the rest together.
	longestScale = 3
)

func metricViews(hpa *report.Report) []metricView {
	views := make([]metricView, len(hpa.Metrics))
	for i := range hpa.Metrics {
		leads := len(hpa.Metrics) > 1 && hpa.Decision != nil && hpa.Decision.Metric == i
		views[i] = metricView{Metric: &hpa.Metrics[i], Leads: leads, Scale: scaleOf(&hpa.Metrics[i])}
		views[i].Estimated = hpa.Decision != nil && hpa.Decision.Metric == i && hpa.Decision.Estimated
	}
	return views
}

func scaleOf(m *report.Metric) *metricScale {
	if !m.Ratio.Known {
		return nil
	}
	upper := max(1, m.GrowsAbove.Value)
	end := min(max(upper, m.Ratio.Value)*scaleHeadroom, upper*longestScale)
	scale := &metricScale{
		Current:  percentOf(m.Ratio.Value, end),
		Target:   percentOf(1, end),
		Shrinks:  percentOf(m.ShrinksBelow.Value, end),
		Grows:    100,
		OffScale: m.Ratio.Value > end,
	}
	if m.GrowsAbove.Known {
		scale.Grows = percentOf(m.GrowsAbove.Value, end)
	}
	return scale
}
