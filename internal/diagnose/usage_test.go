package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// sampled is a service with samples of any containers, and a record of its usage.
type sampled struct {
	*fixture.Service
	samples []snapshot.PodSample
	record  trend.Usage
	dump    bool
}

// cpuOf gives the millicores of each container of a pod.
type cpuOf = map[string]float64

const (
	limitedApp = `{name: app, resources: {requests: {cpu: 100m, memory: 100Mi}, limits: {cpu: 200m}}}`
	tightApp   = `{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 100m}}}`
	largeAgent = `{name: agent, resources: {requests: {cpu: 400m}}}`
	smallAgent = `{name: agent, resources: {requests: {cpu: 10m}, limits: {cpu: 20m}}}`

	appCPUTarget = `{type: ContainerResource, containerResource: {name: cpu, container: app,
		target: {type: Utilization, averageUtilization: 50}}}`
	memoryUtilization = `{type: Resource, resource: {name: memory,
		target: {type: Utilization, averageUtilization: 80}}}`
)

// runs replaces the pods with old ones that use this much. A container at its limit has been so for five samples.
func (s *sampled) runs(containers string, pods ...cpuOf) {
	s.PodSpec("containers: [" + containers + "]")
	s.Pods, s.Deployment.Spec.Replicas, s.Now = nil, new(int32(len(pods))), fixture.Epoch.Add(-time.Hour)
	for _, used := range pods {
		pod := s.AddPod(fixture.Ready)
		sample := snapshot.PodSample{Pod: pod.Name, Taken: snapshot.StampAt(fixture.Epoch)}
		for name, millicores := range used {
			usage := snapshot.Amounts{CPU: millicores, Memory: snapshot.Unset}
			sample.Containers = append(sample.Containers, snapshot.ContainerSample{Name: name, Usage: usage})
		}
		s.samples = append(s.samples, sample)
		for _, c := range pod.Spec.Containers {
			if limit := float64(c.Resources.Limits.Cpu().MilliValue()); limit > 0 && used[c.Name] == limit {
				s.record.Saturated = append(s.record.Saturated, trend.Saturation{
					Pod: pod.Name, Container: c.Name, Used: limit, Limit: limit, Samples: 5, Confirmed: fixture.Epoch,
				})
			}
		}
	}
	s.Now = fixture.Epoch
}

// apps is pods whose only container is app.
func apps(millicores ...float64) (pods []cpuOf) {
	for _, used := range millicores {
		pods = append(pods, cpuOf{"app": used})
	}
	return pods
}

// canary moves pods to a second ReplicaSet.
func (s *sampled) canary(pods ...*corev1.Pod) {
	for _, pod := range pods {
		pod.Labels["pod-template-hash"], pod.OwnerReferences[0].Name = "7c9b", "web-7c9b"
	}
}

func (s *sampled) baseline(metric int, value float64, replicas int32) trend.Baseline {
	return trend.Baseline{Metric: &snapshot.TrimHPA(s.HPA).Metrics[metric], Value: value, Replicas: replicas}
}

func (s *sampled) isCapped() {
	s.HPA.Spec.MaxReplicas = *s.Deployment.Spec.Replicas
	s.Condition(autoscalingv2.ScalingLimited, true, "TooManyReplicas", "")
}

// hasTrigger puts the HPA under a ScaledObject with a cpu trigger and one of the given type.
func (s *sampled) hasTrigger(triggerType string) {
	const owner = `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: w, controller: true}`
	fixture.Decode(&s.HPA.OwnerReferences, "["+owner+"]")
	s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: w},
		status: {hpaName: web, conditions: [{type: Ready, status: "True"}]},
		spec: {scaleTargetRef: {name: web}, maxReplicaCount: 10, advanced: {horizontalPodAutoscalerConfig: {name: web}},
			triggers: [{type: cpu, metricType: Utilization, metadata: {value: "50"}}, {type: ` + triggerType + `}]}}`)
	s.Metrics(fixture.CPUTarget, `{type: External, external: {metric: {name: s1-`+triggerType+`},
		target: {type: AverageValue, averageValue: "1"}}}`)
}

type usageRow struct {
	name  string
	given func(s *sampled)
	// want is such as "LoadUneven/warning web", with "; " between findings.
	want string
	says []string
}

func usageTable(t *testing.T, rows []usageRow) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			s := &sampled{Service: fixture.New(fixture.Namespace, "web")}
			r.given(s)
			e := s.Cluster().Evidence(s.Key())
			e.Now, e.Samples = s.Now, &snapshot.Samples{At: s.Now, Pods: s.samples}
			e.Past.StatusChanged = s.Now
			if s.dump {
				e.Offline, e.Pods, e.Samples = true, nil, nil
			}
			d := Diagnose(e, having(trend.Trends{Usage: s.record}), nil)
			var got []string
			text := strings.Join(d.Panics, "\n")
			for _, f := range d.Candidates {
				got = append(got, string(f.Reason)+"/"+string(f.Severity)+" "+f.Culprit)
				text += f.Message + " " + f.Fix + "\n"
				if f.Command != "" && f.Reason != "MaxedOut" {
					t.Errorf("%s prints a command: %s", f.Reason, f.Command)
				}
			}
			t.Log(text)
			if strings.Join(got, "; ") != r.want {
				t.Errorf("found %q, want %q", got, r.want)
			}
			for _, words := range r.says {
				if !strings.Contains(text, words) {
					t.Errorf("does not say %q", words)
				}
			}
		})
	}
}

func TestLoadUneven(t *testing.T) {
	const found = "LoadUneven/warning web"
	usageTable(t, []usageRow{
		{"one hot pod", func(s *sampled) {
			s.runs(limitedApp, apps(200, 2, 2, 4)...)
			s.Syncs("52")
		}, found, []string{"00003 (200m of a 200m limit", "4m or less in 3 other pods", "52% of the 100m"}},
		{"many hot pods", func(s *sampled) {
			s.runs(limitedApp, slices.Repeat(apps(200, 2, 2, 2), 12)...)
			s.HPA.Spec.MaxReplicas = 50
			s.Syncs("51")
		}, found, []string{" more (", "36 other pods"}},
		{"a hot canary", func(s *sampled) {
			s.runs(tightApp, apps(100, 25, 25, 25, 25, 100)...)
			s.canary(s.Pods[0], s.Pods[5])
			s.Syncs("50")
		}, found, []string{"Give ReplicaSet web-7c9b more pods or less of the traffic"}},
		{"under an AverageValue target", func(s *sampled) {
			s.runs(limitedApp, apps(200, 2, 2, 4)...)
			s.Metrics(`{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 50m}}}`)
			s.Syncs("52m")
		}, found, []string{"52m a pod"}},
		{"in the container that the HPA measures", func(s *sampled) {
			idle := cpuOf{"app": 2, "agent": 150}
			s.runs(largeAgent+","+limitedApp, cpuOf{"app": 200, "agent": 150}, idle, idle, idle)
			s.Metrics(appCPUTarget)
			s.Syncs("51")
		}, found, []string{"container app"}},
		{"not where the others are busy too", func(s *sampled) {
			s.runs(tightApp, apps(100, 80, 70, 30)...)
			s.Metrics(`{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}`)
			s.Syncs("70")
		}, "", nil},
		{"not for a small sidecar in an idle pod", func(s *sampled) {
			idle := cpuOf{"app": 2, "agent": 2}
			s.runs(limitedApp+","+smallAgent, cpuOf{"app": 2, "agent": 20}, idle, idle)
			s.Syncs("9")
		}, "", nil},
		{"not for pods that have just been added", func(s *sampled) {
			s.runs(limitedApp, apps(200, 2, 2, 4)...)
			for _, pod := range s.Pods[1:] {
				s.SetState(pod, fixture.Ready)
			}
			s.Syncs("52")
		}, "", nil},
		{"not under an HPA on memory alone", func(s *sampled) {
			s.runs(limitedApp, apps(200, 2)...)
			s.Metrics(memoryUtilization)
			s.Syncs("50")
		}, "", nil},
		{"one idle pod among the hot does not excuse MaxedOut", func(s *sampled) {
			s.runs(limitedApp, apps(200, 200, 200, 0)...)
			s.Syncs("150")
			s.isCapped()
		}, "MaxedOut/critical web", nil},
	})
}

func TestContainerSaturated(t *testing.T) {
	const found = "ContainerSaturated/warning app"
	throttled, calm := cpuOf{"app": 100, "agent": 5}, cpuOf{"app": 70, "agent": 5}
	diluted := func(s *sampled) {
		s.runs(tightApp+","+largeAgent, throttled, throttled)
		s.Syncs("21")
	}
	usageTable(t, []usageRow{
		{"behind a large sidecar", diluted, found, []string{"2 of 2 ready pods", "21% of the 500m", "ContainerResource"}},
		{"before ContainerResource", func(s *sampled) {
			diluted(s)
			s.Minor = 26
		}, found, []string{"need Kubernetes 1.27"}},
		{"under KEDA, beside a schedule", func(s *sampled) {
			diluted(s)
			s.hasTrigger("cron")
			s.Syncs("21", "1")
		}, found, []string{"containerName in the cpu trigger", "ScaledObject w"}},
		{"not under KEDA, beside a queue", func(s *sampled) {
			diluted(s)
			s.hasTrigger("rabbitmq")
			s.Syncs("21", "1")
		}, "", nil},
		{"a proxy behind the application", func(s *sampled) {
			pod := cpuOf{"app": 30, "agent": 20}
			s.runs(limitedApp+","+smallAgent, pod, pod)
			s.Syncs("45")
		}, "ContainerSaturated/warning agent", []string{"20m of a 20m limit"}},
		{"not in half of the pods", func(s *sampled) {
			s.runs(tightApp+","+largeAgent, throttled, calm)
			s.Syncs("18")
		}, "", nil},
		{"not where the sum shows it", func(s *sampled) {
			s.runs(tightApp+","+smallAgent, throttled, throttled)
			s.Syncs("95")
			s.isCapped()
		}, "MaxedOut/critical web", nil},
		{"not where the HPA also scales on the container", func(s *sampled) {
			diluted(s)
			s.Metrics(fixture.CPUTarget, appCPUTarget)
			s.Syncs("21", "100")
			s.isCapped()
		}, "MaxedOut/critical web", nil},
		{"not for workers that a queue scales", func(s *sampled) {
			diluted(s)
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("21", "5")
		}, "", nil},
	})
}

func TestSamplesOvercounted(t *testing.T) {
	const found = "SamplesOvercounted/warning monitoring/adapter"
	plain, doubled := cpuOf{"app": 25}, cpuOf{"app": 25, "": 25}
	reads := func(value string, pods ...cpuOf) func(*sampled) {
		return func(s *sampled) {
			s.runs(limitedApp, pods...)
			s.Syncs(value)
		}
	}
	named, sandbox := cpuOf{"app": 30, "POD": 20}, cpuOf{"app": 1, "POD": 1}
	usageTable(t, []usageRow{
		{"the pod's total again", reads("50", doubled, doubled), found, []string{"no name", "sees 50m", "use 25m"}},
		{"a named container", reads("50", named, named), found, []string{"container “POD”"}},
		{"not the sandbox of an idle pod", reads("2", sandbox, sandbox), "", nil},
		{"not a small share", reads("50", cpuOf{"app": 42, "POD": 8}, cpuOf{"app": 42, "POD": 8}), "", nil},
		{"not one pod in three", reads("33", doubled, plain, plain), "", nil},
		{"not under a ContainerResource metric", func(s *sampled) {
			s.Metrics(appCPUTarget)
			reads("25", doubled, doubled)(s)
		}, "", nil},
		{"not kubectl debug", func(s *sampled) {
			reads("50", cpuOf{"app": 10, "debugger": 40})(s)
			fixture.Decode(&s.Pods[0].Spec.EphemeralContainers, `[{name: debugger}]`)
		}, "", nil},
		{"not an init container in a sample from before the pod was ready", func(s *sampled) {
			reads("50", cpuOf{"migrate": 50})(s)
			s.Now = s.Now.Add(10 * time.Second)
			s.SetState(s.Pods[0], fixture.Ready)
		}, "", nil},
	})
}

func TestMemoryHoldsReplicas(t *testing.T) {
	const info, warning = "MemoryHoldsReplicas/info memory", "MemoryHoldsReplicas/warning memory"
	sixPods := func(s *sampled, cpu, memory string) {
		s.runs(limitedApp, apps(2, 2, 2, 2, 2, 2)...)
		s.samples, s.HPA.Spec.MinReplicas = nil, new(int32(2))
		s.Metrics(fixture.CPUTarget, memoryUtilization)
		s.Syncs(cpu, memory)
	}
	unchanged := func(s *sampled, value float64, replicas int32) {
		s.record.Memory.Effect, s.record.Memory.Baseline = trend.MemoryUnchanged, s.baseline(1, value, replicas)
	}
	usageTable(t, []usageRow{
		{"with no record", func(s *sampled) { sixPods(s, "2", "78") }, info,
			[]string{"keeps 6 replicas", "ask for only 2", "No record"}},
		{"in a dump", func(s *sampled) {
			sixPods(s, "2", "78")
			s.dump = true
		}, info, nil},
		{"held by rounding", func(s *sampled) { sixPods(s, "2", "68") }, info, nil},
		{"level since the peak", func(s *sampled) {
			sixPods(s, "2", "78")
			unchanged(s, 77, 2)
		}, warning, []string{"it was 77% with 2 replicas", "raise the memory request"}},
		{"at a maximum that is near the minimum", func(s *sampled) {
			sixPods(s, "2", "160")
			s.HPA.Spec.MinReplicas = new(int32(4))
			s.isCapped()
			unchanged(s, 160, 4)
		}, warning, []string{"A higher maximum only adds idle pods"}},
		{"not where CPU has grown with the pods", func(s *sampled) {
			sixPods(s, "40", "100")
			s.isCapped()
			unchanged(s, 100, 2)
		}, "MaxedOut/warning web", nil},
		{"not where pods lowered it", func(s *sampled) {
			sixPods(s, "2", "78")
			s.record.Memory.Effect = trend.MemoryLowered
		}, "", nil},
		{"not on the way down", func(s *sampled) { sixPods(s, "2", "50") }, "", nil},
		{"not where CPU needs most of the pods", func(s *sampled) { sixPods(s, "30", "78") }, "", nil},
	})
}

func TestRolloutInflatesCount(t *testing.T) {
	// climbed has four replicas and two surge pods, with CPU at 80% of its target.
	climbed := func(s *sampled, from, firstStep int32) {
		s.runs(limitedApp, apps(40, 40, 40, 40, 40, 40)...)
		s.canary(s.Pods[4:]...)
		s.Deployment.Spec.Replicas = new(int32(4))
		s.Syncs("40")
		s.isCapped()
		s.record.Feedback = &trend.Feedback{Baseline: s.baseline(0, 40, from), FirstStep: firstStep}
	}
	usageTable(t, []usageRow{
		{"to the maximum", func(s *sampled) { climbed(s, 3, 4) }, "RolloutInflatesCount/warning web",
			[]string{"runs 6 pods", "40% of the 100m", "from 3 to 4 replicas, and asks for 5", "maxSurge"}},
		{"not without a record", func(s *sampled) {
			climbed(s, 3, 4)
			s.record.Feedback = nil
		}, "", nil},
		{"not while a pod may yet take its share", func(s *sampled) {
			climbed(s, 3, 4)
			s.SetState(s.AddPod(fixture.Ready), fixture.Unready)
		}, "", nil},
	})
}
