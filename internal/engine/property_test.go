package engine

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"hpa-doctor/collector"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The seed is fixed so that CI repeats itself. Pass -rapid.seed and -rapid.checks to explore.
func TestMain(m *testing.M) {
	defaults := map[string]string{"rapid.seed": "19472", "rapid.checks": "1500", "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "") }

func upTo(t *rapid.T, most int) int { return rapid.IntRange(0, most).Draw(t, "") }

func anyQuantity(t *rapid.T) string {
	return oneOf(t, "0", "1m", "500m", "5", "100", "128Mi", "1Ki", "9223372036854775807m", "8E", "1n")
}

func anyMetric(t *rapid.T) string {
	target := oneOf(t,
		fmt.Sprintf(`{type: Utilization, averageUtilization: %d}`, oneOf(t, 1, 50, 150, 1<<31-1)),
		fmt.Sprintf(`{type: %s, averageValue: "%s"}`, oneOf(t, "AverageValue", "Value"), anyQuantity(t)),
		fmt.Sprintf(`{type: %s, value: "%s"}`, oneOf(t, "Value", "AverageValue"), anyQuantity(t)))
	resource, id := oneOf(t, "cpu", "memory", "CPU"), fmt.Sprintf(`{name: %q}`, oneOf(t, "queue", "a\"b\n", "é"))
	container := oneOf(t, "app", "proxy", "nobody")
	return oneOf(t,
		`{type: Resource, resource: {name: `+resource+`, target: `+target+`}}`,
		`{type: ContainerResource, containerResource: {name: `+resource+`, container: `+container+`,
			target: `+target+`}}`,
		`{type: Pods, pods: {metric: `+id+`, target: `+target+`}}`,
		`{type: Object, object: {describedObject: {kind: Service, name: web}, metric: `+id+`, target: `+target+`}}`,
		`{type: External, external: {metric: `+id+`, target: `+target+`}}`)
}

func anyResources(t *rapid.T) string {
	list := func() string {
		return oneOf(t, `{}`, `{cpu: "`+anyQuantity(t)+`"}`, `{cpu: 100m, memory: "`+anyQuantity(t)+`"}`)
	}
	return `{requests: ` + list() + `, limits: ` + list() + `}`
}

func addAnyPod(t *rapid.T, s *fixture.Service) {
	pod := s.AddPod(oneOf(t, fixture.Ready, fixture.Unready, fixture.Unschedulable, fixture.Crashing, fixture.Pulling,
		fixture.Succeeded, fixture.Failed))
	app := `containers: [{name: app, resources: ` + anyResources(t) + `}]`
	sidecar := `initContainers: [{name: proxy, restartPolicy: Always, resources: ` + anyResources(t) + `}]`
	pod.Spec = *fixture.Decode(&corev1.PodSpec{}, app+"\n"+oneOf(t, ``, sidecar, `resources: `+anyResources(t)))
	switch upTo(t, 5) {
	case 0:
		pod.OwnerReferences, pod.GenerateName = nil, oneOf(t, "", "x-")
	case 1:
		pod.DeletionTimestamp = new(metav1.NewTime(s.Now))
	case 2:
		pod.Status = corev1.PodStatus{}
	}
}

func anyComplaint(t *rapid.T) string {
	return oneOf(t, "", noSamples, `"web" not found`, "no matches for kind", "spec replicas field",
		"missing request for cpu in container x of Pod y", "did not receive metrics for", "not found in Pod",
		"could not find the requested resource", "currently unable to handle the request",
		`User "u" cannot list resource "r" in API group "metrics.k8s.io"`,
		"unable to get external metric shop/queue/nil: x", "multiple HPAs: [shop/twin]", "\xff")
}

func anyBehavior(t *rapid.T) *autoscalingv2.HorizontalPodAutoscalerBehavior {
	const extremes = `policies: [{type: Percent, value: 2147483647, periodSeconds: 1},
		{type: Pods, value: 1, periodSeconds: 60}]`
	rules := oneOf(t, ``, `selectPolicy: Disabled`, `selectPolicy: Min, `+extremes, extremes, `tolerance: "0"`)
	behavior := oneOf(t, "scaleUp", "scaleDown") + ": {" + rules + "}"
	return fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{}, behavior)
}

func setAnyTarget(t *rapid.T, s *fixture.Service) {
	fixture.Decode(&s.HPA.Spec.ScaleTargetRef, oneOf(t,
		`name: "$(x)"`, `kind: DaemonSet`, `apiVersion: a/b/c`, `{apiVersion: example.com/v1, kind: Widget}`))
	selector := oneOf(t, "", "app=web", "!", "app")
	s.Scale = &snapshot.ScaleRead{
		Namespace: fixture.Namespace,
		Target:    snapshot.Ref{Group: "example.com", Kind: "Widget", Name: "web"},
		At:        s.Now.Add(oneOf(t, -time.Minute, time.Second)),
		Outcome:   snapshot.ScaleOutcome(upTo(t, 3)),
		Scale:     snapshot.Scale{Spec: int32(upTo(t, 3)), Status: int32(upTo(t, 3)), Selector: selector},
	}
}

func setAnyConditions(t *rapid.T, s *fixture.Service) {
	if upTo(t, 3) == 0 {
		failure := oneOf(t, "FailedGetScale", "FailedUpdateScale", "New")
		s.Condition(autoscalingv2.AbleToScale, false, failure, anyComplaint(t))
	}
	if upTo(t, 1) == 0 {
		failure := oneOf(t, cpuFailure, "FailedGetExternalMetric", "FailedGetPodsMetric",
			"FailedGetContainerResourceMetric", "ScalingDisabled", "InvalidSelector", "AmbiguousSelector", "New")
		s.Condition(autoscalingv2.ScalingActive, false, failure, anyComplaint(t))
	}
	limit := oneOf(t, "TooManyReplicas", "ScaleUpLimit", "ScaleDownLimit", "DesiredWithinRange")
	s.Condition(autoscalingv2.ScalingLimited, limit != "DesiredWithinRange", limit, "")
}

func anyService(t *rapid.T) *fixture.Service {
	s := fixture.New(fixture.Namespace, "web")
	s.Minor, s.Pods = oneOf(t, 0, 23, 29, 34, 37), nil
	s.Unread = oneOf(t, 0, 0, snapshot.Pods, snapshot.Deployments, snapshot.APIServices|snapshot.Discovery)
	s.Deployment.Spec.Replicas = new(int32(upTo(t, 4)))
	s.HPA.Spec.MinReplicas, s.HPA.Spec.MaxReplicas = new(int32(upTo(t, 2))), oneOf[int32](t, 2, 3, 1<<31-1)
	var metrics, values []string
	for range upTo(t, 3) {
		metrics, values = append(metrics, anyMetric(t)), append(values, oneOf(t, "", "", "-5", anyQuantity(t)))
	}
	s.Metrics(metrics...)
	s.Syncs(values[:oneOf(t, len(values), upTo(t, len(values)))]...)
	s.HPA.Status.DesiredReplicas += oneOf[int32](t, 0, 0, 1)
	for range upTo(t, 4) {
		addAnyPod(t, s)
	}
	if upTo(t, 1) == 0 {
		s.Uses(oneOf[int64](t, 0, 50, 1<<50))
	}
	if upTo(t, 2) == 0 {
		s.HPA.Spec.Behavior = anyBehavior(t)
	}
	if upTo(t, 2) == 0 {
		setAnyTarget(t, s)
	}
	if upTo(t, 4) == 0 {
		s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: twin},
			spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	}
	s.APIs[oneOf(t, snapshot.APIs[:]...).Group()] = oneOf[corev1.ConditionStatus](t, "True", "False", "Unknown")
	about := oneOf(t, "HorizontalPodAutoscaler", "Deployment")
	event := oneOf(t, cpuFailure, "FailedCreate", "FailedRescale")
	s.Warns(about, "web", event, oneOf(t, anyComplaint(t), "exceeded quota: q, requested: x, used"))
	setAnyConditions(t, s)
	return s
}

func isFailure(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
	return c.Status == corev1.ConditionFalse && c.Type != autoscalingv2.ScalingLimited
}

// accountsForFailure takes in one deliberate state: a target at zero ends the diagnosis.
func accountsForFailure(p report.Problem) bool {
	return p.Severity != reason.Info || p.Reason == reason.ScaledToZero
}

func TestArbitraryHPAs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyService(t)
		doctor := New(s.Cluster(), Options{})
		doctor.Step(snapshot.SyncStatus{Current: true, AsOf: s.Now.Add(time.Hour)})
		r := doctor.Fleet().Find(fixture.Namespace, "web")
		for _, p := range r.Problems {
			if p.Reason == reason.DiagnosisFailed || p.Message == "" || p.Fix == "" || p.Culprit == "" {
				t.Fatalf("a check panicked, or left something out: %+v", p)
			}
		}
		failing := slices.ContainsFunc(s.HPA.Status.Conditions, isFailure)
		if failing && !slices.ContainsFunc(slices.Concat(r.Problems, r.Pending), accountsForFailure) {
			t.Fatalf("a failing condition has no problem: %+v, %+v", s.HPA.Status.Conditions, r)
		}
		metrics, _ := collector.New(doctor.Fleet, nil)
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(metrics)
		if _, err := registry.Gather(); err != nil {
			t.Fatalf("duplicate or invalid series: %v", err)
		}
		if _, err := json.Marshal(r); err != nil {
			t.Fatal(err)
		}
	})
}
