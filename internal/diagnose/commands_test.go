package diagnose

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

const noCommand = "!\nkubectl"

func owner(apiVersion, kind, name string) string {
	return fmt.Sprintf(`[{apiVersion: %s, kind: %s, name: %s, controller: true}]`, apiVersion, kind, name)
}

func TestNoCommandThatWouldBeUndone(t *testing.T) {
	const want = "ThresholdUnreachable/warning cpu"
	hpa := func(metadata string) func(service) {
		return func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 50m}}}]`)
			fixture.Decode(&s.HPA.ObjectMeta, metadata)
		}
	}
	owned := func(apiVersion, kind string) func(service) {
		return hpa("ownerReferences: " + owner(apiVersion, kind, "x"))
	}
	table(t, []row{
		{"by nobody", hpa(`{}`), want, []string{"kubectl patch hpa/web"}},
		{"by an operator", owned("example.com/v1", "Trinket"), want, []string{"Trinket x owns HPA web", noCommand}},
		{"by Knative", owned("autoscaling.internal.knative.dev/v1alpha1", "PodAutoscaler"), want,
			[]string{"max-scale", noCommand}},
		{"by Flagger", owned("flagger.app/v1beta1", "Canary"), want, []string{"primaryScalerReplicas", noCommand}},
		{"by Argo CD", hpa(`labels: {argocd.argoproj.io/instance: shop}`), want, []string{"in Git", noCommand}},
		{"by Flux", hpa(`labels: {kustomize.toolkit.fluxcd.io/name: shop}`), want, []string{"in Git", noCommand}},
		{"by Helm, only when it is run", hpa(`labels: {app.kubernetes.io/managed-by: Helm}`), want,
			[]string{"next upgrade", "kubectl patch"}},
	})
}

func TestNoCommandForAGuessedTarget(t *testing.T) {
	names := func(s service, name string, worked bool) {
		if !worked {
			s.HPA.Status.Conditions = nil
		}
		s.HPA.Spec.ScaleTargetRef.Name = name
		s.Condition(able, false, explain.FailedGetScale, `deployments/scale.apps "`+name+`" not found`)
	}
	table(t, []row{
		{"a name with a suffix", func(s service) { names(s, "web-db", false) },
			"TargetNotFound/critical web-db", []string{"Deployment web", noCommand}},
		{"a name that once worked", func(s service) { names(s, "webs", true) },
			"TargetNotFound/critical webs", []string{noCommand}},
		{"a slip, and more pods than the maximum", func(s service) {
			names(s, "wbe", false)
			s.HPA.Spec.MaxReplicas = 1
		},
			"TargetNotFound/critical wbe", []string{"has 2 replicas", noCommand}},
	})
}

func TestAChangeToATemplate(t *testing.T) {
	const want = "MissingRequests/critical app"
	bare := func(s service) { s.PodSpec(`containers: [{name: app}]`) }
	table(t, []row{
		{"rolls", bare, want, []string{"restarts its pods", "kubectl patch"}},
		{"under Recreate", func(s service) {
			bare(s)
			s.Deployment.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		},
			want, []string{"Recreate", noCommand}},
		{"under a partition", func(s service) {
			bare(s)
			becomesStatefulSet(s, `updateStrategy: {rollingUpdate: {partition: 2}}`)
		}, want, []string{"partition of 2", noCommand}},
	})
}

// becomesStatefulSet hands the pods and the HPA to a StatefulSet with the Deployment's replicas and template.
func becomesStatefulSet(s service, spec string) {
	d := s.Deployment
	set := &appsv1.StatefulSet{ObjectMeta: d.ObjectMeta}
	set.Spec = appsv1.StatefulSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template}
	fixture.Decode(&set.Spec, spec)
	for _, pod := range s.Pods {
		fixture.Decode(&pod.OwnerReferences, owner("apps/v1", "StatefulSet", "web"))
	}
	s.HPA.Spec.ScaleTargetRef.Kind, s.Deployment, s.Others = "StatefulSet", nil, append(s.Others, set)
}

func TestWhichDuplicateStays(t *testing.T) {
	const want = "DuplicateHPA/critical other"
	beside := func(labels string, most int) func(service) {
		return func(s service) {
			s.Add(fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
				metadata: {name: other, labels: {%s}, creationTimestamp: "2026-03-01T11:30:00Z"},
				spec: {maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`, labels, most))
		}
	}
	const delivered = "argocd.argoproj.io/instance: shop"
	table(t, []row{
		{"the older", beside("", 10), want, []string{"delete hpa/other"}},
		{"the delivered one", beside(delivered, 50), want, []string{"delete hpa/web", "1 to 50", "!delete hpa/other"}},
		{"no command lowers a ceiling", beside("", 50), want, []string{"bounds differ", noCommand}},
	})
}

func TestTurningAVPAOff(t *testing.T) {
	const want = "VPAConflict/warning sizer"
	vpa := func(s service, policies string) {
		s.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer},
			spec: {targetRef: {kind: Deployment, name: web}, resourcePolicy: {containerPolicies: [` + policies + `]}}}`)
	}
	template := func(requests corev1.ResourceList) func(service) {
		return func(s service) {
			vpa(s, "")
			s.Deployment.Spec.Template.Spec.Containers[0].Resources.Requests = requests
		}
	}
	table(t, []row{
		{"the template has what the pods have", template(fixture.CPU("100m")), want, []string{"kubectl patch"}},
		{"it is the only source of requests", template(nil), want, []string{"First put the requests", noCommand}},
		{"new pods would shrink", template(fixture.CPU("10m")), want, []string{noCommand}},
		{"it skips a native sidecar", func(s service) {
			vpa(s, `{containerName: app, controlledResources: [memory]}`)
			s.PodSpec(`{containers: [{name: app, resources: {requests: {cpu: 50m}}}],
				initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 50m}}}]}`)
		}, "", nil},
	})
}

func TestTheFirstCountOfACustomTargetCutsNoPods(t *testing.T) {
	const want = "ScaleReplicasUnset/critical web"
	runs := func(replicas int32) func(service) {
		return func(s service) {
			targetsWidget(s, snapshot.ScaleReplicasUnset, snapshot.Scale{})
			fixture.Decode(&s.Deployment.OwnerReferences, owner("example.com/v1", "Widget", "web"))
			s.Deployment.Spec.Replicas = &replicas
		}
	}
	table(t, []row{
		{"the operator's default", runs(6), want, []string{"--replicas=6"}},
		{"more than the maximum", runs(12), want, []string{"maximum of 10", noCommand}},
	})
}
