package main

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
)

const (
	reasonsPath   = "chart/files/reasons.yaml"
	reasonsHeader = "# Generated from internal/reason by `go generate ./deploy/...`. DO NOT EDIT.\n"
)

// chartReason is a reason as the chart's rule templates see it.
type chartReason struct {
	Name    reason.Reason `json:"name"`
	Meaning string        `json:"meaning"`
	Remedy  string        `json:"remedy"`
	Traits  []string      `json:"traits"`
}

func reasonsFile() ([]byte, error) {
	var reasons []chartReason
	for _, spec := range reason.All() {
		if spec.ManifestsOnly || spec.Severity == reason.Info {
			continue
		}
		if text := spec.Meaning + spec.Remedy; strings.Contains(text, "{{") || strings.Contains(text, "\n") {
			return nil, fmt.Errorf("an alert's template cannot take the {{ or newline in the texts of %s", spec.Reason)
		}
		reasons = append(reasons, chartReason{spec.Reason, spec.Meaning, spec.Remedy, traits(spec)})
	}
	body, err := yaml.Marshal(reasons)
	return append([]byte(reasonsHeader), body...), err
}

// traits names the lists of reasons, in the rule templates, that a reason belongs to.
func traits(spec reason.Spec) []string {
	critical := spec.Severity == reason.Critical
	var names []string
	for name, applies := range map[string]bool{
		"breaks": critical,
		"waits":  critical && spec.WaitsForPods,
		"warns":  !critical || spec.MayWarn,
		"shared": spec.Shared,
		// These explain why hpa-doctor gets no pod samples either.
		"apiDown": spec.Reason == reason.MetricsAPIUnavailable || spec.Reason == reason.MetricsAPINotRegistered,
	} {
		if applies {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
