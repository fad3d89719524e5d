package diagnose

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

func refers(s service, ref, complaint string) {
	fixture.Decode(&s.HPA.Spec.ScaleTargetRef, ref)
	s.Condition(able, false, explain.FailedGetScale, complaint)
}

func namesakeIn(namespace string) *appsv1.Deployment {
	return fixture.Decode(&appsv1.Deployment{}, `{metadata: {name: web, namespace: `+namespace+`}, spec: {selector: {matchLabels: {a: b}}}}`)
}

func TestTarget(t *testing.T) {
	table(t, []row{
		{"healthy", func(service) {}, "", nil},
		{"an old version and a lower-case kind resolve", func(s service) {
			fixture.Decode(&s.HPA.Spec.ScaleTargetRef, `{apiVersion: apps/v1beta1, kind: deployment}`)
		}, "", nil},
		{"a misspelt name", func(s service) {
			s.HPA.Status.Conditions = nil
			refers(s, `name: wbe`, `deployments/scale.apps "wbe" not found`)
		}, "TargetNotFound/critical wbe", []string{`"name":"web"`}},
		{"the name under another kind", func(s service) {
			refers(s, `kind: StatefulSet`, `statefulsets/scale.apps "web" not found`)
		},
			"TargetNotFound/critical web", []string{`"kind":"Deployment"`}},
		{"a near name that has an HPA is not offered", func(s service) {
			s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: other}, spec: ` +
				`{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
			refers(s, `name: wbe`, `"wbe" not found`)
		}, "TargetNotFound/critical wbe", []string{"!kubectl patch"}},
		{"a namesake in another namespace", func(s service) {
			s.HPA.Status.Conditions, s.Deployment = nil, nil
			s.Others = append(s.Others, namesakeIn("store"), namesakeIn("staging"))
			s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, namespace: staging}, ` +
				`spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
			refers(s, `name: web`, `"web" not found`)
		}, "TargetNotFound/critical web", []string{"Namespace store has", "to namespace store", "!staging", "!delete", "!kubectl"}},
		{"a near name beside a namesake", func(s service) {
			s.HPA.Status.Conditions, s.Deployment.Name = nil, "web-v2"
			s.Others = append(s.Others, namesakeIn("store"))
			refers(s, `name: web`, `"web" not found`)
		}, "TargetNotFound/critical web", []string{"Namespace store has", "web-v2", "!kubectl"}},
		{"a near name counts for more than a common one", func(s service) {
			s.HPA.Status.Conditions, s.Deployment.Name = nil, "web-v2"
			s.Others = append(s.Others, namesakeIn("store"), namesakeIn("staging"))
			refers(s, `name: web`, `"web" not found`)
		}, "TargetNotFound/critical web", []string{"web-v2", "!store", "!kubectl"}},
		{"a missing target hides the rest", func(s service) {
			s.Deployment, s.APIs = nil, nil
			s.Condition(limited, true, "TooManyReplicas", "")
		}, "TargetNotFound/critical web", nil},
		{"no group", func(s service) { refers(s, `apiVersion: v1`, "no matches for kind") },
			"TargetKindUnknown/critical Deployment", []string{"core API group", `"apiVersion":"apps/v1"`}},
		{"a plural kind", func(s service) { refers(s, `kind: Deployments`, "no matches for kind") },
			"TargetKindUnknown/critical Deployments", []string{`"kind":"Deployment"`}},
		{"a group whose discovery fails is not unknown", func(s service) {
			s.HPA.Spec.ScaleTargetRef.APIVersion = "flaky.example.com/v1"
		}, "", nil},
		{"a CRD that the controller already uses is not unknown", func(s service) {
			s.HPA.Spec.ScaleTargetRef.APIVersion = "new.example.com/v1"
		}, "", nil},
		{"a CRD without scale", func(s service) {
			refers(s, `{apiVersion: example.com/v1, kind: Trinket}`, `trinkets.example.com "web" not found`)
		},
			"TargetNotScalable/critical Trinket", []string{"subresources.scale", "refers to that subresource"}},
		{"replicas unset", func(s service) {
			targetsWidget(s, snapshot.ScaleReplicasUnset, snapshot.Scale{})
			s.Scale.Message = `the spec replicas field ".spec.size" does not exist`
		}, "ScaleReplicasUnset/critical web",
			[]string{".spec.size", "kubectl scale widgets.example.com/web --replicas=1 -n shop"}},
		{"no selector", func(s service) { targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2}) },
			"ScaleSelectorInvalid/critical Widget", []string{"labelSelectorPath"}},
		{"a selector that does not parse", func(s service) {
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Selector: "map[a:b]"})
		},
			"ScaleSelectorInvalid/critical Widget", []string{"map[a:b]"}},
		{"which the controller calls a failed read", func(s service) {
			targetsWidget(s, snapshot.ScaleUnread, snapshot.Scale{})
			s.Condition(able, false, explain.FailedGetScale,
				"received an object from a /scale endpoint which was not convertible to autoscaling Scale: no")
		}, "ScaleSelectorInvalid/critical Widget", nil},
		{"a scale that may not be read is no problem", func(s service) {
			targetsWidget(s, snapshot.ScaleUnread, snapshot.Scale{})
		}, "", nil},
		{"then the controller's words count", func(s service) {
			targetsWidget(s, snapshot.ScaleUnread, snapshot.Scale{})
			s.Condition(able, false, explain.FailedGetScale, `widgets.example.com "web" not found`)
		}, "TargetNotFound/critical web", nil},
		{"Deployments that may not be listed are not absent", func(s service) {
			s.Deployment, s.Unread = nil, snapshot.Deployments
		}, "", nil},
		{"parked, with the metrics API gone", func(s service) { parks(s); s.APIs = nil }, "ScaledToZero/info web", nil},
		{"1.37: the HPA holds it at zero and can wake it", func(s service) {
			s.Minor, s.HPA.Spec.MinReplicas, s.Deployment.Spec.Replicas, s.Pods = 37, new(int32(0)), new(int32(0)), nil
			s.Metrics(fixture.QueueTarget)
			s.Syncs("-9223372036854775807m") // divided by zero replicas
			s.Condition("ScaledToZero", true, "ScaledToZero", "")
		}, "", nil},
		{"1.37: the HPA holds it at zero and cannot wake it", func(s service) {
			s.Minor, s.HPA.Spec.MinReplicas, s.Deployment.Spec.Replicas, s.Pods = 37, new(int32(0)), new(int32(0)), nil
			s.Metrics(fixture.QueueTarget)
			s.Fails(externalFailure, queueFails+"no metrics returned from external metrics API")
		}, "MetricNotFound/critical queue", nil},
		{"1.36: someone else put it at zero, so minReplicas 0 does not wake it", func(s service) {
			s.Minor, s.HPA.Spec.MinReplicas = 36, new(int32(0))
			s.Metrics(fixture.QueueTarget)
			parks(s)
		}, "ScaledToZero/info web", nil},
	})
}

func TestOverlap(t *testing.T) {
	other := func(s service, target string) {
		s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: other, creationTimestamp: "2026-03-01T11:30:00Z"},
			spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ` + target + `}}}`)
	}
	wide := func(s service, replicas string) {
		s.Add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: wide}, spec: {replicas: ` + replicas + `, ` +
			`selector: {matchExpressions: [{key: team, operator: Exists}]}}}`)
		other(s, "wide")
	}
	stranger := func(s service, state fixture.PodState, owner string) {
		pod := s.AddPod(state)
		pod.OwnerReferences = nil
		fixture.Decode(&pod.OwnerReferences, owner)
	}
	table(t, []row{
		{"two HPAs", func(s service) {
			other(s, "web")
			s.Fails(explain.AmbiguousSelector, "controlled by multiple HPAs: [shop/other shop/web]")
		},
			"DuplicateHPA/critical other", []string{"Merge them into HPA web"}},
		{"two selectors", func(s service) { wide(s, "1") }, "SelectorOverlap/critical other", nil},
		{"a parked target's selector does not count", func(s service) { wide(s, "0") }, "", nil},
		{"1.37: a selector that the controller remembers", func(s service) {
			other(s, "gone")
			s.Fails(explain.AmbiguousSelector,
				"pods by selector app=web are controlled by more than one HPA (e.g. [shop/other shop/web])")
		}, "SelectorOverlap/critical other", []string{"remembers"}},
		{"a CronJob's pod is named by what does not change", func(s service) {
			stranger(s, fixture.Ready, `[{apiVersion: batch/v1, kind: Job, name: report-29541960}]`)
		}, "SelectorOverlap/warning report", nil},
		{"a finished pod does not skew", func(s service) {
			stranger(s, fixture.Succeeded, `[{apiVersion: batch/v1, kind: Job, name: migrate}]`)
		}, "", nil},
		{"a queue metric does not count pods", func(s service) {
			stranger(s, fixture.Ready, `[]`)
			s.Metrics(fixture.QueueTarget)
			s.Syncs("5")
		}, "", nil},
		{"a custom kind's one workload is its own", func(s service) {
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Status: 2, Selector: "app=web"})
		}, "", nil},
		{"its second is not", func(s service) {
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Status: 2, Selector: "app=web"})
			stranger(s, fixture.Ready, `[{apiVersion: apps/v1, kind: StatefulSet, name: cache}]`)
		}, "SelectorOverlap/warning cache", nil},
	})
}

func TestController(t *testing.T) {
	const stalled = "ControllerStalled/critical kube-controller-manager"
	table(t, []row{
		{"no status, beside a fault of its own", func(s service) {
			s.HPA.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
			s.PodSpec(`containers: [{name: app}]`)
		}, "NeverReconciled/critical kube-controller-manager; MissingRequests/critical app", nil},
		{"quiet and steady", func(s service) { s.Uses(52) }, "", nil},
		{"load has tripled", func(s service) { s.Uses(150) },
			stalled, []string{"150%", "6 replicas", "still shows CPU at 50%", "now at 150%"}},
		{"load that changes no decision", func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(2))
			s.Syncs("2")
			s.Uses(30)
		}, "", nil},
		{"a starting pod's burst, which other flags may or may not count", func(s service) {
			s.Deployment.Spec.Replicas = new(int32(3))
			s.AddPod(fixture.Ready)
			s.Syncs("50")
			s.Uses(50, 50, 900)
		}, "", nil},
		{"a tolerance flag wider than the default", func(s service) { s.Syncs("62"); s.Uses(62) }, "", nil},
		{"1.35: a tolerance that the HPA sets leaves no doubt", func(s service) {
			s.HPA.Spec.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{},
				`scaleUp: {tolerance: "0.05"}`)
			s.Syncs("62")
			s.Uses(62)
		}, stalled, []string{"from 2 to 3"}},
		{"1.35: nor does a wide one", func(s service) {
			s.HPA.Spec.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{},
				`scaleUp: {tolerance: "2"}`)
			s.Syncs("100")
			s.Uses(100)
		}, "", nil},
		{"pods without samples hold the count", func(s service) {
			s.Syncs("90")
			s.Uses(90)
			delete(s.CPU, s.Pods[0].Name)
		}, "PodMetricsMissing/warning monitoring/adapter", nil},
		{"a new minimum is ignored", func(s service) { s.HPA.Spec.MinReplicas = new(int32(4)) },
			stalled, []string{"outside the HPA's range"}},
		{"a new metric is ignored", func(s service) { s.Metrics(fixture.QueueTarget) }, stalled, []string{"queue"}},
		{"a new count is not noticed", func(s service) { s.SetReplicas("kubectl", 1) },
			stalled, []string{"still says 2"}},
		{"1.37: a new generation is not observed", func(s service) {
			s.Minor, s.HPA.Generation, s.HPA.Status.ObservedGeneration = 37, 3, new(int64(2))
		}, stalled, []string{"generation 3"}},
		{"1.37: which it never is while the target is missing", func(s service) {
			s.Minor, s.HPA.Generation, s.HPA.Status.ObservedGeneration = 37, 3, new(int64(2))
			refers(s, `name: gone`, `"gone" not found`)
		}, "TargetNotFound/critical gone", nil},
		{"a repair is not noticed", func(s service) {
			s.Condition(able, false, explain.FailedGetScale, `deployments/scale.apps "web" not found`)
		}, stalled, nil},
	})
}
