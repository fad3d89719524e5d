package diagnose

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

const (
	scalerActive = `{type: Active, status: "True"}`
	onFallback   = `{type: Fallback, status: "True"}`
	withFallback = `fallback: {failureThreshold: 3, replicas: 2}, `

	sleeps = "ScaledToZero/info web"
	stuck  = "TargetStuckAtZero/critical web"
)

// pollsFail adds one failure event for each age.
func pollsFail(s service, ages ...time.Duration) {
	for _, age := range ages {
		event := s.Warns("ScaledObject", "worker", "KEDAScalerFailed", "connection refused")
		event.FirstTimestamp = metav1.NewTime(s.Now.Add(-age))
		event.LastTimestamp = event.FirstTimestamp
	}
}

func TestAFallbackAtZero(t *testing.T) {
	const failing = "ScalerFailing/critical worker"
	const month = 30 * 24 * time.Hour
	asleep := func(conditions string, ages ...time.Duration) func(service) {
		return func(s service) {
			scaledObject{spec: withFallback, conditions: scalerReady + conditions}.owns(s)
			parks(s)
			pollsFail(s, ages...)
		}
	}
	repeated := func(change func(*corev1.Event, time.Time)) func(service) {
		return func(s service) {
			asleep("")(s)
			event := s.Warns("ScaledObject", "worker", "KEDAScalerFailed", "connection refused")
			event.FirstTimestamp = metav1.NewTime(s.Now.Add(-50 * time.Minute))
			event.LastTimestamp = event.FirstTimestamp
			change(event, s.Now)
		}
	}
	series := func(lastAgo, writtenAgo time.Duration) func(service) {
		return repeated(func(e *corev1.Event, now time.Time) {
			e.Series = &corev1.EventSeries{Count: 60, LastObservedTime: metav1.NewMicroTime(now.Add(-lastAgo))}
			e.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(now.Add(-writtenAgo)))}}
		})
	}
	table(t, []row{
		{"every poll fails and Ready stays true", asleep("", 0, 30*time.Second, time.Minute),
			failing, []string{"connection refused", "does not start any"}},
		{"and the status says fallback", asleep(", "+onFallback, 0, 30*time.Second, time.Minute),
			failing, []string{"!runs on its fallback"}},
		{"one poll failed", asleep("", 0), sleeps, nil},
		{"the polls failed until five minutes ago", asleep("", 5*time.Minute, 330*time.Second, 6*time.Minute),
			sleeps, nil},
		{"the condition is left over", asleep(", "+onFallback, 3*month, 3*month, 3*month),
			sleeps, []string{"!connection refused"}},
		{"the events have thinned out", repeated(func(e *corev1.Event, now time.Time) {
			e.Count, e.LastTimestamp = 90, metav1.NewTime(now.Add(-5*time.Minute))
		}), failing, nil},
		{"a series is between two reports", series(20*time.Minute, 20*time.Minute), failing, nil},
		{"a series has ended", series(20*time.Minute, 12*time.Minute), sleeps, nil},
		{"an old event does not explain a new fallback", func(s service) {
			scaledObject{spec: withFallback, conditions: scalerReady + ", " + onFallback}.owns(s)
			pollsFail(s, month)
		}, "ScalerFailing/warning worker", []string{"!connection refused"}},
	})
}

func TestKEDALeavesItsTargetAtZero(t *testing.T) {
	atZero := func(o scaledObject) func(service) { return func(s service) { o.owns(s); parks(s) } }
	active := scaledObject{conditions: scalerReady + ", " + scalerActive}
	table(t, []row{
		{"a trigger is active", atZero(active), stuck, []string{"is active", "--replicas=1"}},
		{"its write is refused", func(s service) {
			atZero(active)(s)
			s.Warns("ScaledObject", "worker", "KEDAScaleTargetActivationFailed", "Failed to scale from 0 to 1")
		}, stuck, []string{"Failed to scale", "!kubectl scale"}},
		{"the minimum is one", atZero(scaledObject{spec: "minReplicaCount: 1, "}), stuck, []string{"minReplicaCount"}},
		{"an idle count of zero allows it", atZero(scaledObject{spec: "minReplicaCount: 1, idleReplicaCount: 0, "}),
			sleeps, nil},
		{"a failing trigger is the cause", atZero(scaledObject{spec: "minReplicaCount: 1, ", conditions: triggerFails}),
			"ScalerFailing/critical worker", nil},
		{"a dead operator is the cause", func(s service) { atZero(active)(s); operatorPod(s, "keda", "False") },
			"ScalerOperatorDown/critical keda/keda-operator", nil},
		{"it is paused there", func(s service) {
			o := active
			o.annotations = `autoscaling.keda.sh/paused-replicas: "0"`
			atZero(o)(s)
		}, "ScalerPaused/info worker", nil},
	})
}

func TestAPauseThatWasNotApplied(t *testing.T) {
	pausedAt := func(count string) func(service) {
		return scaledObject{annotations: `autoscaling.keda.sh/paused-replicas: "` + count + `"`}.lacksHPA
	}
	table(t, []row{
		{"two run under a pause at zero", pausedAt("0"), "ScalerPaused/info worker; ScalerOutOfSync/warning worker",
			[]string{"paused at 0 replicas", "set to 2", "!holds Deployment web at 0"}},
		{"two run under a pause at two", pausedAt("2"), "ScalerPaused/info worker", nil},
	})
}

func TestADeploymentThatProgressiveDeliveryParked(t *testing.T) {
	parkedBy := func(manager string, others ...string) func(service) {
		return func(s service) {
			parks(s)
			s.SetReplicas(manager, 0)
			for _, other := range others {
				s.Add(other)
			}
		}
	}
	setOf := func(rollout, labels string) string {
		return `{apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 0, selector: {matchLabels: {` + labels + `}}},
			metadata: {name: set, ownerReferences: ` + owner("argoproj.io/v1alpha1", "Rollout", rollout) + `}}`
	}
	table(t, []row{
		{"Flagger's primary serves", parkedBy("flagger", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-primary}}`),
			sleeps, nil},
		{"the primary is gone", parkedBy("flagger"), stuck, []string{"Canary", "kubectl scale", "!go through"}},
		{"a Rollout of its name is there", parkedBy("rollouts-controller", setOf("web", "track: stable")), sleeps, nil},
		{"a Rollout of its labels is there",
			parkedBy("rollouts-controller", setOf("front", "app: web, rollouts-pod-template-hash: a1")), sleeps, nil},
		{"only another workload's Rollout is left", parkedBy("rollouts-controller", setOf("cart", "app: cart, team: retail")),
			stuck, []string{"Rollout", "kubectl scale"}},
		{"a person took it to zero", parkedBy("kubectl"), sleeps, nil},
		{"the ReplicaSets cannot be read", func(s service) {
			parkedBy("rollouts-controller")(s)
			s.Unread = snapshot.ReplicaSets
		}, sleeps, nil},
	})
}

func TestAPausedPrimary(t *testing.T) {
	pausedBy := func(manager string) func(service) {
		return func(s service) {
			s.Deployment.Name, s.HPA.Name, s.NoHPA = "web-primary", "keda-hpa-web-primary", true
			parks(s)
			s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: web-primary}},
				metadata: {name: web-primary, creationTimestamp: "2026-03-01T11:00:00Z",
				annotations: {autoscaling.keda.sh/paused-replicas: "0"},
				ownerReferences: ` + owner("flagger.app/v1beta1", "Canary", "web") + `,
				managedFields: [{manager: ` + manager + `,
					fieldsV1: {"f:metadata": {"f:annotations": {"f:autoscaling.keda.sh/paused-replicas": {}}}}}]}}`)
		}
	}
	table(t, []row{
		{"Flagger copied the pause", pausedBy("flagger"), "TargetStuckAtZero/critical web-primary",
			[]string{"annotate scaledobject/web-primary autoscaling.keda.sh/paused-replicas-"}},
		{"a night schedule set it", pausedBy("kube-downscaler"), "ScalerPaused/info web-primary", nil},
	})
}

func TestAnHPAThatRestsAtZeroByItself(t *testing.T) {
	rests := func(queue string) func(service) {
		return func(s service) {
			s.Minor, s.HPA.Spec.MinReplicas = 37, new(int32(0))
			s.Deployment.Spec.Replicas, s.Pods = new(int32(0)), nil
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("", queue)
			s.Warns("HorizontalPodAutoscaler", "web", cpuFailure, noSamples)
			if queue == "" {
				s.Warns("HorizontalPodAutoscaler", "web", externalFailure, queueFails+"no metrics returned from it")
			}
		}
	}
	table(t, []row{
		{"CPU has no pod to measure", rests("0"), "", nil},
		{"CPU cannot stand in for the queue", rests(""), "MetricNotFound/critical queue", nil},
	})
}
