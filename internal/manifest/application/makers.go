package application

import (
	"cmp"
	"regexp"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
)

// makers are the custom objects whose controllers may make a workload, by the namespace and the name that they give it.
type makers map[admission.Key][]*admission.Object

// makesNoWorkload matches the kinds that are often named after a workload, and only configure it.
var makesNoWorkload = regexp.MustCompile(`(Monitor|Rule|Route|Policy|Secret|SecretStore|Certificate|Issuer|Config|` +
	`Binding|Role|Authentication|Repository|Middleware|Entry|Filter|Template|Definition|Class|` +
	`Dashboard|Probe|Endpoint|Ingress|VirtualService|Sidecar|Kustomization|Topic|User)$`)

func (m makers) add(o *admission.Object) {
	isIstioGateway := o.Ref.Group == "networking.istio.io"
	isRelease := o.Ref.Kind == "HelmRelease" || o.Ref.Kind == "Application"
	switch {
	case o.Fields == nil || o.Ref.Group == "" || o.MakesPods():
	case isIstioGateway || makesNoWorkload.MatchString(o.Ref.Kind):
	case isRelease:
		m.addRelease(o)
	case o.Ref.Kind == "Canary":
		m.addName(o, o.Namespace, document.Get[string](o.Fields, "spec", "targetRef", "name")+"-primary")
	default:
		m.addName(o, o.Namespace, o.Name)
	}
}

func (m makers) addRelease(o *admission.Object) {
	at := func(path string) string { return document.Get[string](document.At(o.Fields, "spec."+path)) }
	if o.Ref.Kind == "Application" && at("source.chart") == "" && at("sources[0].chart") == "" {
		return // what it applies from this repository is read
	}
	namespace := cmp.Or(at("targetNamespace"), at("destination.namespace"), o.Namespace)
	m.addName(o, namespace, o.Name)
	for _, path := range []string{
		"releaseName", "chart.spec.chart", "values.fullnameOverride", "values.nameOverride",
		"source.chart", "source.helm.releaseName", "sources[0].chart", "sources[0].helm.releaseName",
	} {
		m.addName(o, namespace, at(path))
	}
}

func (m makers) addName(o *admission.Object, namespace, name string) {
	key := admission.Key{Namespace: namespace, Name: name}
	m[key] = append(m[key], o)
}

// of names the maker of an autoscaler's target, or returns "". Controllers add to a name at either end, as in
// edge-istio and prometheus-main. For an autoscaler of a chart only that chart counts, and not its own release.
func (m makers) of(autoscaler *admission.Object, ownSourceOnly bool) string {
	const mostWords = 16
	words := strings.SplitN(autoscaler.Target.Name, "-", mostWords)
	for length := len(words); length > 0; length-- {
		for start := 0; start+length <= len(words); start++ {
			key := admission.Key{Namespace: autoscaler.Namespace, Name: strings.Join(words[start:start+length], "-")}
			for _, maker := range m[key] {
				if !ownSourceOnly || maker.Source == autoscaler.Source {
					return maker.Ref.Kind + " " + maker.Name
				}
			}
		}
	}
	return ""
}
