package scenario

import (
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

const controllerIdentity = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"

// founding replays five incidents from public bug reports. The KEDA report held two faults.
func founding() []Scenario {
	integration := custom("Integration",
		"apiVersion: camel.apache.org/v1", "spec: {replicas: null}", "status: {replicas: 1}")
	return []Scenario{
		{
			Name:     "camel-k",
			Founding: true,
			About:    "An Integration runs without spec.replicas, so every read of its scale subresource fails.",
			Targets:  withPods(integration, replicas(1)),
			First:    operate(integration),
			Usage:    testbed.Usage{Load: 150},
			HPAs:     objects{hpa(targeting(integration) + ", minReplicas: 3, maxReplicas: 3")},
			Expect:   critical(reason.ScaleReplicasUnset),
			Names:    []string{".spec.replicas", "kubectl scale"},
			Gauges:   gauges{"scale_subresource_error": is(1), "metric_unknown": is(1), "replica_drift": absent},
			Repair:   Repair{Printed: true, Settles: 3},
		},
		{
			Name:     "minikube",
			Founding: true,
			World:    Silent,
			About:    "metrics-server passes its health checks and has scraped no pod at all.",
			Targets:  objects{deployment("web", replicas(1))},
			Expect:   critical(reason.PodMetricsMissing),
			Gauges:   gauges{"scale_subresource_error": is(0), "metric_unknown": is(1), "replica_drift": absent},
		},
		{
			Name:     "karmada",
			Founding: true,
			About:    "Karmada holds one replica in its copy of the Deployment, and writes that over each scale-up.",
			Targets:  objects{deployment("web", replicas(1))},
			Usage:    testbed.Usage{Load: 200},
			Then:     rival(patchAs("karmada-controller-manager", theDeployment, "spec: {replicas: 1}")),
			Expect:   critical(reason.ReplicasOverwritten),
			Names:    []string{"karmada-controller-manager"},
			Repair:   Repair{By: rivalStops, Settles: 4},
		},
		{
			Name:     "keda-never-reconciled",
			Founding: true,
			World:    ControllerDown,
			About:    "KEDA has made its HPA and serves the metric, and the HPA's status stays empty.",
			Targets:  objects{deployment("web", replicas(1))},
			HPAs:     objects{scaledObject("")},
			Expect:   critical(reason.NeverReconciled),
			Repair:   Repair{Settles: 2},
		},
		{
			Name:     "keda-forbidden",
			Founding: true,
			World:    Forbidden,
			About:    "RBAC keeps the HPA controller from listing external metrics.",
			HPAs:     objects{hpa(onQueue)},
			Expect:   critical(reason.MetricsAPIForbidden),
			Names:    []string{controllerIdentity, "external.metrics.k8s.io"},
			Repair:   Repair{Printed: true},
		},
		{
			Name:     "k3s",
			Founding: true,
			Offline:  true,
			About:    "A chart's autoscaling switch is on, and its resources value is still empty.",
			Targets:  objects{deployment("web", replicas(1), pod(`containers: [{name: owncloud, resources: {}}]`))},
			Expect:   critical(reason.MissingRequests),
			Names:    []string{"owncloud", "cpu"},
			Gauges:   gauges{"missing_requests": is(1), "metric_unknown": is(1)},
			Repair:   Repair{Printed: true},
		},
	}
}
