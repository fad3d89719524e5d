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

func TestNoCommandForHalfAFix(t *testing.T) {
	const want = "MissingRequests/critical app"
	table(t, []row{
		{"two containers of the template", func(s service) { s.PodSpec(`containers: [{name: app}, {name: log}]`) },
			want, []string{`"name":"app"`, `"name":"log"`}},
		{"one of them is injected", func(s service) {
			s.PodSpec(`containers: [{name: app}, {name: istio-proxy}]`)
			s.Deployment.Spec.Template.Spec.Containers = s.Deployment.Spec.Template.Spec.Containers[:1]
		}, want, []string{"proxyCPU", noCommand}},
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
