package manifest

import (
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/redact"
)

// An app of apps is a chart that has no autoscaler of its own, and makes objects for Flux or Argo CD.
// Those give other charts their values, so it is rendered before them.

// maxAppsOfApps ends a chain of charts that release each other for ever.
const maxAppsOfApps = 300

func isAppOfApps(chart *helm.Chart) bool {
	return chart.HasTemplate(document.MayDeliverAutoscaler) &&
		!chart.HasTemplate(document.DefinesAutoscaler) && !chart.IsLibrary()
}

// followAppsOfApps begins with those that have a release, since they may use the others.
func (r *reader) followAppsOfApps() {
	if r.options.Helm == "" {
		return
	}
	r.followReleasedAppsOfApps()

	var renders []*render
	for _, folder := range r.unusedCharts() {
		if chart := r.loadChart(folder.Path); isAppOfApps(chart) {
			renders = append(renders, r.planAlone(folder, chart))
			r.charts.inUse[folder.RealPath] = true
		}
	}
	r.runHelm(renders)
	r.followRenders(r.outermost(renders))
	r.followReleasedAppsOfApps()
}

func (r *reader) followReleasedAppsOfApps() {
	for rendered := 0; ; {
		renders := r.takeReleasedAppsOfApps()
		if len(renders) == 0 {
			return
		}
		if rendered += len(renders); rendered > maxAppsOfApps {
			r.fail(renders[0].unit.delivery.At, "over the limit of %d releases that make others", maxAppsOfApps)
			return
		}
		r.runHelm(renders)
		r.followRenders(renders)
	}
}

// takeReleasedAppsOfApps takes them out of the releases that wait.
func (r *reader) takeReleasedAppsOfApps() (renders []*render) {
	var others []*delivery
	for _, d := range r.deliveries.charts {
		if d.dir == "" || !isAppOfApps(r.loadChart(d.dir)) {
			others = append(others, d)
			continue
		}
		r.charts.inUse[source.RealPath(d.dir)] = true
		values, fault := r.releaseValues(d)
		if fault != nil {
			r.skip(d.Kind, fault.Position, "%s, so it was not followed", fault.Message)
		} else if planned := r.planWithValues(d, values); planned != nil {
			renders = append(renders, planned)
		}
	}
	r.deliveries.charts = others
	return renders
}

// outermost leaves out the charts that another of them releases, with better values than their own.
func (r *reader) outermost(renders []*render) []*render {
	released := map[string]bool{}
	for _, each := range renders {
		if released[each.unit.RealPath] { // of two that release each other, one has to stay
			continue
		}
		for _, d := range r.deliveriesIn([]*unit{each.unit}, (*admission.Object).Delivers) {
			if dir := source.RealPath(d.dir); d.dir != "" && dir != each.unit.RealPath {
				released[dir] = true
			}
		}
	}
	return slices.DeleteFunc(renders, func(each *render) bool { return released[each.unit.RealPath] })
}

// followRenders lets no failure fail the run: these charts may well lead to no autoscaler.
func (r *reader) followRenders(renders []*render) {
	var units []*unit
	for _, each := range renders {
		kind, at, title := "chart", each.chart.Position(), "the chart"
		if d := each.unit.delivery; d != nil {
			kind, at, title = d.Kind, d.At, d.Title()
		}
		if each.err != nil {
			const format = "%s makes objects for Flux or Argo CD, which were not followed, as helm cannot render it: %s"
			r.skip(kind, at, format, title, redact.Credentials(each.err.Error()))
			continue
		}
		if each.unit.delivery == nil && !slices.ContainsFunc(each.unit.Objects, (*admission.Object).Delivers) {
			r.skip(kind, at, "with these values the chart makes nothing for Flux or Argo CD; pass others with --values")
		}
		each.unit.isAppOfApps = true
		units = append(units, each.unit)
	}
	if len(units) > 0 {
		r.units = append(r.units, units...)
		r.follow(r.deliveriesIn(units, isFolderDeliverer), 0)
		r.followReleases()
	}
}

// restsOnDefaults reports whether a delivery comes from an app of apps that was rendered with no release's values.
// Those are often blanks, so what fails further down is not the repository's fault.
func (d *delivery) restsOnDefaults() bool { return d.outermost().from.ChartAlone }
