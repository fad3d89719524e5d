package gitops

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/report"
)

func readApplication(o *admission.Object, name string, spec any, configMaps ConfigMaps) (all []*Delivery) {
	sources, at := list(spec, "sources"), "spec.sources[%d]"
	if dry := document.Get[any](spec, "sourceHydrator", "drySource"); dry != nil {
		sources, at = []any{dry}, "spec.sourceHydrator.drySource"
	} else if len(sources) == 0 {
		sources, at = []any{document.Get[any](spec, "source")}, "spec.source"
	}
	for i, from := range sources {
		if text(from, "path") == "" && text(from, "chart") == "" { // it only lends its files to another
			continue
		}
		d := newDelivery(o, name)
		d.Namespace = text(spec, "destination", "namespace")
		d.Replicas = readIgnoreDifferences(spec, configMaps)
		d.readSource(from)
		patchesAt := strings.Replace(at, "%d", strconv.Itoa(i), 1) + ".kustomize.patches"
		d.Additions.Patches = readPatches(o, patchesAt, list(from, "kustomize", "patches"))
		all = append(all, d)
	}
	for _, d := range all {
		d.OneOfSeveral = len(all) > 1
	}
	return all
}

func (d *Delivery) readSource(from any) {
	has := func(key string) bool { return document.Get[any](from, key) != nil }
	if !has("chart") {
		d.Path = path.Clean("./" + text(from, "path"))
	}
	switch {
	case has("plugin"):
		d.Format = Plugin
	case has("chart") || has("helm"):
		d.Format = Chart
	case has("directory"):
		d.Format = PlainFiles
	}
	d.Directory = recast[Directory](document.Get[any](from, "directory"))
	options := document.Get[any](from, "kustomize")
	d.Additions.Namespace = text(options, "namespace")
	d.Additions.NamePrefix = text(options, "namePrefix")
	d.Additions.NameSuffix = text(options, "nameSuffix")
	d.Additions.Components = document.Strings(options, "components")
	d.Additions.IgnoreMissingComponents = document.Get[bool](options, "ignoreMissingComponents")
	for _, replicas := range list(options, "replicas") {
		count, _ := strconv.ParseInt(scalar(document.Get[any](replicas, "count")), 10, 32)
		d.Additions.Replicas = append(d.Additions.Replicas, types.Replica{Name: text(replicas, "name"), Count: count})
	}
	d.readHelm(document.Get[any](from, "helm"))
}

func (d *Delivery) readHelm(options any) {
	release := &d.Release
	release.Name = cmp.Or(text(options, "releaseName"), d.Name)
	release.MayLackValues = len(list(options, "fileParameters")) > 0
	for _, written := range document.Strings(options, "valueFiles") {
		file := ValuesFile{Path: written, Optional: document.Get[bool](options, "ignoreMissingValueFiles")}
		switch {
		case strings.HasPrefix(written, "$") && !strings.HasPrefix(written, "$ARGOCD_"): // the name of another source
			_, file.Path, _ = strings.Cut(written, "/")
			file.FromRoot, file.MayBeElsewhere = true, true
		case strings.HasPrefix(written, "/"):
			file.FromRoot = true
		}
		if strings.Contains(written, "://") || strings.ContainsAny(file.Path, "${*") {
			d.Unread = cmp.Or(d.Unread, document.Quote(redact.Credentials(written)))
			continue
		}
		release.Layers = append(release.Layers, Layer{File: file})
	}
	values := document.Get[helm.Values](options, "valuesObject")
	if values == nil {
		var fault *report.Remark
		if values, fault = helm.ParseValues([]byte(text(options, "values")), d.At); fault != nil {
			d.Unread = cmp.Or(d.Unread, "a values field that is not valid YAML")
		}
	}
	release.Layers = append(release.Layers, Layer{Values: values})
	for _, parameter := range list(options, "parameters") {
		written := scalar(document.Get[any](parameter, "value"))
		layer := Layer{Path: text(parameter, "name"), Values: helm.Typed(written)}
		if document.Get[bool](parameter, "forceString") {
			layer.Values = written
		}
		release.Layers = append(release.Layers, layer)
	}
}
