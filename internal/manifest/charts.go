package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/gitops"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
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
		for _, d := range documents {
			each.unit.addBuilt(d.Value, d.Locate)
		}
	})
	r.tellRendered(renders)
}

func (r *reader) givenValues() (given helm.Values) {
	for _, file := range r.options.Values {
		values, fault := helm.ReadValues(file)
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
func (r *reader) canScale(chart *helm.Chart, values helm.Values, at report.Position, kind, title string) bool {
	switch {
	case chart.IsLibrary() && chart.HasAutoscaler():
		r.skip(kind, at, "%s was not checked, as it is a library that no chart in the input uses", title)
	case chart.HasAutoscaler() || helm.DefineAutoscaler(values):
		return true
	case chart.Has(document.DefinesScaledJob):
		r.skip("ScaledJob", at, "%s has a ScaledJob, which was not checked, as KEDA makes no HPA for one", title)
	case errors.Is(chart.Err, helm.ErrTooLarge):
		r.skipUnrendered(kind, document.Remarkf(at, "%s was not checked: %v", title, chart.Err))
	case chart.Err != nil:
		r.skip(kind, at, "%s was not checked: %v", title, chart.Err)
	case chart.AbsentAutoscaler(values) != "":
		const format = "%s switches autoscaling on in its dependency %s, which was not checked; run helm dependency build %s first"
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
			r.skip(d.Kind, d.At, "%s switches autoscaling on and was not checked, as its chart is not in the input", d.Title())
		} else {
			r.MinorNotes = append(r.MinorNotes, document.Remarkf(d.At, "%s was not rendered, as its chart is not in the input", d.Title()))
		}
		return nil
	}
	values = helm.Merge(values, given)
	switch {
	case !r.canScale(chart, values, d.At, d.Kind, d.Title()):
		return nil
	case d.Unread != "":
		r.skip(d.Kind, d.At, "%s was not checked, as it takes values from %s, which was not read", d.Title(), d.Unread)
		return nil
	case fault != nil:
		r.Errors = append(r.Errors, *fault)
		return nil
	}
	u := r.newDeliveredUnit(d, d.from.Path) // which tells the environment, as the chart's folder does not
	u.Unsettled = d.Release.PostRendered
	u.Partial = u.Partial || u.Unsettled
	return &render{chart: chart, unit: u, release: helm.Release{Name: d.Release.Name, Namespace: u.origin.Namespace, Values: values}}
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
			more, itsFault := helm.ReadValues(path)
			values = helm.Merge(values, more)
			fault = cmp.Or(fault, itsFault)
		case file.Optional:
		case file.MayBeElsewhere:
			d.Unread = cmp.Or(d.Unread, document.Quote(file.Path))
		default:
			missing := document.Remarkf(d.At, "%s: its values file %s is not in the repository", d.Title(), document.Quote(file.Path))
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

// tellUnrendered gives each chart one line, with the command that renders its autoscaler.
func (r *reader) tellUnrendered(renders []*render) {
	told := map[*helm.Chart]bool{}
	for _, each := range renders {
		if told[each.chart] {
			continue
		}
		told[each.chart] = true
		command := "helm template " + shellPath(each.chart.Dir)
		if setting := each.chart.Switch(nil); setting != "" {
			command += " --set " + safetext.ShellWord(setting)
		}
		const format = "a chart has to be rendered first, and helm is not on PATH: %s | hpa-doctor check -f -"
		r.skipUnrendered("chart", document.Remarkf(each.chart.Position(), format, command))
	}
}

// tellPlainCharts gives the charts with no autoscaler one line in all.
func (r *reader) tellPlainCharts(withCommand bool) {
	if withCommand && len(r.plainCharts) > 0 {
		first, subject := r.plainCharts[0], "this chart has"
		if others := len(r.plainCharts) - 1; others > 0 {
			subject = fmt.Sprintf("this chart and %d more have", others)
		}
		const format = "%s no autoscaler; if one makes an autoscaler's target, add it: helm template %s | hpa-doctor check -f - -f FILE"
		r.Notes = append(r.Notes, document.Remarkf(first.Position(), format, subject, shellPath(first.Dir)))
		return
	}
	for _, chart := range r.plainCharts {
		r.MinorNotes = append(r.MinorNotes, document.Remarkf(chart.Position(), "the chart has no autoscaler, so it was not rendered"))
	}
}

// shellPath writes a path so that a shell takes it as it is, and Helm takes it for no flag.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return safetext.ShellWord(filepath.ToSlash(path))
}

func (r *reader) tellRendered(renders []*render) {
	told := map[*helm.Chart]bool{} // a chart gets one line at most on an autoscaler that is off
	for _, each := range renders {
		if each.err != nil {
			r.tellRenderFailure(each)
			continue
		}
		r.units = append(r.units, each.unit)
		if !slices.ContainsFunc(each.unit.Objects, (*admission.Object).Scales) {
			continue
		}
		told[each.chart] = true
		if d := each.unit.delivery; each.unit.Unsettled {
			r.skip(d.Kind, d.At, "the workloads of %s were not checked, as its postRenderers are not run", d.Title())
		}
	}
	for _, each := range renders {
		if each.err == nil && !told[each.chart] {
			told[each.chart] = true
			r.tellSwitchedOff(each)
		}
	}
}

func (r *reader) tellSwitchedOff(each *render) {
	advice := "to check it, pass the values that switch it on with --values or --set"
	if setting := each.chart.Switch(each.release.Values); setting != "" {
		advice = "to check it, add --set " + safetext.ShellWord(setting)
	}
	whose := "these values"
	if d := each.unit.delivery; d != nil {
		whose = "the values of " + d.Title()
	}
	r.skip("chart", each.chart.Position(), "the chart's autoscaler is off with %s; %s", whose, advice)
}

func (r *reader) tellRenderFailure(each *render) {
	d := each.unit.delivery
	words := redact.Credentials(each.err.Error())
	switch {
	case d == nil:
		const advice = "pass what it needs with --values or --set, or leave it out with --exclude"
		if !strings.Contains(words, "helm dependency") {
			words += " (" + advice + ")"
		}
		r.fail(each.chart.Locate(each.err), "helm cannot render the chart: %s", words)
	case d.Release.MayLackValues:
		r.skip(d.Kind, d.At, "%s was not checked, as it does not render without values that are not in the input: %s", d.Title(), words)
	default:
		r.fail(d.At, "helm cannot render %s: %s", d.Title(), words)
	}
}
