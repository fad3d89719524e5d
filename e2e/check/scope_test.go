package check

import (
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
)

const scaledJobsCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledjobs.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledJob, plural: scaledjobs}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

// claimsOnlyWhatItSaw has a namespace of its own, with a ScaledJob and later a ScaledObject whose HPA name is taken.
func (r rig) claimsOnlyWhatItSaw(t *testing.T) {
	ctx := t.Context()
	r.live("-n", "staedy").want(t, 2, "the cluster has no namespace staedy; did you mean steady?")
	r.live("-n", "steady", "wbe").want(t, 2, "no HPA steady/wbe", "did you mean steady/web?")
	r.live("-n", "steady", "deploy/web").want(t, 0, "steady/web", "1 healthy")
	for _, scope := range []string{"-A", "-n=steady"} {
		if o := r.live(scope, "-l", "kubernetes.io/metadata.name=steady", "-o", "json"); o.names() != "steady/web" {
			t.Errorf("a namespace's label should select its HPA:\n%s", o)
		}
	}

	testbed.Check(t, r.CreateNamespace(ctx, "batch"))
	r.live("-n", "batch").want(t, 0, "No HPA in namespace batch.")
	r.piping(scaledJobsCRD).run(r.kubectl, "create", "-f", "-").want(t, 0)
	testbed.Eventually(t, waitLimit, func() error {
		return r.CreateYAML(ctx, "batch", "{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: export}}")
	})
	r.live("-n", "batch").want(t, 0, "ScaledJob batch/export is not checked", "; 1 ScaledJob not checked.")
	r.live("-n", "batch", "-o", "json").want(t, 0, `"kind": "ScaledJob"`)

	for _, name := range []string{"first", "second"} {
		testbed.Check(t, r.CreateYAML(ctx, "batch", strings.ReplaceAll(sharesAnHPAName, "NAME", name)))
	}
	testbed.Eventually(t, waitLimit, func() error {
		return r.live("batch/second").is(1, "batch/keda-hpa-second: ScalerFailing", "both ask for an HPA named worker")
	})
}

const sharesAnHPAName = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template: {metadata: {labels: {app: NAME}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: NAME}
spec:
  scaleTargetRef: {name: NAME}
  advanced: {horizontalPodAutoscalerConfig: {name: worker}}
  triggers: [{type: rabbitmq, metadata: {value: "5"}}]
`
