package scenario

import (
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// requests holds faults in the containers that utilization is worked out from.
func requests() []Scenario {
	missing, printed := critical(reason.MissingRequests), Repair{Printed: true}
	return []Scenario{
		{
			Name:   "injected-sidecar",
			About:  "A webhook adds a proxy with no CPU request to pods whose template is sound.",
			First:  injectProxy(resources("memory: 64Mi")),
			Expect: missing,
			Names:  []string{"mesh-proxy"},
			Gauges: gauges{"missing_requests": is(2)},
			Repair: Repair{By: steps(injectProxy(resources("cpu: 100m, memory: 64Mi")), restartPods)},
		},
		{
			Name:    "native-sidecar",
			About:   "A sidecar declared among the init containers has no request.",
			Offline: true,
			Since:   29,
			Targets: objects{deployment("web",
				pod(`initContainers: [{name: log-shipper, restartPolicy: Always, resources: {}}]`))},
			Expect: missing,
			Names:  []string{"log-shipper"},
			Repair: printed,
		},
		{
			Name:    "finished-job-pod",
			About:   "A migration Job ended long ago, and its pod has the Deployment's labels and no request.",
			Targets: objects{deployment("web"), finishedJob(noRequests)},
			Expect:  missing,
			Allow:   []reason.Reason{reason.SelectorOverlap},
			Names:   []string{"migrate"},
			Repair:  printed,
		},
		{
			Name:    "zero-request",
			About:   "The CPU request is 0, and the controller complains of metrics.",
			Offline: true,
			Targets: objects{deployment("web", pod(`containers: [{name: app, resources: {requests: {cpu: "0"}}}]`))},
			Usage:   testbed.Usage{CPU: 5}, // during the repair, one new pod's request stands for all the pods' use
			Expect:  missing,
			Repair:  printed,
		},
		{
			Name:    "two-bare-containers",
			About:   "Two of three containers lack a request, and the controller names only one.",
			Offline: true,
			Targets: objects{statefulSet("web",
				pod(`containers: [{name: app}, {name: exporter, resources: {}}, {name: backup, resources: {}}]`))},
			HPAs:   objects{hpa(ofStatefulSet)},
			Expect: missing,
			Names:  []string{"exporter", "backup"},
			Gauges: gauges{"missing_requests": is(4)},
			Repair: printed,
		},
		{
			Name:    "memory-request-missing",
			About:   "The CPU metric works, and the memory metric has no request to divide by.",
			Offline: true,
			Targets: objects{deployment("web", pod(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`))},
			HPAs:    objects{hpa(on(cpuMetric, memoryMetric))},
			Expect:  warning(reason.MissingRequests),
			Names:   []string{"memory"},
			Gauges:  gauges{"metric_unknown": is(1)},
			Repair:  printed,
		},
		{
			Name:    "request-under-low-limit",
			About:   "The memory request is missing from a container whose CPU limit a fix must leave alone.",
			Offline: true,
			Targets: objects{deployment("web", pod(`containers: [{name: app, resources: {limits: {cpu: 60m}}}]`))},
			HPAs:    objects{hpa(on(memoryMetric))},
			Expect:  missing,
			Names:   []string{"memory"},
			Repair:  printed,
		},
		{
			Name:    "bare-replicaset",
			About:   "A ReplicaSet lacks requests, and keeps its old pods when its template changes.",
			Offline: true,
			Targets: objects{workload("ReplicaSet", "web", noRequests)},
			HPAs:    objects{hpa("scaleTargetRef: {kind: ReplicaSet}")},
			Expect:  missing,
			Repair:  Repair{By: replace(workload("ReplicaSet", "web"))},
		},
		{
			Name:    "request-added",
			About:   "Someone adds the missing request by hand, and the controller's old events stay behind.",
			Offline: true,
			Targets: objects{deployment("web", noRequests)},
			Expect:  missing,
			Repair:  Repair{Unaided: true, By: applyAs("kubectl", deployment("web"))},
		},
		{
			Name:    "helm-owned",
			About:   "The Deployment without requests belongs to a Helm release, where the lasting fix goes.",
			Offline: true,
			Targets: objects{deployment("web", noRequests, patched(`metadata: {
				labels: {app.kubernetes.io/managed-by: Helm},
				annotations: {meta.helm.sh/release-name: storefront, meta.helm.sh/release-namespace: helm-owned}}`))},
			Expect: missing,
			Names:  []string{"Helm", "storefront"},
			Repair: printed,
		},
		{
			Name:    "flux-owned",
			About:   "The Deployment without requests belongs to a Flux Kustomization.",
			Offline: true,
			Targets: objects{deployment("web", noRequests, patched(`metadata: {labels: {
				kustomize.toolkit.fluxcd.io/name: shop-apps,
				kustomize.toolkit.fluxcd.io/namespace: flux-system}}`))},
			Expect: missing,
			Names:  []string{"Flux", "shop-apps"},
			Repair: Repair{By: addRequests},
		},
		{
			Name:    "misspelt-container",
			About:   "A ContainerResource metric drops a letter from the container's name.",
			Offline: true,
			Since:   27,
			Targets: objects{deployment("web", pod(`containers: [{name: storefront}]`))},
			HPAs:    objects{hpa(onContainer("storfront"))},
			Expect:  critical(reason.ContainerNotFound),
			Names:   []string{"storefront"},
			Repair:  printed,
		},
	}
}
