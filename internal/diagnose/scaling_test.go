package diagnose

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

// wantsFour has the HPA ask for four pods, and adds one in each of the states.
func wantsFour(s service, states ...fixture.PodState) {
	s.Deployment.Spec.Replicas = new(int32(4))
	s.Syncs("100")
	for _, state := range states {
		s.AddPod(state)
	}
}

func refused(s service, words string) {
	wantsFour(s)
	s.Deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure,
		Status: corev1.ConditionTrue, Reason: "FailedCreate", Message: words}}
}

// asStatefulSet makes the target a StatefulSet that wants four pods.
func asStatefulSet(s service, states ...fixture.PodState) {
	wantsFour(s, states...)
	s.HPA.Spec.ScaleTargetRef.Kind, s.Deployment = "StatefulSet", nil
	s.Add(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 4, selector: ` +
		`{matchLabels: {app: web}}}}`)
	for _, pod := range s.Pods {
		pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "StatefulSet", "web"
	}
}

func TestDrift(t *testing.T) {
	const full = `pods "web-x" is forbidden: exceeded quota: budget, requested: requests.cpu=100m, used: ` +
		`requests.cpu=200m, limited: requests.cpu=250m`
	quota := func(s service, hard string) {
		s.Add(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {requests.cpu: ` +
			`"` + hard + `"}}, status: {used: {requests.cpu: 200m}}}`)
	}
	table(t, []row{
		{"a full quota", func(s service) { refused(s, full); quota(s, "250m") },
			"QuotaExceeded/critical budget", []string{`{"requests.cpu":"1300m"}`, "!web-x"}},
		{"a quota that has been raised", func(s service) { refused(s, full); quota(s, "2") },
			"QuotaExceeded/critical budget", []string{"has room now", "!kubectl patch"}},
		{"a full quota with no pod at all", func(s service) {
			refused(s, full)
			s.Pods = nil
			s.Fails(cpuFailure, noSamples)
		}, "QuotaExceeded/critical budget", nil},
		{"a quota that stops only a surge pod", func(s service) {
			refused(s, full)
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
			s.Syncs("50")
		}, "", nil},
		{"a quota that demands limits", func(s service) {
			refused(s, `pods "x" is forbidden: failed quota: budget: must specify limits.cpu`)
		},
			"QuotaExceeded/critical budget", []string{"limits.cpu"}},
		{"a webhook", func(s service) { refused(s, `admission webhook "policy.example.com" denied the request: no`) },
			"PodCreationDenied/critical policy.example.com", nil},
		{"the event is newer than the condition's message", func(s service) {
			refused(s, full)
			s.Warns("Deployment", "web", "FailedCreate",
				`Error creating: pods "x" is forbidden: violates PodSecurity "restricted:latest"`)
		}, "PodCreationDenied/critical PodSecurity", nil},
		{"a StatefulSet has only the event", func(s service) {
			asStatefulSet(s)
			s.Warns("StatefulSet", "web", "FailedCreate", full)
			quota(s, "250m")
		},
			"QuotaExceeded/critical budget", nil},
		{"an old event does not explain it", func(s service) {
			asStatefulSet(s)
			s.Warns("StatefulSet", "web", "FailedCreate", full)
			s.Now = s.Now.Add(45 * time.Minute)
		}, "ReplicasNotFollowing/critical web", nil},
		{"a StatefulSet waits for its last pod", func(s service) { asStatefulSet(s, fixture.Pulling) },
			"PodsNotReady/warning web", []string{"not created until"}},
		{"no node", func(s service) { wantsFour(s, fixture.Unschedulable, fixture.Unschedulable) },
			"PodsUnschedulable/critical web", []string{"Insufficient cpu"}},
		{"no node for any pod", func(s service) {
			s.Pods = nil
			wantsFour(s, fixture.Unschedulable, fixture.Unschedulable, fixture.Unschedulable, fixture.Unschedulable)
			s.Fails(cpuFailure, noSamples)
		}, "PodsUnschedulable/critical web", nil},
		{"two causes", func(s service) { wantsFour(s, fixture.Unschedulable, fixture.Crashing) },
			"PodsUnschedulable/critical web; PodsNotReady/warning web", nil},
		{"one replacement after another is evicted", func(s service) {
			wantsFour(s, fixture.Failed, fixture.Failed, fixture.Failed)
			for _, pod := range s.Pods[2:] {
				pod.Status.Reason = "Evicted"
			}
		}, "PodsNotReady/warning web", []string{"3 failed with Evicted"}},
		{"a Deployment that was paused from the start", func(s service) {
			s.Deployment.Spec.Paused, s.Pods = true, nil
			s.Fails(cpuFailure, noSamples)
		}, "ReplicasNotFollowing/critical web", []string{"kubectl rollout resume"}},
		{"a stuck surge pod is the rollout's problem", func(s service) { s.AddPod(fixture.Pulling) }, "", nil},
		{"a pod that served and then failed its probe", func(s service) { s.SetState(s.Pods[0], fixture.Unready) },
			"", nil},
		{"an operator that does nothing", func(s service) {
			wantsFour(s)
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 4, Status: 2, Selector: "app=web"})
		}, "ReplicasNotFollowing/critical web", []string{"operator"}},
		{"a custom kind that scales something other than pods", func(s service) {
			s.Metrics(fixture.QueueTarget)
			s.Syncs("5")
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Status: 2, Selector: "pool=machines"})
		}, "", nil},
		{"a policy refuses the write", func(s service) {
			s.Condition(able, false, explain.FailedUpdateScale,
				"ValidatingAdmissionPolicy 'freeze' with binding 'b' denied request: no")
		}, "ScaleUpdateRejected/critical freeze", nil},
	})
}

func TestLimitsAndIntent(t *testing.T) {
	capped := func(s service, values ...string) {
		s.HPA.Spec.MaxReplicas = 2
		s.Syncs(values...)
		s.Condition(limited, true, "TooManyReplicas", "")
	}
	noScaleUp := func(s service, value string) {
		s.HPA.Spec.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{},
			`scaleUp: {selectPolicy: Disabled}`)
		s.Syncs(value)
		s.Condition(limited, true, "ScaleUpLimit", "")
	}
	average := func(resource, target, value string) func(service) {
		return func(s service) {
			s.Metrics(`{type: Resource, resource: {name: ` + resource + `, target: {type: AverageValue, ` +
				`averageValue: "` + target + `"}}}`)
			s.Syncs(value)
		}
	}
	utilization := func(target, resources string) func(service) {
		return func(s service) {
			s.PodSpec(`containers: [{name: app, resources: ` + resources + `}]`)
			s.Metrics(`{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: ` +
				`` + target + `}}}`)
			s.Syncs("50")
		}
	}
	vpa := func(spec string) func(service) {
		return func(s service) {
			s.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer}, spec: ` +
				`{targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, ` + spec + `}}`)
		}
	}
	const guaranteed = `{requests: {cpu: 100m}, limits: {cpu: 100m}}`
	table(t, []row{
		{"maxed out", func(s service) { capped(s, "200") },
			"MaxedOut/critical web", []string{"needs 8 replicas, capped at 2", `"maxReplicas":8`}},
		{"the condition outlasts the load", func(s service) { capped(s, "40") }, "", nil},
		{"fixed on purpose", func(s service) { capped(s, "200"); s.HPA.Spec.MinReplicas = new(int32(2)) },
			"FixedReplicas/info web", nil},
		{"KEDA's HPA is changed in its ScaledObject", func(s service) {
			ownedByKEDA(s, `metadata: {name: worker}`)
			capped(s, "15")
		},
			"MaxedOut/critical web", []string{"needs 6 replicas", "ScaledObject worker", `{"maxReplicaCount":6}`,
				"!patch hpa"}},
		{"Argo CD is named", func(s service) {
			capped(s, "200")
			s.HPA.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "shop:autoscaling/HorizontalPodAutoscaler:shop/web"}
		}, "MaxedOut/critical web", []string{"Argo CD manages HPA web (Application shop)"}},
		{"scaling up is off", func(s service) { noScaleUp(s, "100") }, "ScaleUpDisabled/warning web", nil},
		{"KEDA has paused scaling out", func(s service) {
			ownedByKEDA(s, `metadata: {name: worker, annotations: {autoscaling.keda.sh/paused-scale-out: "true"}}`)
			noScaleUp(s, "15")
		}, "ScalerPaused/info worker", []string{"paused-scale-out", "from scaling out"}},
		{"millibytes", average("memory", "500m", "500m"), "ThresholdUnitSuspect/warning memory", []string{"500Mi"}},
		{"millibytes that the server has rounded", average("memory", "2000m", "2"),
			"ThresholdUnitSuspect/warning memory", []string{"2000Mi"}},
		{"a fraction of a gibibyte is stored with an m", average("memory", "1.1Gi", "1Gi"), "", nil},
		{"cores for millicores", average("cpu", "500", "50m"), "ThresholdUnitSuspect/warning cpu", []string{"500m"}},
		{"a few real cores", average("cpu", "4", "4"), "", nil},
		{"a target above the limit", utilization("150", guaranteed), "ThresholdUnreachable/warning cpu",
			[]string{`"value":80`}},
		{"a target within tolerance of it", utilization("95", guaranteed), "ThresholdUnreachable/warning cpu",
			[]string{"only above 104%"}},
		{"a target just below that", utilization("90", guaranteed), "", nil},
		{"no limit", utilization("150", `{requests: {cpu: 100m}}`), "", nil},
		{"a VPA", vpa(``), "VPAConflict/warning sizer", nil},
		{"a VPA whose reference has no group", func(s service) {
			s.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer}, spec: ` +
				`{targetRef: {kind: Deployment, name: web}}}`)
		}, "VPAConflict/warning sizer", nil},
		{"a VPA that only recommends", vpa(`updatePolicy: {updateMode: "Off"}`), "", nil},
		{"a VPA on memory", vpa(`resourcePolicy: {containerPolicies: [{containerName: "*", controlledResources: ` +
			`[memory]}]}`), "", nil},
		{"a named policy replaces the default one",
			vpa(`resourcePolicy: {containerPolicies: [{containerName: app}, {containerName: "*", mode: "Off"}]}`),
			"VPAConflict/warning sizer", nil},
	})
}
