package diagnose

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

func containerTarget(name string) string {
	return `{type: ContainerResource, containerResource: {name: cpu, container: ` + name + `, target: {type: ` +
		`Utilization, averageUtilization: 50}}}`
}

func TestRequests(t *testing.T) {
	const app = `{name: app, resources: {requests: {cpu: 100m}}}`
	pods := func(spec string) func(service) { return func(s service) { s.PodSpec(spec) } }
	table(t, []row{
		{"every offender is named", pods(`containers: [{name: b}, {name: a}, ` + app + `]`),
			"MissingRequests/critical a", []string{"Container a", "Container b", "!Container app"}},
		{"a native sidecar", pods(`{containers: [` + app + `], initContainers: [{name: logs, restartPolicy: Always}]}`),
			"MissingRequests/critical logs", []string{"initContainers"}},
		{"a plain init container", pods(`{containers: [` + app + `], initContainers: [{name: migrate}]}`), "", nil},
		{"one zero passes", pods(`containers: [` + app + `, {name: idle, resources: {requests: {cpu: "0"}}}]`), "",
			nil},
		{"all zero does not", pods(`containers: [{name: app, resources: {requests: {cpu: "0"}}}]`),
			"MissingRequests/critical app", []string{"requests 0 cpu"}},
		{"a pod-level request", pods(`{containers: [{name: app}], resources: {requests: {cpu: 100m}}}`), "", nil},
		{"a pod-level request for memory excuses one container",
			pods(`{containers: [` + app + `, {name: b}], resources: {requests: {memory: 1Gi}}}`), "", nil},
		{"but not all", pods(`{containers: [{name: app}], resources: {requests: {memory: 1Gi}}}`),
			"MissingRequests/critical app", nil},
		{"a pod-level request before 1.34", func(s service) {
			s.Minor = 33
			s.PodSpec(`{containers: [{name: app}], resources: {requests: {cpu: 100m}}}`)
		}, "MissingRequests/critical app", nil},
		{"an injected sidecar", func(s service) {
			s.Pods[0].Spec.Containers = append(s.Pods[0].Spec.Containers, corev1.Container{Name: "istio-proxy"})
		}, "MissingRequests/critical istio-proxy", []string{"1 pod of", "sidecar.istio.io/proxyCPU", "!kubectl patch"}},
		{"a finished pod of a Job", func(s service) {
			pod := s.AddPod(fixture.Succeeded)
			pod.Spec.Containers[0].Resources.Requests = nil
			fixture.Decode(&pod.OwnerReferences, `[{apiVersion: batch/v1, kind: Job, name: migrate}]`)
		}, "MissingRequests/critical app", []string{"Job migrate", "kubectl delete pod/"}},
		{"the suggestion follows the samples, and Helm is named", func(s service) {
			s.PodSpec(`containers: [{name: app}]`)
			s.Uses(230)
			s.Deployment.Annotations = map[string]string{"meta.helm.sh/release-name": "shop"}
		}, "MissingRequests/critical app", []string{"500m is a starting point", "Helm manages Deployment web (release shop)"}},
		{"a warning beside a metric that works", func(s service) {
			s.PodSpec(`containers: [{name: app}]`)
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("", "5")
		}, "MissingRequests/warning app", nil},
		{"from the controller's words when pods cannot be read", func(s service) {
			s.Unread = snapshot.Pods
			s.Fails(cpuFailure, "failed to get cpu utilization: missing request for cpu in container proxy of Pod "+
				"web-1")
		}, "MissingRequests/critical proxy", nil},
		{"only the named container needs one", func(s service) {
			s.PodSpec(`containers: [` + app + `, {name: proxy}]`)
			s.Metrics(containerTarget("app"))
			s.Syncs("50")
		}, "", nil},
		{"a misspelt container", func(s service) {
			s.Metrics(containerTarget("ap"))
			s.Fails("FailedGetContainerResourceMetric",
				"failed to get cpu utilization: did not receive metrics for targeted pods")
		}, "ContainerNotFound/critical ap", []string{`"value":"app"`}},
		{"1.34: one pod without the container is passed over", func(s service) {
			s.Pods[0].Spec.Containers[0].Name = "old"
			s.Metrics(containerTarget("app"))
			s.Syncs("50")
		}, "", nil},
		{"1.35: it stops the metric", func(s service) {
			s.Minor, s.Pods[0].Spec.Containers[0].Name = 35, "old"
			s.Metrics(containerTarget("app"))
			s.Fails("FailedGetContainerResourceMetric",
				"failed to get cpu utilization: container app not found in Pod "+s.Pods[0].Name)
		}, "ContainerNotFound/critical app", []string{"rollout"}},
	})
}

func TestPipeline(t *testing.T) {
	queue := func(words string) func(service) {
		return func(s service) { s.Metrics(fixture.QueueTarget); s.Fails(externalFailure, queueFails+words) }
	}
	const denied = `unable to fetch metrics from external metrics API: queue.external.metrics.k8s.io is forbidden: ` +
		`User "`
	const deniedTail = `" cannot list resource "queue" in API group "external.metrics.k8s.io"`
	table(t, []row{
		{"not registered", func(s service) { delete(s.APIs, "metrics.k8s.io"); s.Fails(cpuFailure, noSamples) },
			"MetricsAPINotRegistered/critical metrics.k8s.io", []string{"metrics-server"}},
		{"1.37: metrics.k8s.io/v1 alone is of no use to the controller", func(s service) {
			delete(s.APIs, "metrics.k8s.io")
			s.Fails(cpuFailure, noSamples)
			s.Add(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics.k8s.io}, spec: {group: metrics.k8s.io},
				status: {conditions: [{type: Available, status: "True"}]}}`)
		}, "MetricsAPINotRegistered/critical metrics.k8s.io", []string{"v1beta1"}},
		{"an API that it does not use", func(s service) { s.APIs["external.metrics.k8s.io"] = "False" }, "", nil},
		{"unavailable", func(s service) { s.APIs["metrics.k8s.io"] = "False"; s.Fails(cpuFailure, noSamples) },
			"MetricsAPIUnavailable/critical v1beta1.metrics.k8s.io",
			[]string{"monitoring/adapter", "MissingEndpoints"}},
		{"one API's outage excuses nothing of another's", func(s service) {
			s.APIs["external.metrics.k8s.io"] = "False"
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Fails(cpuFailure, noSamples)
		}, "MetricsAPIUnavailable/critical v1beta1.external.metrics.k8s.io; " +
			"PodMetricsMissing/critical monitoring/adapter", nil},
		{"forbidden", queue(denied + "system:serviceaccount:kube-system:horizontal-pod-autoscaler" + deniedTail),
			"MetricsAPIForbidden/critical system:serviceaccount:kube-system:horizontal-pod-autoscaler",
			[]string{"kubectl create clusterrolebinding"}},
		{"no command hands rights to a stranger", queue(denied + "system:anonymous" + deniedTail),
			"MetricsAPIForbidden/critical system:anonymous", []string{"!kubectl create"}},
		{"the adapter's own RBAC is its error", queue(`unable to fetch metrics from external metrics API: ` +
			`User "adapter" cannot list resource "pods" in API group ""`),
			"MetricQueryFailed/critical queue", nil},
		{"a bare 404 from an adapter that is up", queue("unable to fetch metrics from external metrics API: " +
			"the server could not find the requested resource"),
			"MetricNotFound/critical queue", []string{"monitoring/adapter"}},
		{"an empty answer", queue("no metrics returned from external metrics API"), "MetricNotFound/critical queue",
			nil},
		{"words that no check knows", queue("the moon is full"), "Unrecognized/critical queue",
			[]string{"the moon is full"}},
		{"a resource that the API does not carry", func(s service) {
			s.Metrics(`{type: Resource, resource: {name: nvidia.com/gpu, target: {type: Utilization, ` +
				`averageUtilization: 50}}}`)
			s.Fails(cpuFailure, "failed to get nvidia.com/gpu utilization: did not receive metrics for targeted pods")
		}, "MetricNotFound/critical nvidia.com/gpu", nil},
		{"the second metric's failure is in its event", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("50", "")
			s.Warns("HorizontalPodAutoscaler", "web", externalFailure,
				queueFails+"no metrics returned from external metrics API")
		}, "MetricNotFound/warning queue", nil},
		{"an event alone proves nothing", func(s service) {
			s.Warns("HorizontalPodAutoscaler", "web", cpuFailure, noSamples)
		}, "", nil},
		{"a failure with no words is not dropped", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("50", "")
		},
			"Unrecognized/warning queue", nil},
		{"before 1.29 the old values stay", func(s service) {
			s.Minor = 28
			s.Condition(active, false, cpuFailure, noSamples)
		}, "PodMetricsMissing/critical monitoring/adapter", nil},
		{"crashing pods are not the metrics API's fault", func(s service) {
			s.SetState(s.Pods[0], fixture.Crashing)
			s.SetState(s.Pods[1], fixture.Crashing)
			s.Fails(cpuFailure, noSamples)
		}, "NoReadyPods/critical web", []string{"2 in CrashLoopBackOff (container app)"}},
		{"nor do they excuse an external metric", func(s service) {
			s.SetState(s.Pods[0], fixture.Crashing)
			s.SetState(s.Pods[1], fixture.Crashing)
			s.Metrics(`{type: External, external: {metric: {name: queue}, target: {type: Value, value: "5"}}}`)
			s.Fails(externalFailure, queueFails+"no metrics returned from external metrics API")
		}, "NoReadyPods/critical web; MetricNotFound/critical queue", nil},
		{"no samples and a wrong container are two faults", func(s service) {
			s.Metrics(containerTarget("ap"))
			s.Fails("FailedGetContainerResourceMetric", noSamples)
		}, "ContainerNotFound/critical ap; PodMetricsMissing/critical monitoring/adapter", nil},
		{"old samples", func(s service) { s.Uses(50); s.SampleAge = 11 * time.Minute },
			"MetricStale/warning monitoring/adapter", nil},
		{"samples that are merely late", func(s service) { s.Uses(50); s.SampleAge = 9 * time.Minute }, "", nil},
		{"infinity shared among the replicas", func(s service) {
			s.HPA.Spec.MaxReplicas = 2
			s.Metrics(fixture.QueueTarget)
			s.Syncs("4611686018427387904m")
			s.Condition(limited, true, "TooManyReplicas", "")
		}, "MetricValueInvalid/warning queue", nil},
	})
}
