package gitops

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/snapshot"
)

const replicasPointer = "/spec/replicas"

// ReplicaRules say which workloads' replica counts a delivery is told to ignore.
type ReplicaRules struct {
	Ignored []selector
	// Respected means that they are ignored when it applies, and not only when it compares.
	Respected bool
}

// coreGroup stands for the API group with no name, which an Application means by naming none.
const coreGroup = "core"

// selector matches objects. An empty field matches all.
type selector struct {
	Group, Kind, Namespace, Name string
	// IsRegexp is true of Flux's patterns. Argo CD's are globs.
	IsRegexp bool
}

func (s selector) matches(o *admission.Object) bool {
	fits := func(pattern, value string) bool {
		if pattern == "" {
			return true
		}
		match := path.Match
		if s.IsRegexp {
			match, pattern = regexp.MatchString, "^(?:"+pattern+")$"
		}
		matched, _ := match(pattern, value) // a bad pattern matches nothing
		return matched
	}
	return fits(s.Group, cmp.Or(o.Ref.Group, coreGroup)) &&
		fits(s.Kind, o.Ref.Kind) && fits(s.Namespace, o.Namespace) && fits(s.Name, o.Name)
}

// MarkReplicas tells a workload what the delivery does with its replica count.
func (d *Delivery) MarkReplicas(o *admission.Object) {
	switch {
	case !slices.ContainsFunc(d.Replicas.Ignored, func(s selector) bool { return s.matches(o) }):
	case d.Replicas.Respected:
		o.ReplicasLeftAlone = true
	default:
		o.ReplicasIgnoredAt = d.At
	}
}

// readIgnoreDifferences takes an Application's own rules, and those that Argo CD's settings give to all.
func readIgnoreDifferences(spec any, configMaps ConfigMaps) (rules ReplicaRules) {
	options := document.Strings(spec, "syncPolicy", "syncOptions")
	rules.Respected = slices.Contains(options, "RespectIgnoreDifferences=true")
	for _, rule := range list(spec, "ignoreDifferences") {
		if ignoresReplicas(rule) {
			s := recast[selector](rule)
			s.Group = cmp.Or(s.Group, coreGroup)
			rules.Ignored = append(rules.Ignored, s)
		}
	}
	settings, _ := configMaps("argocd-cm")
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		groupKind, isRule := strings.CutPrefix(key, "resource.customizations.ignoreDifferences.")
		if !isRule {
			continue
		}
		if rule, _ := helm.ParseValues([]byte(text(settings, key)), snapshot.Position{}); ignoresReplicas(rule) {
			var s selector
			if groupKind != "all" {
				s.Group, s.Kind, _ = strings.Cut(groupKind, "_")
			}
			rules.Ignored = append(rules.Ignored, s)
		}
	}
	return rules
}

var replicasQuery = regexp.MustCompile(`\.spec\??\.replicas\b`)

func ignoresReplicas(rule any) bool {
	return slices.Contains(document.Strings(rule, "jsonPointers"), replicasPointer) ||
		slices.ContainsFunc(document.Strings(rule, "jqPathExpressions"), replicasQuery.MatchString) ||
		slices.Contains(document.Strings(rule, "managedFieldsManagers"), "kube-controller-manager")
}
