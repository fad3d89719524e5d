package manifest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// This file finds the autoscalers that are in the input, and in nothing that is read.

// maxSearchedBytes is far more than anyone writes in a template.
const maxSearchedBytes = 1 << 20

var (
	// unsearched matches the endings of prose, programs and media. An autoscaler in those is an example or a test.
	unsearched = regexp.MustCompile(`(?i)\.(md|mdx|markdown|rst|adoc|txt|html?|md\.gotmpl|ipynb|log|diff|patch|` +
		`golden|snap|out|go|java|kt|scala|py|rb|rs|c|cc|cpp|h|cs|php|[cm]?jsx?|tsx?|css|map|proto|pb|rego|lua|` +
		`png|jpe?g|gif|svg|ico|webp|pdf|woff2?|ttf|mp4|zip|gz|tgz|jar|lock|sum)$`)
	// autoscalerInCode matches what Terraform, Jsonnet and CUE write.
	autoscalerInCode = regexp.MustCompile(`\bscale_target_ref\b|\bscaleTargetRef"?\s*=|\.scaleTargetRef\.with`)
)

func (r *reader) findUnread() {
	var lock sync.Mutex
	inParallel(r, "other file", r.tree.OtherFiles, func(file *source.Source) {
		found := !unsearched.MatchString(file.Path) && holdsAutoscaler(file.Path)
		if found && !r.loader.Uses(source.RealPath(file.Path)) {
			lock.Lock()
			defer lock.Unlock()
			r.skip("file", snapshot.Position{File: file.Path},
				"it may hold an autoscaler, and only YAML and JSON files are read; render it and pipe that to -f -")
		}
	})
	r.tellPackedCharts()
	r.tellFixtures()
	for _, u := range r.units {
		if u.file.switchesAutoscalingOn && !r.valuesUsed[u.RealPath] {
			r.skip("values file", snapshot.Position{File: u.Path},
				"it switches autoscaling on, and no chart was rendered with it; "+
					"pass its chart with -f, and it with --values")
		}
	}
	for u, o := range r.objects() {
		r.tellUnknownKind(u, o)
	}
}

// policyKind matches the kinds that speak of autoscalers in order to judge them.
var policyKind = regexp.MustCompile(`(Policy|ConstraintTemplate)$`)

// tellUnknownKind tells of a custom object that is an autoscaler of another sort, wraps one, or installs a chart.
func (r *reader) tellUnknownKind(u *unit, o *admission.Object) {
	if o.Fields == nil || o.Ref.Group == "" || policyKind.MatchString(o.Ref.Kind) {
		return
	}
	spec := o.Fields["spec"]
	skip := func(kind, why string) {
		r.skip(kind, o.Locate("apiVersion"), "%.80s %.253s %s", o.Ref.Kind, o.Name, why)
	}
	switch {
	case o.Ref.Group == snapshot.KEDAGroup && o.Ref.Kind == "ScaledJob":
		skip(o.Ref.Kind, "was not checked, as KEDA makes no HPA for one")
	case o.Dump:
	case o.MisspeltDeliverer() != "":
		skip("custom object", "was not followed, as there is no such kind; did you mean "+o.MisspeltDeliverer()+"?")
	case o.Delivers():
		isFollowed := !u.isRender || u.isAppOfApps
		if !isFollowed && (o.Ref.Kind != "HelmRelease" || helm.SwitchesAutoscalingOn(spec)) {
			skip(o.Ref.Kind, "was not followed, as a chart makes it")
		}
	case helm.DefineAutoscaler(spec) || strings.HasPrefix(o.Ref.Group, "helm.") && installsAutoscaler(spec):
		skip("custom object", "may make an autoscaler, and was not checked, as that kind is not read")
	}
}

// installsAutoscaler reads the values of a release that Rancher or Crossplane installs.
func installsAutoscaler(spec any) bool {
	values, _ := helm.ParseValues([]byte(document.Get[string](spec, "valuesContent")), snapshot.Position{})
	return helm.SwitchesAutoscalingOn(spec) || helm.SwitchesAutoscalingOn(values)
}

func holdsAutoscaler(file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSearchedBytes {
		return false
	}
	text, _ := document.LoadFile(file)
	if document.Contains(text, "\x00") {
		return false
	}
	inCode := document.Contains(text, "scale_target_ref") || document.Contains(text, "scaleTargetRef")
	return document.DefinesAutoscaler(text) || inCode && autoscalerInCode.Match(text)
}

// tellPackedCharts names only the first: a chart repository keeps an archive of every release.
func (r *reader) tellPackedCharts() {
	for _, file := range r.tree.OtherFiles {
		if filepath.Ext(file.Path) == ".tgz" && helm.PacksAutoscaler(file.Path) {
			r.skip("set of packed charts", snapshot.Position{File: file.Path},
				"it holds an autoscaler, and packed charts are not rendered; unpack it, or pipe helm template to -f -")
			return
		}
	}
}

// tellFixtures gives all test data one line: its faults are there on purpose.
func (r *reader) tellFixtures() {
	isLeftOut := func(file string) bool {
		realPath := source.RealPath(file)
		return !r.loader.Uses(realPath) && !r.deliveries.replaced[realPath] && holdsAutoscaler(file)
	}
	var folders []string
	for _, folder := range r.tree.Fixtures {
		if r.tree.AnyManifest(folder.Path, isLeftOut) {
			folders = append(folders, folder.Path)
		}
	}
	if len(folders) == 0 {
		return
	}
	whose := "this folder"
	if others := len(folders) - 1; others > 0 {
		whose += " and " + prose.Count(others, "other")
	}
	r.skip("set of test fixtures", snapshot.Position{File: folders[0]},
		"the autoscalers of %s are test fixtures, and were left out; name a folder with -f to check it", whose)
}
