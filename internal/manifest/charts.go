package manifest

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/gitops"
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

// renderCharts renders each chart that can hold an autoscaler: for each of its releases, or else with its own values.
func (r *reader) renderCharts() {
	given := r.givenValues()
	renders := r.planRenders(given)
	if len(renders) == 0 && len(r.options.Values)+len(r.options.Set) > 0 {
		r.Notes = append(r.Notes, report.Remark{Message: "--values and --set were not used, as no chart was rendered"})
	}
	r.tellPlainCharts(r.options.Helm == "" && len(renders) == 0)
	if r.options.Helm == "" {
		r.tellUnrendered(renders)
		return
	}
	program := helm.Program{Path: r.options.Helm, Timeout: r.options.HelmTimeout, Sets: r.options.Set}
	inParallel(r, "chart", renders, func(each *render) {
		var documents []*helm.Rendered
		documents, each.err = program.Render(r.ctx, each.chart, each.release)
		each.unit.isRender = true
		for _, d := range documents {
			each.unit.addBuilt(d.Value, d.Locate)
		}
	})
	r.tellRendered(renders)
}

func (r *reader) readValues(file string) (helm.Values, *report.Remark) {
	r.valuesUsed[source.RealPath(file)] = true
	return helm.ReadValues(file)
}

func (r *reader) givenValues() (given helm.Values) {
	for _, file := range r.options.Values {
		values, fault := r.readValues(file)
		if fault != nil {
			r.Errors = append(r.Errors, *fault)
		}
		given = helm.Merge(given, values)
	}
	return given
}

func (r *reader) planRenders(given helm.Values) (renders []*render) {
	charts := map[string]*helm.Chart{}
	load := func(dir string) *helm.Chart {
		id := source.RealPath(dir)
		if charts[id] == nil {
			file := filepath.Join(dir, source.ChartFile)
			charts[id] = helm.Load(dir, func(realPath string) bool { return r.tree.InRepository(file, realPath) })
		}
		return charts[id]
	}
	inUse := map[string]bool{} // by a release, or by another chart
	for _, d := range r.deliveries.charts {
		var chart *helm.Chart
		if d.dir != "" {
			chart = load(d.dir)
			inUse[source.RealPath(d.dir)] = true
		}
		if planned := r.planRelease(d, chart, given); planned != nil {
			renders = append(renders, planned)
		}
	}
	for _, folder := range r.tree.Charts {
		for _, dependency := range load(folder.Path).LocalDependencies {
			inUse[dependency] = true
		}
	}
	for _, folder := range r.tree.Charts {
		chart := load(folder.Path)
		if inUse[folder.RealPath] || !r.canScale(chart, given, chart.Position(), "chart", "the chart") {
			continue
		}
		u := r.newUnit(folder)
		u.Built, u.ChartAlone = true, true
		release := helm.Release{Name: chart.Name(), Namespace: r.namespace, Values: given}
		if !helm.IsName(release.Name) {
			release.Name = "release-name"
		}
		renders = append(renders, &render{chart: chart, release: release, unit: u})
	}
	return renders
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
	case chart.Has(document.MayDeliverAutoscaler):
		const advice = "to follow them, pipe its render to hpa-doctor check -f - -f ."
		r.skip(kind, at, "%s makes objects for Flux or Argo CD, which were not followed; %s", title, advice)
	case errors.Is(chart.Err, helm.ErrTooLarge):
		r.skipUnrendered(kind, document.Remarkf(at, "%s was not checked: %v", title, chart.Err))
	case chart.Err != nil:
		r.skip(kind, at, "%s was not checked: %v", title, chart.Err)
	case chart.AbsentAutoscaler(values) != "":
		const format = "%s switches autoscaling on in its dependency %s, which was not checked; " +
			"run helm dependency build %s first"
		r.skip(kind, at, format, title, document.Quote(chart.AbsentAutoscaler(values)), shellPath(chart.Dir))
	default:
		if !slices.Contains(r.plainCharts, chart) {
			r.plainCharts = append(r.plainCharts, chart)
		}
	}
	return false
}

// planRelease returns nil for a release that is not rendered. chart is nil if it is not in the input.
func (r *reader) planRelease(d *delivery, chart *helm.Chart, given helm.Values) *render {
	values, fault := r.releaseValues(d)
	if chart == nil {
		if helm.SwitchesAutoscalingOn(values) {
			r.skipDelivery(d, "switches autoscaling on and was not checked, as its chart is not in the input")
		} else {
			r.noteMinor(d.At, "%s was not rendered, as its chart is not in the input", d.Title())
		}
		return nil
	}
	values = helm.Merge(values, given)
	switch {
	case !r.canScale(chart, values, d.At, d.Kind, d.Title()):
		return nil
	case d.Unread != "":
		r.skipDelivery(d, "was not checked, as it takes values from %s, which was not read", d.Unread)
		return nil
	case fault != nil:
		r.Errors = append(r.Errors, *fault)
		return nil
	}
	u := r.newDeliveredUnit(d, d.from.Path) // which tells the environment, as the chart's folder does not
	u.Unsettled = d.Release.PostRendered
	u.Partial = u.Partial || u.Unsettled
	release := helm.Release{Name: d.Release.Name, Namespace: u.origin.Namespace, Values: values}
	return &render{chart: chart, release: release, unit: u}
}

// releaseValues returns as many as can be read, and what is wrong with the first file that cannot.
func (r *reader) releaseValues(d *delivery) (values helm.Values, fault *report.Remark) {
	for _, layer := range d.Release.Layers {
		values = layer.Apply(values)
		file := layer.File
		if file.Path == "" {
			continue
		}
		path, found := r.findValuesFile(d, file)
		switch {
		case found:
			more, itsFault := r.readValues(path)
			values = helm.Merge(values, more)
			fault = cmp.Or(fault, itsFault)
		case file.Optional:
		case file.MayBeElsewhere:
			d.Unread = cmp.Or(d.Unread, document.Quote(file.Path))
		default:
			const format = "%s: its values file %s is not in the repository"
			missing := document.Remarkf(d.At, format, d.Title(), document.Quote(file.Path))
			fault = cmp.Or(fault, &missing)
		}
	}
	return values, fault
}

func (r *reader) findValuesFile(d *delivery, file gitops.ValuesFile) (path string, found bool) {
	switch {
	case file.MayBeElsewhere:
		path, _, found = r.tree.Resolve(d.At.File, file.Path)
	case d.dir == "":
	case file.FromRoot:
		path, found = source.Below(d.root, d.root, file.Path)
	default:
		path, found = source.Below(d.root, d.dir, file.Path)
	}
	return path, found && source.FirstFile(filepath.Dir(path), filepath.Base(path)) != ""
}
