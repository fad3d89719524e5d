package manifest_test

import (
	"strings"
	"testing"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed/scenario"
)

// FuzzRead takes any input as far as the reports: nothing may panic, and each position has to be in the input.
func FuzzRead(f *testing.F) {
	for _, s := range scenario.All() {
		if s.Offline {
			f.Add(s.Manifests())
		}
	}
	f.Add(join(hpa+workingStatus, bareDeployment, dumpedPod, limitRange("{type: Container, max: {cpu: 1}}")))
	f.Add("apiVersion: v1\nitems:\n" + asItem(deployment) + asItem(hpa) + "kind: List\n")
	f.Add(asJSON(hpa) + asJSON(deployment))
	f.Add(hpaOf("v1", oldBehavior+", autoscaling.alpha.kubernetes.io/metrics: '"+oldMetrics+"]'", ""))
	f.Add(hpaOf("v2beta1", "", "metrics: "+oldMetrics+"]"))
	f.Add("\xff\xfea\x00:\x00 \x001\x00")
	f.Add("a: &a {b: [1, {{ c }}]}\nd: {<<: *a}\n...\n%YAML 1.1\n--- |\n x")
	f.Fuzz(func(t *testing.T, text string) {
		in := read(text)
		lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
		for _, remark := range append(in.Errors, in.Notes...) {
			if remark.Message == "" || remark.Line < 0 || remark.Line > lines {
				t.Errorf("%+v, in %d lines", remark, lines)
			}
		}
		for _, cluster := range in.Clusters {
			for _, r := range engine.Once(cluster, in.Newest, engine.Options{}).HPAs {
				for _, p := range r.Problems {
					if p.Reason == reason.DiagnosisFailed || p.Line < 1 || p.Line > lines {
						t.Errorf("%+v, in %d lines", p, lines)
					}
				}
			}
		}
	})
}
