package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

func TestPlatforms(t *testing.T) {
	external := func(s service, name string) {
		s.Metrics(strings.Replace(fixture.QueueTarget, "queue", `"`+name+`"`, 1))
		delete(s.APIs, "external.metrics.k8s.io")
	}
	wentDown := func(s service) {
		delete(s.APIs, "metrics.k8s.io")
		s.Add(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io},
			spec: {group: metrics.k8s.io},
			status: {conditions: [{type: Available, status: "False", lastTransitionTime: "2026-03-01T11:50:00Z"}]}}`)
	}
	parkedBy := func(manager string) func(service) {
		return func(s service) { parks(s); s.SetReplicas(manager, 0) }
	}
	waitsFor := func(seconds int) func(service) {
		return func(s service) {
			grows(s, 4)
			becomesStatefulSet(s, fmt.Sprintf(`minReadySeconds: %d`, seconds))
		}
	}
	table(t, []row{
		{"a metric has a value and no APIService", func(s service) { external(s, "queue"); s.Syncs("5") }, "", nil},
		{"a value is written after the API went down", func(s service) { wentDown(s); s.Rescales(2, "50") }, "", nil},
		{"a value is left over from before", wentDown, "MetricsAPIUnavailable/critical v1beta1.metrics.k8s.io", nil},
		{"GKE's own metric fails", func(s service) {
			external(s, "autoscaling.gke.io|queue")
			s.Fails(externalFailure, "no recommendation")
		}, "Unrecognized/critical autoscaling.gke.io|queue", nil},
		{"GKE's reason for zero", func(s service) {
			parks(s)
			s.Unread = snapshot.Deployments
			s.Condition(active, false, "ScalingDisabledReplicaCountZero", "")
		}, "ScaledToZero/info web", nil},
		{"Flagger parks its canary", func(s service) {
			parkedBy("flagger")(s)
			s.Add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-primary}}`)
		}, "ScaledToZero/info web", []string{"flagger", noCommand}},
		{"a person parks a workload", parkedBy("kubectl"), "ScaledToZero/info web", []string{"kubectl scale"}},
		{"a StatefulSet waits out minReadySeconds", waitsFor(7200), "", nil},
		{"a StatefulSet has waited long enough", waitsFor(60), "ReplicasNotFollowing/critical web", nil},
		{"an unready pod blocks a StatefulSet", func(s service) {
			s.SetState(s.Pods[1], fixture.Unready)
			waitsFor(0)(s)
		}, "PodsNotReady/warning web", []string{"podManagementPolicy"}},
		{"one object for each replica", func(s service) {
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Status: 2, Selector: "app=web"})
			for i, pod := range s.Pods {
				fixture.Decode(&pod.OwnerReferences, owner("example.com/v1", "Trinket", fmt.Sprint("machine-", i)))
			}
		}, "", nil},
		{"a Rollout's template has pods", func(s service) {
			targetsWidget(s, snapshot.ScaleAnswered, snapshot.Scale{Spec: 2, Status: 2, Selector: "app=web"})
			s.HPA.Spec.ScaleTargetRef.APIVersion, s.HPA.Spec.ScaleTargetRef.Kind = "argoproj.io/v1alpha1", "Rollout"
			s.Scale.Target = snapshot.Ref{Group: "argoproj.io", Kind: "Rollout", Name: "web"}
			for range 2 {
				fixture.Decode(&s.AddPod(fixture.Ready).OwnerReferences,
					owner("argoproj.io/v1alpha1", "Rollout", "web"))
			}
		}, "SelectorOverlap/warning web", []string{"workloadRef", "!Change the labels"}},
		{"a scheduling gate", func(s service) {
			grows(s, 3)
			fixture.Decode(&s.AddPod(fixture.Unschedulable).Spec.SchedulingGates, `[{name: example.com/queue}]`)
		}, "PodsUnschedulable/critical web", []string{"example.com/queue", "!Add nodes"}},
		{"an adapter that is Available and answers 503", func(s service) {
			s.Metrics(fixture.QueueTarget)
			s.Fails(externalFailure, queueFails+"the server is currently unable to handle the request")
		}, "MetricQueryFailed/critical queue", []string{"endpoints"}},
	})
}

func TestTheOwnerOfAnOverwrittenTarget(t *testing.T) {
	for kind, want := range map[string]string{"Widget": "target that instead", "Trinket": "no scale subresource"} {
		s := fixture.New(fixture.Namespace, "web")
		fixture.Decode(&s.Deployment.OwnerReferences, owner("example.com/v1", kind, "platform"))
		evidence := s.Cluster().Evidence(s.Key())
		evidence.Now = s.Now
		fight := having(trend.Trends{Fight: &trend.Run{Turns: 3, Rivals: []string{"operator"}}})
		if found := Diagnose(evidence, fight, nil).Candidates; len(found) != 1 || !strings.Contains(found[0].Fix, want) {
			t.Errorf("%s: got %+v, want a fix with %q", kind, found, want)
		}
	}
}
