package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
)

func firstProblem(in *manifest.Input) report.Problem {
	return engine.Once(in.Clusters[0], in.Newest, engine.Options{}).HPAs[0].Problems[0]
}

func TestATargetThatIsNotInTheFiles(t *testing.T) {
	const notFound, notInInput = "TargetNotFound", "TargetNotInInput"
	aimedAt := func(name string) string { return edit(named("scaler", hpa), "name: scaler}", "name: "+name+"}") }
	in := func(namespace, text string) string {
		return edit(text, "metadata:\n", "metadata:\n  namespace: "+namespace+"\n")
	}
	rendered := func(text string) string { return "# Source: shop/templates/a.yaml\n" + text }
	custom := func(apiVersion, kind, name, spec string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", apiVersion, kind, name, spec)
	}
	canary := custom("flagger.app/v1beta1", "Canary", "c", "targetRef: {name: web}")
	gateway := custom("gateway.networking.k8s.io/v1", "Gateway", "web", "")
	monitor := custom("monitoring.coreos.com/v1", "ServiceMonitor", "web", "")
	release := helmRelease("HelmRepository", "")
	database := edit(named("web-db", deployment), "Deployment", "StatefulSet")
	second := named("web-v2", deployment)
	for name, c := range map[string]struct{ text, reason, phrase string }{
		"renamed": {join(aimedAt("web"), second), notFound, "Deployment web-v2"},
		"split in two": {
			join(aimedAt("web"), named("web-blue", deployment), named("web-green", deployment)),
			notFound, "web-blue and web-green",
		},
		"another version": {join(aimedAt("web-v1"), second), notInInput, ""},
		"its database":    {join(aimedAt("web"), database), notInInput, ""},
		"a whole render": {
			join(rendered(aimedAt("api")), rendered(deployment)), notFound, "renders other workloads",
		},
		"one template":      {rendered(aimedAt("api")), notInInput, ""},
		"Flagger's primary": {join(aimedAt("web-primary"), deployment), notInInput, ""},
		"a Canary's": {
			join(rendered(aimedAt("web-primary")), rendered(deployment), canary), notInInput, "made by Canary c",
		},
		"a Gateway's": {join(aimedAt("web-istio"), deployment, gateway), notInInput, "made by Gateway web"},
		"a release's": {
			join(in("store", aimedAt("east-shop")), in("store", named("east", deployment)), release),
			notInInput, "made by HelmRelease east",
		},
		"a monitor makes none": {join(aimedAt("web"), second, monitor), notFound, "web-v2"},
		"in another namespace": {
			join(in("default", aimedAt("web")), in("shop", deployment)), notFound, "Namespace shop has",
		},
		"which -n may give it": {
			join(rendered(aimedAt("web")), rendered(in("shop", deployment))), notInInput, "Namespace shop has",
		},
		"or another environment's": {
			join(in("prod", aimedAt("web")), in("prod", named("api", deployment)), in("dev", deployment)),
			notInInput, "",
		},
	} {
		input := read(c.text)
		got := firstProblem(input)
		if string(got.Reason) != c.reason || !strings.Contains(got.Message, c.phrase) || len(input.Errors) > 0 {
			t.Errorf("%s: %s: %s; errors %v", name, got.Reason, got.Message, input.Errors)
		}
	}
}

// BenchmarkAbsentTargets has as many workloads with no HPA as HPAs with no target. Its time for each should not grow.
func BenchmarkAbsentTargets(b *testing.B) {
	for kind, workloadName := range map[string]string{"unrelated": "server-%d", "renamed": "worker-%d-v2"} {
		for _, count := range []int{1000, 10_000} {
			var documents []string
			for i := range count {
				documents = append(documents, named(fmt.Sprint("worker-", i), hpa))
				documents = append(documents, named(fmt.Sprintf(workloadName, i), deployment))
			}
			text := join(documents...)
			b.Run(fmt.Sprint(kind, count), func(b *testing.B) {
				for b.Loop() {
					if got := verdicts(read(text)); len(got) != count {
						b.Fatal(len(got))
					}
				}
			})
		}
	}
}
