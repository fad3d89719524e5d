package manifest_test

import (
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/snapshot"
)

func limitRange(item string) string {
	return "{apiVersion: v1, kind: LimitRange, metadata: {name: defaults}, spec: {limits: [" + item + "]}}"
}

func TestAdmissionDefaults(t *testing.T) {
	const unset = snapshot.Unset
	for _, c := range []struct {
		resources, item string
		request, limit  float64
	}{
		{"{}", "", unset, unset},
		{"{limits: {cpu: 300m}}", "", 300, 300},
		{"{requests: {cpu: 0}, limits: {cpu: 300m}}", "", 0, 300},
		{"{}", "{type: Container, defaultRequest: {cpu: 50m}}", 50, unset},
		{"{}", "{type: Container, default: {cpu: 200m}}", 200, 200},
		{"{}", "{type: Container, max: {cpu: 1}, min: {cpu: 10m}}", 1000, 1000},
		{"{}", "{type: Container, min: {cpu: 10m}}", 10, unset},
		{"{}", "{type: Pod, max: {cpu: 1}}", unset, unset},
		{"{limits: {cpu: 300m}}", "{type: Container, defaultRequest: {cpu: 50m}}", 300, 300},
	} {
		pods := evidenceOf(t, read(join(edit(bareDeployment, "{}", c.resources), hpa, limitRange(c.item)))).Pods
		got := pods[0].Containers[0]
		predicted := len(pods) == 1 && pods[0].Predicted && pods[0].Own
		if !predicted || got.Requests.CPU != c.request || got.Limits.CPU != c.limit {
			t.Errorf("%s under %s: %+v, want request %v and limit %v", c.resources, c.item, got, c.request, c.limit)
		}
	}
	elsewhere := edit(limitRange("{type: Container, default: {cpu: 1}}"), "defaults", "defaults, namespace: other")
	wantVerdicts(t, read(join(bareDeployment, hpa, elsewhere)), "web: MissingRequests@12")
}

func TestPodLevelLimitsBecomeRequests(t *testing.T) {
	const level = "      resources: {limits: {cpu: 1}}\n"
	const helpers = `      initContainers:
      - {name: proxy, restartPolicy: Always, resources: {limits: {cpu: 50m}}}
      - {name: setup, resources: {requests: {cpu: 400m}}}
`
	for text, want := range map[string]float64{
		bareDeployment + level: 1000, deployment + level: 100, deployment + level + helpers: 450,
	} {
		if got := evidenceOf(t, read(join(text, hpa))).Pods[0].Level.Requests.CPU; got != want {
			t.Errorf("%s requests %v, want %v", text, got, want)
		}
	}
}

func TestWhichWorkloadsHavePods(t *testing.T) {
	const spec = "spec: {containers: [{name: task}]}"
	const template = "template: {metadata: {labels: {app: web}}, " + spec + "}"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, " + spec + "}"
	const cronJob = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {jobTemplate: {spec: {" +
		template + "}}}}"
	job := "{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {" + template + "}}"
	for other, want := range map[string]int{
		job: 2, pod: 2,
		edit(job, "name: web", "generateName: migrate-"): 2,
		cronJob: 2,
		edit(deployment, "Deployment", "DaemonSet"):                                    2,
		edit(deployment, "Deployment", "StatefulSet", "spec:", "spec:\n  replicas: 0"): 1,
		edit(job, "spec: {", "spec: {suspend: true, "):                                 1,
		edit(job, "name: web", "name: web, uid: dumped"):                               1,
		edit(pod, "name: web", "name: web, annotations: {helm.sh/hook: test}"):         1,
	} {
		if got := len(evidenceOf(t, read(join(deployment, hpa, other))).Pods); got != want {
			t.Errorf("%d pods with %s, want %d", got, other, want)
		}
	}
}

func TestOnlyAManifestPinsReplicas(t *testing.T) {
	pinned := edit(deployment, "spec:", "spec:\n  replicas: 3")
	wantVerdicts(t, read(join(pinned, hpa)), "web: ReplicasPinned@6")
	wantVerdicts(t, read(join(pinned+"status: {replicas: 0}", hpa)), "web: ReplicasPinned@6")
	wantVerdicts(t, read(join(edit(pinned, "replicas: 3", "replicas: null"), hpa)), "web:")
	wantVerdicts(t, read(join(pinned+"status: {replicas: 3}", hpa)), "web:")
	for _, mark := range []string{"uid: a", `resourceVersion: "7"`, "creationTimestamp: 2026-01-31T12:00:00Z"} {
		wantVerdicts(t, read(join(edit(pinned, "name: web", "name: web\n  "+mark), hpa)), "web:")
	}
}

func TestTheDefaultNamespace(t *testing.T) {
	text := join(edit(deployment, "name: web", "name: web\n  namespace: shop"), hpa)
	in := manifest.Read(t.Context(), []string{"-"}, manifest.Options{Namespace: "shop", Stdin: strings.NewReader(text)})
	wantVerdicts(t, in, "web:")
	wantVerdicts(t, read(edit(text, "shop", "default")), "web:")
}

func TestCustomTargets(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: pools.example.com}, spec: {group: example.com, names: {kind: Pool, plural: pools},
  versions: [{name: v1, subresources: {scale: {specReplicasPath: .spec.size, labelSelectorPath: .status.selector}}}]}}`
	const pool = "{apiVersion: example.com/v1, kind: Pool, metadata: {name: web}, spec: {size: 2}}"
	onPool := edit(hpa, "apps/v1, kind: Deployment", "example.com/v1, kind: Pool")
	const schema = "schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {default: 1}}}}}},"
	defaulted := edit(crd, "name: v1,", "name: v1, "+schema)
	noSelector := edit(crd, ", labelSelectorPath: .status.selector", "")
	dumpedPool := edit(pool, "name: web", "name: web, uid: u")
	onRollout := edit(hpa, "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout")
	rollout := edit(bareDeployment, "apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")
	for name, c := range map[string][2]string{
		"sound":                    {join(onPool, pool, crd), "web:"},
		"no CRD":                   {join(onPool, pool), "web:"},
		"no object":                {join(onPool, crd), "web: TargetNotInInput@6"},
		"no scale":                 {join(onPool, pool, edit(crd, "scale:", "status:")), "web: TargetNotScalable@6"},
		"no selector":              {join(onPool, pool, noSelector), "web: ScaleSelectorInvalid@6"},
		"no selector in a dump":    {join(onPool, dumpedPool, crd), "web: ScaleSelectorInvalid@6"},
		"no replicas":              {join(onPool, edit(pool, "size: 2", ""), crd), "web: ScaleReplicasUnset@6"},
		"default replicas":         {join(onPool, edit(pool, "size: 2", ""), defaulted), "web:"},
		"pinned beside a default":  {join(onPool, pool, defaulted), "web: ReplicasPinned@15"},
		"a namesake that scales":   {join(hpa, pool, crd), "web: TargetNotFound@6"},
		"a namesake that does not": {join(hpa, pool, edit(crd, "scale:", "status:")), "web: TargetNotInInput@6"},
		"a Rollout":                {join(rollout, onRollout), "web: MissingRequests@12"},
		"moved to a Rollout":       {join(hpa, rollout), "web: TargetNotFound@6"},
	} {
		t.Run(name, func(t *testing.T) { wantVerdicts(t, read(c[0]), c[1]) })
	}
}

const (
	dumpedPod = `{apiVersion: v1, kind: Pod, metadata: {name: web-5d8-x, labels: {app: web, pod-template-hash: 5d8},
  deletionGracePeriodSeconds: 1, newField: 1,
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8, controller: true}]},
  spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}, {name: proxy}]},
  status: {phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-31T12:00:00Z"}]}}`
	workingStatus = `status:
  fromANewerServer: true
  currentReplicas: 2
  desiredReplicas: 2
  conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "True"}]
  currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 50}}}]`
)

func TestADumpsOwnPodsEventsAndSamplesAreUsed(t *testing.T) {
	const event = `{apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: e}, type: Warning, note: failed,
  regarding: {kind: HorizontalPodAutoscaler, name: web}, deprecatedLastTimestamp: "2026-01-31T12:05:00Z"}`
	const sample = `{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {name: web-5d8-x},
  timestamp: "2026-01-31T12:04:00Z", window: 15s, containers: [{name: app, usage: {cpu: 5m}}]}`
	in := read(join(deployment, hpa, dumpedPod, event, sample))
	e := evidenceOf(t, in)
	hasPod := len(e.Pods) == 1 && !e.Pods[0].Predicted
	hasEvent := len(e.HPAEvents) == 1 && e.HPAEvents[0].Message == "failed"
	if !hasPod || !hasEvent || e.Samples.Of("web-5d8-x") == nil {
		t.Errorf("pods %v, events %v, samples %v", e.Pods, e.HPAEvents, e.Samples)
	}
	if want := time.Date(2026, 1, 31, 12, 5, 0, 0, time.UTC); !in.Newest.Equal(want) {
		t.Errorf("the newest moment is %s, want %s", in.Newest, want)
	}
	wantVerdicts(t, in, "web: MissingRequests@1")
	wantRemarks(t, in.Notes)
}

func TestWhatADumpLacksIsUnknown(t *testing.T) {
	dumped := func(text string) string {
		return edit(text, "name: web", "name: web\n  uid: u\n  creationTimestamp: 2026-01-31T11:00:00Z")
	}
	const outage = `status: {currentReplicas: 2, conditions: [{type: AbleToScale, status: "True"},
  {type: ScalingActive, status: "False", reason: FailedGetResourceMetric, message: "failed to get cpu utilization:
  the server is currently unable to handle the request (get pods.metrics.k8s.io)"}]}`
	for name, c := range map[string][2]string{
		"its target":   {dumped(hpa) + workingStatus, "web: TargetNotInInput@8"},
		"a LimitRange": {join(dumped(hpa)+workingStatus, dumped(bareDeployment)), "web:"},
		"a LimitRange, in an outage": {
			join(dumped(hpa)+outage, dumped(bareDeployment)), "web: MetricsAPIUnavailable@12",
		},
		"its status": {join(dumped(hpa), dumped(deployment)), "web:"},
		"nothing": {
			join(dumped(hpa)+"status: {desiredReplicas: 0}", dumped(deployment)), "web: NeverReconciled@1",
		},
	} {
		t.Run(name, func(t *testing.T) { wantVerdicts(t, read(c[0]), c[1]) })
	}
}

func TestKindsThatNeedNoCRD(t *testing.T) {
	const rollout = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web},
  spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: onsuccess}}}`
	onRollout := edit(hpa, "apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout")
	onConfig := edit(hpa, "apps/v1, kind: Deployment", "apps.openshift.io/v1, kind: DeploymentConfig")
	config := edit(bareDeployment, "apps/v1", "apps.openshift.io/v1", "Deployment", "DeploymentConfig")
	const selector = "{matchLabels: {app: web}}"
	for name, c := range map[string][2]string{
		"a workloadRef":              {join(bareDeployment, rollout, onRollout), "web: MissingRequests@12"},
		"a sound workloadRef":        {join(deployment, rollout, onRollout), "web:"},
		"a workloadRef that is away": {join(rollout, onRollout), "web:"},
		"a workloadRef left running": {
			join(onRollout, deployment, edit(rollout, "onsuccess", "never")), "web: SelectorOverlap@1",
		},
		"a DeploymentConfig":   {join(edit(config, selector, "{app: web}"), onConfig), "web: MissingRequests@12"},
		"one with no selector": {join(edit(config, selector, "null"), onConfig), "web: MissingRequests@12"},
		"a ScaledObject":       {join(bareDeployment, scaledObject), "keda-hpa-web: MissingRequests@12"},
	} {
		t.Run(name, func(t *testing.T) { wantVerdicts(t, read(c[0]), c[1]) })
	}
}

func TestAScaledObjectHasItsLines(t *testing.T) {
	limited := edit(deployment, "{cpu: 100m}", "{cpu: 100m}, limits: {cpu: 100m}")
	wantVerdicts(t, read(join(edit(scaledObject, `"60"`, `"150"`), limited)), "keda-hpa-web: ThresholdUnreachable@8")
	wantVerdicts(t, read(join(scaledObject, hpa, deployment)), "keda-hpa-web: DuplicateHPA@5", "web: DuplicateHPA@16")
}

func TestATargetThatCannotExistIsNotFound(t *testing.T) {
	for _, name := range []string{"Web", "ｗｅｂ", "web_1"} {
		wantVerdicts(t, read(edit(hpa, "name: web}", "name: "+name+"}")), "web: TargetNotFound@6")
	}
}

func TestAQuotaBelowTheMinimumRefusesPodsFromTheStart(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: LIMIT}}}"
	for limit, want := range map[string]string{"150m": "QuotaExceeded", "200m": "QuotaBelowMax"} {
		got := firstProblem(read(join(healthy, edit(quota, "LIMIT", limit))))
		if string(got.Reason) != want || got.Culprit != "team" {
			t.Errorf("with %s, want %s: %+v", limit, want, got)
		}
	}
}
