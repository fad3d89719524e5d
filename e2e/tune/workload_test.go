package tune

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// epoch is where every made-up history begins. It is a Monday.
var epoch = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// measure is what an HPA scales on.
type measure int

const (
	podCPU measure = iota
	// appCPU leaves out the sidecar.
	appCPU
	// requestRate is an external metric. Each request a second takes cpuPerRequest.
	requestRate
)

const (
	cpuPerRequest = 10
	rateMetric    = "s0-prometheus"
	// A sidecar uses a share of what the app does.
	sidecarRequest, sidecarShare = 100, 0.25
)

// settings are those of an HPA.
type settings struct {
	// target is a percentage of the CPU request. On a rate, it is the rate that takes that much CPU.
	target, min, max int
	// behavior is in YAML.
	behavior string
}

// manifest is an HPA, or under KEDA a ScaledObject.
func (s settings) manifest(w *workload) string {
	if !w.underKEDA {
		return s.hpa(w)
	}
	trigger := fmt.Sprintf(`{type: cpu, metricType: Utilization, metadata: {value: "%d"}}`, s.target)
	if w.measure == requestRate {
		trigger = fmt.Sprintf(`{type: prometheus, metadata: {threshold: "%g"}}`, s.rate(w))
	}
	return fmt.Sprintf(`
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  scaleTargetRef: {name: %[1]s}
  minReplicaCount: %[3]d
  maxReplicaCount: %[4]d
  triggers: [%[5]s]
---`, w.name, w.namespace, s.min, s.max, trigger)
}

func (s settings) rate(w *workload) float64 {
	return float64(s.target) * w.request / 100 / cpuPerRequest
}

func (s settings) metric(w *workload) string {
	target := fmt.Sprintf("target: {type: Utilization, averageUtilization: %d}", s.target)
	switch w.measure {
	case appCPU:
		return "{type: ContainerResource, containerResource: {name: cpu, container: app, " + target + "}}"
	case requestRate:
		target = fmt.Sprintf("target: {type: AverageValue, averageValue: %g}", s.rate(w))
		return "{type: External, external: {metric: {name: " + rateMetric + "}, " + target + "}}"
	}
	return "{type: Resource, resource: {name: cpu, " + target + "}}"
}

func (s settings) hpa(w *workload) string {
	return fmt.Sprintf(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  scaleTargetRef: {apiVersion: %[3]s, kind: %[4]s, name: %[1]s}
  minReplicas: %[5]d
  maxReplicas: %[6]d
  metrics: [%[7]s]
  behavior: %[8]s
---`, w.name, w.namespace, w.apiVersion(), w.kind, s.min, s.max, s.metric(w), cmp.Or(s.behavior, "null"))
}

// workload is some pods under an HPA, and what they meet. Amounts of CPU are in millicores.
type workload struct {
	namespace, name, kind string
	settings              settings
	measure               measure
	underKEDA, hasSidecar bool
	request, limit        float64
	// ceiling is the most that a pod can use for reasons of its own, such as one thread.
	ceiling float64
	// load is what the ready pods share, by the second.
	load    []float64
	startup time.Duration
	// burn is what a pod uses until it is ready. warmup is what it uses on top of its share for warmupLasts after that.
	burn, warmup float64
	// rolloutEvery replaces all pods, and restartEvery starts one container anew.
	rolloutEvery, restartEvery time.Duration
}

const warmupLasts = 2 * time.Minute

func newWorkload(namespace string, load []float64) *workload {
	return &workload{
		namespace: namespace,
		name:      "web",
		kind:      "Deployment",
		settings:  settings{target: 50, min: 2, max: 40},
		request:   200,
		load:      load,
		startup:   30 * time.Second,
	}
}

// with returns the same workload under other settings.
func (w *workload) with(s settings) *workload {
	twin := *w
	twin.settings = s
	return &twin
}

// measured is the request that the HPA counts, and the factor from the app's use to the use that it counts.
func (w *workload) measured() (request, factor float64) {
	if w.hasSidecar && w.measure == podCPU {
		return w.request + sidecarRequest, 1 + sidecarShare
	}
	return w.request, 1
}

func (w *workload) hpaName() string {
	if w.underKEDA {
		return "keda-hpa-" + w.name
	}
	return w.name
}

func (w *workload) apiVersion() string {
	if w.kind == "Rollout" {
		return "argoproj.io/v1alpha1"
	}
	return "apps/v1"
}

// manifest has the workload and its HPA.
func (w *workload) manifest() string {
	limits := "{}"
	if w.limit > 0 {
		limits = fmt.Sprintf("{cpu: %gm}", w.limit)
	}
	more := ""
	if w.kind == "StatefulSet" {
		more = "podManagementPolicy: Parallel"
	}
	sidecar := ""
	if w.hasSidecar {
		sidecar = fmt.Sprintf("{name: proxy, image: proxy, restartPolicy: Always, resources: {requests: {cpu: %dm}}}",
			sidecarRequest)
	}
	return w.settings.manifest(w) + fmt.Sprintf(`
apiVersion: %[3]s
kind: %[4]s
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  %[7]s
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      initContainers: [%[8]s]
      containers: [{name: app, image: app, resources: {requests: {cpu: %[5]gm}, limits: %[6]s}}]
---`, w.name, w.namespace, w.apiVersion(), w.kind, w.request, limits, more, sidecar)
}

// waves returns a load for each second, which swings between 400m and 1600m, with some noise.
func waves(lasts, period time.Duration) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	load := make([]float64, int(lasts.Seconds()))
	var noise float64
	for second := range load {
		noise = 0.99*noise + 0.004*random.NormFloat64()
		load[second] = (1000 - 600*math.Cos(2*math.Pi*float64(second)/period.Seconds())) * (1 + noise)
	}
	return load
}

// batches returns a load that is high for a quarter of each hour.
func batches(lasts time.Duration) []float64 {
	load := make([]float64, int(lasts.Seconds()))
	for second := range load {
		load[second] = 100 + 3000*oneIf(second%3600 >= 2700)
	}
	return load
}

// state is a workload at one moment.
type state struct {
	now     time.Time
	desired int32
	pods    []*pod
	// reported is the CPU or the rate of one pod, as the HPA's status has it.
	reported float64
}

type pod struct {
	name, owner    string
	created, ready time.Time
	restarts       int
	// cpuSeconds counts from the container's last start.
	cpuSeconds float64
}

func (p *pod) isReady(now time.Time) bool { return !now.Before(p.ready) }

func (s *state) readyPods() (count int) {
	for _, p := range s.pods {
		if p.isReady(s.now) {
			count++
		}
	}
	return count
}
