package scenario

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// partialFixes holds faults whose obvious command is only a part of the fix, or the wrong one.
func partialFixes() []Scenario {
	const (
		neverShrinks = "behavior: {scaleDown: {selectPolicy: Disabled}}"
		fromArgo     = "metadata: {labels: {argocd.argoproj.io/instance: shop}}"
		larger       = `spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 500m, memory: 256Mi}}}]}`
	)
	up, copied := hpa(neverShrinks, named("web-up")), hpa("", named("worker"))
	return []Scenario{
		{
			Name:    "one-way-pair",
			About:   "One HPA may only shrink and the other may only grow, so deleting either leaves half an HPA.",
			Offline: true,
			HPAs:    objects{hpa(neverGrows), up},
			Expect:  critical(reason.DuplicateHPA),
			Names:   []string{"selectPolicy"},
			Repair:  Repair{By: steps(patchHPA("behavior: null"), remove(up))},
		},
		{
			Name: "copied-hpa",
			About: "An HPA was copied for another Deployment and kept its target. Deleting it leaves that " +
				"one with none.",
			Offline: true,
			Targets: objects{deployment("web"), deployment("worker")},
			HPAs:    objects{hpa(""), copied},
			Expect:  critical(reason.DuplicateHPA),
			Names:   []string{"name worker"},
			Never:   []string{"delete"},
			Repair:  Repair{By: patch(copied, "spec: {scaleTargetRef: {name: worker}}")},
		},
		{
			Name:    "spike-on-small-pods",
			About:   "A spike takes eight small pods to the maximum, under a quota that larger ones would not fit.",
			Setup:   objects{quota("team-budget", `requests.cpu: "1"`)},
			Targets: objects{deployment("web", replicas(8))},
			Usage:   testbed.Usage{Load: 700},
			HPAs:    objects{hpa("maxReplicas: 8")},
			Expect:  warning(reason.MaxedOut),
			Names:   []string{"team-budget", "Once the load has passed"},
			Repair:  Repair{Printed: true, Settles: 14},
		},
		{
			Name:    "quota-blocks-rollout",
			About:   "A rollout to larger pods has taken an old pod away, and the quota refuses every new one.",
			Setup:   objects{quota("compute", "requests.cpu: 500m, requests.memory: 768Mi")},
			Targets: objects{deployment("web", replicas(4))},
			HPAs:    objects{hpa("maxReplicas: 4, " + onQueue)},
			Answers: answers{"queue_length": {Value: "20"}},
			Then:    patchTemplate(larger),
			Expect:  critical(reason.QuotaExceeded),
			Names:   []string{"requests.cpu=2500m", "requests.memory=1280Mi"},
			// A second rollout that may take no pod away goes through only if there is room for the surge.
			Repair: Repair{Printed: true, Settles: 4, By: steps(
				skipBackOff, rolledOut,
				patch(theDeployment, "spec: {strategy: {rollingUpdate: {maxUnavailable: 0}}}"), restartPods, rolledOut,
			)},
		},
		{
			Name:   "paused-under-argo",
			About:  "Someone paused a ScaledObject of Argo CD by hand. The annotation is not in Git.",
			HPAs:   objects{scaledObject("", fromArgo)},
			Then:   steps(editScaler(pauseAnnotation("paused", "true")), answer(triggerMetric, "30")),
			NoHPA:  true,
			Expect: info(reason.ScalerPaused),
			Never:  []string{"Git"},
			Repair: Repair{Printed: true, By: reconcileKEDA, Settles: 6},
		},
	}
}

// rolledOut waits until every pod of the Deployment is of its present template, and ready.
var rolledOut = eventually(func(ctx context.Context, s *Instance) error {
	d, err := s.Cluster.Client.Apps.Deployments(s.Name).Get(ctx, theDeployment.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	status, wanted := d.Status, *d.Spec.Replicas
	allNew := status.Replicas == wanted && status.UpdatedReplicas == wanted && status.ReadyReplicas == wanted
	if status.ObservedGeneration < d.Generation || !allNew {
		return fmt.Errorf("the rollout has %d of %d new pods, and %d in all", status.UpdatedReplicas, wanted,
			status.Replicas)
	}
	return nil
})

// kedaCounts holds ScaledObjects whose replica counts are at fault.
func kedaCounts() []Scenario {
	const stopped = "replica counts are not valid: MinReplicaCount=1 must be less than MaxReplicaCount=0"
	return []Scenario{
		{
			Name:    "keda-idle-count",
			About:   "idleReplicaCount is 1 under a minimum of 2. KEDA sets 1 at each poll, and the HPA puts 2 back.",
			Offline: true,
			HPAs:    objects{scaledObject("minReplicaCount: 2, idleReplicaCount: 1")},
			Answers: answers{triggerMetric: {Value: "0"}},
			Then:    steps(kedaReports(kedaReady, kedaInactive), rival(kedaScalesTo("1"))),
			Expect:  critical(reason.ReplicasOverwritten),
			Names:   []string{"idleReplicaCount"},
			Never:   []string{"Stop keda"},
			Repair:  Repair{By: steps(patch(theScaledObject, "spec: {idleReplicaCount: null}"), rivalStops)},
		},
		{
			Name:  "keda-max-zero",
			About: "Both counts were set to 0 to stop the workload. KEDA refuses that, and the old HPA goes on.",
			HPAs:  objects{scaledObject("")},
			Then: steps(
				until((*Instance).Working),
				checkFails(stopped), patch(theScaledObject, "spec: {minReplicaCount: 0, maxReplicaCount: 0}"),
			),
			Expect: warning(reason.ScalerFailing),
			Names:  []string{"maxReplicaCount", "paused-replicas"},
			Never:  []string{"credentials"},
			Repair: Repair{By: editScaler("spec: {minReplicaCount: 1, maxReplicaCount: 10}")},
		},
	}
}
