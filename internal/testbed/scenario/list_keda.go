package scenario

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// KEDA does not run here. These are the objects and statuses that it writes.
const (
	ownedByKEDA = `metadata: {ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web, controller: true}]}`
	kedaReady   = `status: {conditions: [{type: Ready, status: "True"}, {type: Active, status: "True"}, {type: Fallback, status: "False"}]}`
	kedaIdle    = `status: {conditions: [{type: Ready, status: "True"}, {type: Active, status: "False"}, {type: Fallback, status: "False"}]}`
	kedaFailing = `status: {conditions: [{type: Ready, status: "False", reason: TriggerError, message: a trigger does not work}]}`
	kedaFallen  = `status: {conditions: [{type: Ready, status: "True"}, {type: Fallback, status: "True", reason: FallbackExists}]}`
)

func scaledObject(patches ...string) testbed.Object {
	built := object(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}}}`)
	for _, patch := range patches {
		built = merged(built, patch)
	}
	return built
}

func kedaReports(status string) Step { return patchAs("keda", scaledObject(), status) }

func kedaScalesTo(count string) Step {
	return patchAs("keda", theDeployment, "spec: {replicas: "+count+"}", "scale")
}

func scalerFails(message string) Step {
	return func(ctx context.Context, s *Instance) error {
		owner, err := s.Cluster.Get(ctx, s.own(scaledObject()))
		if err != nil {
			return err
		}
		now := metav1.Now()
		_, err = s.Cluster.Client.Core.Events(s.Name).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: "web."},
			InvolvedObject: corev1.ObjectReference{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Namespace: s.Name, Name: owner.GetName(), UID: owner.GetUID()},
			Type:           corev1.EventTypeWarning, Reason: "KEDAScalerFailed", Message: message, Count: 1, FirstTimestamp: now, LastTimestamp: now,
		}, metav1.CreateOptions{})
		return err
	}
}

// keda holds HPAs that a ScaledObject owns.
func keda() []Scenario {
	owned := objects{hpa(onQueue, ownedByKEDA)}
	return []Scenario{
		{
			Name:    "keda-trigger-failing",
			About:   "The workload sleeps at zero and the trigger that should wake it fails.",
			Targets: objects{deployment("web", replicas(0)), scaledObject(kedaFailing)},
			HPAs:    owned,
			Then:    scalerFails("broker unreachable"),
			Expect:  critical(reason.ScalerFailing),
			Names:   []string{"broker unreachable"},
			Repair:  Repair{By: steps(kedaReports(kedaReady), kedaScalesTo("1")), Settles: 2},
		},
		{
			Name:    "keda-trigger-failing-awake",
			About:   "The trigger of a running workload fails, and with it the HPA's metric.",
			Targets: objects{deployment("web"), scaledObject(kedaFailing)},
			HPAs:    owned,
			Then:    scalerFails("password rejected"),
			Answers: answers{"queue_length": {Error: "rpc error: code = Unknown desc = error when getting metric values metric:queue_length encountered error"}},
			Expect:  critical(reason.ScalerFailing),
			Names:   []string{"password rejected"},
			Repair:  Repair{By: steps(answer("queue_length", "10"), kedaReports(kedaReady))},
		},
		{
			Name:    "keda-fallback",
			About:   "The trigger fails, and KEDA feeds the HPA a made-up value that holds the fallback count.",
			Targets: objects{deployment("web"), scaledObject(kedaFallen, "spec: {fallback: {failureThreshold: 3, replicas: 2}}")},
			HPAs:    owned,
			Then:    scalerFails("query timed out"),
			Expect:  warning(reason.ScalerFailing),
			Names:   []string{"query timed out"},
			Repair:  Repair{By: kedaReports(kedaReady)},
		},
		{
			Name:    "keda-maxed-out",
			About:   "The queue needs six pods and the ScaledObject allows three. KEDA would undo a change to the HPA.",
			Targets: objects{deployment("web"), scaledObject(kedaReady, "spec: {maxReplicaCount: 3}")},
			HPAs:    objects{hpa(onQueue+", maxReplicas: 3", ownedByKEDA)},
			Answers: answers{"queue_length": {Value: "30"}},
			Expect:  warning(reason.MaxedOut),
			Names:   []string{"ScaledObject"},
			Repair:  Repair{By: steps(patch(scaledObject(), "spec: {maxReplicaCount: 10}"), patchAs("keda", theHPA, "spec: {maxReplicas: 10}")), Settles: 6},
		},
		{
			Name:    "keda-idle",
			About:   "The queue is empty, so KEDA keeps the workload at zero.",
			Targets: objects{deployment("web", replicas(0)), scaledObject(kedaIdle)},
			HPAs:    owned,
		},
		{
			Name:    "keda-sleeps-and-wakes",
			About:   "KEDA scales to zero and back several times, which is no fight and no flapping.",
			Targets: objects{deployment("web", replicas(1)), scaledObject(kedaReady)},
			HPAs:    owned,
			Then:    steps(slices.Repeat([]Step{reaches(2), kedaReports(kedaIdle), kedaScalesTo("0"), briefly, kedaReports(kedaReady), kedaScalesTo("1")}, 3)...),
		},
		{
			Name:    "keda-scale-out-paused",
			About:   "Scale-out is paused on the ScaledObject, so KEDA disables it on the HPA.",
			Targets: objects{deployment("web"), scaledObject(kedaReady, `metadata: {annotations: {autoscaling.keda.sh/paused-scale-out: "true"}}`)},
			HPAs:    objects{hpa(onQueue+", behavior: {scaleUp: {selectPolicy: Disabled}}", ownedByKEDA)},
			Answers: answers{"queue_length": {Value: "30"}},
		},
		{
			Name:    "keda-old-failure",
			About:   "The trigger works again, and the event of its failure remains.",
			Targets: objects{deployment("web"), scaledObject(kedaReady)},
			HPAs:    owned,
			Then:    scalerFails("broker unreachable"),
		},
	}
}
