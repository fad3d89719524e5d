package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/safetext"
)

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
		const format = "helm is not on PATH to render the chart; install it, or render elsewhere: " +
			"%s | hpa-doctor check -f -"
		r.skipUnrendered("chart", document.Remarkf(each.chart.Position(), format, command))
	}
}

// tellPlainCharts gives the charts with no autoscaler one line in all.
func (r *reader) tellPlainCharts(withCommand bool) {
	if withCommand && len(r.charts.plain) > 0 {
		first, subject := r.charts.plain[0], "this chart has"
		if others := len(r.charts.plain) - 1; others > 0 {
			subject = fmt.Sprintf("this chart and %d more have", others)
		}
		const format = "%s no autoscaler; to add a chart's workloads to a check, pipe helm template %s to -f -"
		r.Notes = append(r.Notes, document.Remarkf(first.Position(), format, subject, shellPath(first.Dir)))
		return
	}
	for _, chart := range r.charts.plain {
		r.noteMinor(chart.Position(), "the chart has no autoscaler, so it was not rendered")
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
		if file := each.chart.ValuesThatSwitchOn(); file != "" && each.unit.delivery == nil {
			advice += ", or --values " + shellPath(file)
		}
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
	case d.restsOnDefaults():
		r.skipDelivery(d, "was not checked, as helm cannot render it: %s", words)
	case d.Release.MayLackValues:
		r.skipDelivery(d, "was not checked, as it needs values that are not in the input: %s", words)
	default:
		r.fail(d.At, "helm cannot render %s: %s", d.Title(), words)
	}
}
