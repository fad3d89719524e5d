package manifest

import (
	"errors"
	"path/filepath"
	"slices"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// render is one run of Helm.
type render struct {
	chart   *helm.Chart
	release helm.Release
	unit    *unit
	err     error
}

// charts is what has been learned of them. Its keys are real paths.
type charts struct {
	// given are the values of --values.
	given  helm.Values
	loaded map[string]*helm.Chart
	// inUse has those that a release or another chart uses, which are not also rendered alone.
	inUse map[string]bool
	// plain have no autoscaler, and are not rendered.
	plain       []*helm.Chart
	anyRendered bool
}

// renderCharts renders each chart that can hold an autoscaler: for each of its releases, or else with its own values.
func (r *reader) renderCharts() {
	r.charts = charts{given: r.givenValues(), loaded: map[string]*helm.Chart{}, inUse: map[string]bool{}}
	r.followAppsOfApps()
	renders := r.planRenders()
	if len(renders) == 0 && !r.charts.anyRendered && len(r.options.Values)+len(r.options.Set) > 0 {
		r.Notes = append(r.Notes, report.Remark{Message: "--values and --set were not used, as no chart was rendered"})
	}
	r.tellPlainCharts(r.options.Helm == "" && len(renders) == 0)
	if r.options.Helm == "" {
		r.tellUnrendered(renders)
		return
	}
	r.runHelm(renders)
	r.tellRendered(renders)
}

func (r *reader) runHelm(renders []*render) {
	r.charts.anyRendered = r.charts.anyRendered || len(renders) > 0
	program := helm.Program{Path: r.options.Helm, Timeout: r.options.HelmTimeout, Sets: r.options.Set}
	inParallel(r, "chart", renders, func(each *render) {
		var documents []*helm.Rendered
		documents, each.err = program.Render(r.ctx, each.chart, each.release)
		each.unit.isRender = true
		for _, d := range documents {
			each.unit.addBuilt(d.Value, d.Locate)
		}
	})
}

func (r *reader) loadChart(dir string) *helm.Chart {
	id := source.RealPath(dir)
	if r.charts.loaded[id] == nil {
		file := filepath.Join(dir, source.ChartFile)
		r.charts.loaded[id] = helm.Load(dir, func(realPath string) bool { return r.tree.InRepository(file, realPath) })
	}
	return r.charts.loaded[id]
}

// unusedCharts returns the folders of those that no release or other chart is known to use.
func (r *reader) unusedCharts() []*source.Source {
	for _, d := range r.deliveries.charts {
		if d.dir != "" {
			r.charts.inUse[source.RealPath(d.dir)] = true
		}
	}
	for _, folder := range r.tree.Charts {
		for _, dependency := range r.loadChart(folder.Path).LocalDependencies {
			r.charts.inUse[dependency] = true
		}
	}
	isInUse := func(folder *source.Source) bool { return r.charts.inUse[folder.RealPath] }
	return slices.DeleteFunc(slices.Clone(r.tree.Charts), isInUse)
}

func (r *reader) planRenders() (renders []*render) {
	for _, d := range r.deliveries.charts {
		if planned := r.planRelease(d); planned != nil {
			renders = append(renders, planned)
		}
	}
	for _, folder := range r.unusedCharts() {
		chart := r.loadChart(folder.Path)
		if r.canScale(chart, r.charts.given, chart.Position(), "chart", "the chart") {
			renders = append(renders, r.planAlone(folder, chart))
		}
	}
	return renders
}

// planAlone is for a chart that has no release.
func (r *reader) planAlone(folder *source.Source, chart *helm.Chart) *render {
	u := r.newUnit(folder)
	u.Built, u.ChartAlone = true, true
	release := helm.Release{Name: chart.Name(), Namespace: r.namespace, Values: r.charts.given}
	if !helm.IsName(release.Name) {
		release.Name = "release-name"
	}
	return &render{chart: chart, release: release, unit: u}
}

// canScale reports whether a chart is worth rendering, and says why not.
func (r *reader) canScale(chart *helm.Chart, values helm.Values, at snapshot.Position, kind, title string) bool {
	switch {
	case chart.IsLibrary() && chart.HasAutoscaler():
		r.skip(kind, at, "%s was not checked, as it is a library that no chart in the input uses", title)
	case chart.HasAutoscaler() || helm.DefineAutoscaler(values):
		return true
	case chart.Has(document.DefinesScaledJob):
		r.skip("ScaledJob", at, "%s has a ScaledJob, which was not checked, as KEDA makes no HPA for one", title)
	case isAppOfApps(chart) && r.options.Helm == "":
		r.skip(kind, at, "%s makes objects for Flux or Argo CD, which were not followed, as helm is not on PATH", title)
	case chart.Has(document.MayDeliverAutoscaler):
		const advice = "to follow them, pipe its render to hpa-doctor check -f - -f ."
		r.skip(kind, at, "%s may make objects for Flux or Argo CD, which were not followed; %s", title, advice)
	case errors.Is(chart.Err, helm.ErrTooLarge):
		r.skipUnrendered(kind, document.Remarkf(at, "%s was not checked: %v", title, chart.Err))
	case chart.Err != nil:
		r.skip(kind, at, "%s was not checked: %v", title, chart.Err)
	case chart.AbsentAutoscaler(values) != "":
		const format = "%s switches autoscaling on in its dependency %s, which was not checked; " +
			"run helm dependency build %s first"
		r.skip(kind, at, format, title, document.Quote(chart.AbsentAutoscaler(values)), shellPath(chart.Dir))
	default:
		if !slices.Contains(r.charts.plain, chart) {
			r.charts.plain = append(r.charts.plain, chart)
		}
	}
	return false
}

// planRelease returns nil for a release that is not rendered.
func (r *reader) planRelease(d *delivery) *render {
	values, fault := r.releaseValues(d)
	switch {
	case d.dir == "" && helm.SwitchesAutoscalingOn(values):
		r.skipDelivery(d, "switches autoscaling on and was not checked, as its chart is not in the input")
	case d.dir == "":
		r.noteMinor(d.At, "%s was not rendered, as its chart is not in the input", d.Title())
	case !r.canScale(r.loadChart(d.dir), helm.Merge(values, r.charts.given), d.At, d.Kind, d.Title()):
	case fault == nil || d.Unread != "":
		return r.planWithValues(d, values)
	case d.restsOnDefaults():
		r.skip(d.Kind, fault.Position, "%s, so it was not checked", fault.Message)
	default:
		r.Errors = append(r.Errors, *fault)
	}
	return nil
}

// planWithValues returns nil if those are not all of the release's values.
func (r *reader) planWithValues(d *delivery, values helm.Values) *render {
	if d.Unread != "" {
		r.skipDelivery(d, "was not checked, as it takes values from %s, which was not read", d.Unread)
		return nil
	}
	u := r.newDeliveredUnit(d, d.from.Path) // which tells the environment, as the chart's folder does not
	u.Unsettled = d.Release.PostRendered
	u.Partial = u.Partial || u.Unsettled
	release := helm.Release{Name: d.Release.Name, Namespace: u.origin.Namespace}
	release.Values = helm.Merge(values, r.charts.given)
	return &render{chart: r.loadChart(d.dir), release: release, unit: u}
}
