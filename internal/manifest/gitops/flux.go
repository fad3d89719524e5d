package gitops

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/kustomize"
)

func readKustomization(o *admission.Object, configMaps ConfigMaps) *Delivery {
	spec := o.Fields["spec"]
	d := newDelivery(o, o.Name)
	d.Format = Kustomized
	d.Path = path.Clean("./" + text(spec, "path"))
	// Every repository has a root, so that path is taken for this one's only from the source that Flux bootstraps.
	if d.Path == "." && text(spec, "sourceRef", "name") != "flux-system" {
		d.Path = ""
	}
	d.Namespace = text(spec, "targetNamespace")
	d.Additions.Namespace = d.Namespace
	d.Additions.NamePrefix = text(spec, "namePrefix")
	d.Additions.NameSuffix = text(spec, "nameSuffix")
	d.Additions.Components = document.Strings(spec, "components")
	d.Additions.IgnoreMissingComponents = document.Get[bool](spec, "ignoreMissingComponents")
	d.Additions.Patches = readPatches(o, "spec.patches", list(spec, "patches"))
	d.Additions.Patches = append(d.Additions.Patches, readBetaPatches(o)...)
	d.Additions.Labels = recast[map[string]string](document.Get[any](spec, "commonMetadata", "labels"))
	d.Additions.Annotations = recast[map[string]string](document.Get[any](spec, "commonMetadata", "annotations"))
	d.readVariables(o, configMaps)
	for _, rule := range list(spec, "ignore") {
		if slices.Contains(document.Strings(rule, "paths"), replicasPointer) {
			target := recast[selector](document.Get[any](rule, "target"))
			target.IsRegexp = true
			d.Replicas.Ignored = append(d.Replicas.Ignored, target)
		}
	}
	d.Replicas.Respected = true
	return d
}

// readBetaPatches reads the two lists that only v1beta1 and v1beta2 have, whose patches are values and not texts.
func readBetaPatches(o *admission.Object) (patches []kustomize.Patch) {
	add := func(field string, body, target any) {
		encoded, _ := json.Marshal(body) // it came from JSON
		patch := types.Patch{Patch: string(encoded), Target: recast[*types.Selector](target)}
		patches = append(patches, kustomize.Patch{Patch: patch, At: o.Locate("spec." + field)})
	}
	for _, item := range list(o.Fields, "spec", "patchesStrategicMerge") {
		add("patchesStrategicMerge", item, nil)
	}
	for _, item := range list(o.Fields, "spec", "patchesJson6902") {
		add("patchesJson6902", list(item, "patch"), document.Get[any](item, "target"))
	}
	return patches
}

func (d *Delivery) readVariables(o *admission.Object, configMaps ConfigMaps) {
	postBuild := document.Get[any](o.Fields, "spec", "postBuild")
	if postBuild == nil {
		d.Variables.Off = true
		return
	}
	values := map[string]string{}
	add := func(data map[string]any) {
		for name, value := range data {
			values[name] = strings.ReplaceAll(scalar(value), "\n", "")
		}
	}
	for _, from := range list(postBuild, "substituteFrom") {
		data, found := lookUp(from, configMaps)
		if !found {
			d.Unread = cmp.Or(d.Unread, titleOf(from))
		}
		add(data)
	}
	add(document.Get[map[string]any](postBuild, "substitute"))
	for name, value := range values {
		if strings.Contains(value, "${") { // a variable of its own parent's, which is unknown
			delete(values, name)
			d.Unread = cmp.Or(d.Unread, "the parent of "+d.Title())
		}
	}
	d.Variables = admission.Variables{Values: values, Complete: d.Unread == ""}
}

// lookUp follows a reference to a ConfigMap or a Secret.
func lookUp(reference any, configMaps ConfigMaps) (data map[string]any, found bool) {
	if text(reference, "kind") != "ConfigMap" {
		return nil, false
	}
	return configMaps(text(reference, "name"))
}

func titleOf(reference any) string {
	return fmt.Sprintf("%.20s %.253s", text(reference, "kind"), text(reference, "name"))
}

func readHelmRelease(o *admission.Object, configMaps ConfigMaps) *Delivery {
	spec := o.Fields["spec"]
	chart := document.Get[any](spec, "chart", "spec")
	d := newDelivery(o, o.Name)
	d.Format = Chart
	if kind := text(chart, "sourceRef", "kind"); kind == "GitRepository" || kind == "Bucket" {
		d.Path = path.Clean("./" + text(chart, "chart"))
	}
	d.Namespace = cmp.Or(text(spec, "targetNamespace"), o.Namespace)
	d.Release.Name = releaseName(o)
	d.Release.MayLackValues = o.UnknownVariable != ""
	d.Release.PostRendered = slices.ContainsFunc(list(spec, "postRenderers"), changesScaling)
	for _, file := range document.Strings(chart, "valuesFiles") {
		optional := document.Get[bool](chart, "ignoreMissingValuesFiles")
		layer := Layer{File: ValuesFile{Path: file, FromRoot: true, Optional: optional}}
		d.Release.Layers = append(d.Release.Layers, layer)
	}
	var atPaths []Layer // these win over the release's own values
	for _, from := range list(spec, "valuesFrom") {
		if layer := d.readValuesFrom(from, configMaps); layer.Path != "" {
			atPaths = append(atPaths, layer)
		} else {
			d.Release.Layers = append(d.Release.Layers, layer)
		}
	}
	d.Release.Layers = append(d.Release.Layers, Layer{Values: document.Get[any](spec, "values")})
	d.Release.Layers = append(d.Release.Layers, atPaths...)
	return d
}

// releaseName is the name that Flux gives to Helm.
func releaseName(o *admission.Object) string {
	name := o.Name
	if namespace := text(o.Fields, "spec", "targetNamespace"); namespace != "" {
		name = namespace + "-" + name
	}
	name = cmp.Or(text(o.Fields, "spec", "releaseName"), name)
	const maxLength, kept, hashBytes = 53, 40, 6
	if len(name) > maxLength {
		hash := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s-%x", name[:kept], hash[:hashBytes])
	}
	return name
}

// scalingValue matches the paths of the values that can change an answer.
var scalingValue = regexp.MustCompile(`(?i)scal|hpa|keda|replica|resources|enabled`)

func (d *Delivery) readValuesFrom(from any, configMaps ConfigMaps) Layer {
	data, _ := lookUp(from, configMaps)
	content, found := data[cmp.Or(text(from, "valuesKey"), "values.yaml")].(string)
	target := text(from, "targetPath")
	switch {
	case found && target != "":
		return Layer{Path: target, Values: helm.Typed(content)}
	case target != "" && !scalingValue.MatchString(target): // a password, most often
		d.Release.MayLackValues = true
		return Layer{Path: target, Values: "unknown"}
	case found:
		if values, fault := helm.ParseValues([]byte(content), d.At); fault == nil {
			return Layer{Values: values}
		}
	case document.Get[bool](from, "optional"):
		d.Release.MayLackValues = true
		return Layer{}
	}
	d.Unread = cmp.Or(d.Unread, titleOf(from))
	return Layer{}
}

// changesScaling reports whether a post-renderer may patch what a check reads.
func changesScaling(renderer any) bool {
	encoded, _ := json.Marshal(renderer)
	return scalingPatch.Match(encoded)
}

var scalingPatch = regexp.MustCompile(
	`(?i)replicas|resources|containers|selector|Autoscaler|ScaledObject|metadata/name|\$patch`)
