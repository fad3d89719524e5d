package tune

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"time"
)

// layout is how one Prometheus scrapes kube-state-metrics and cAdvisor.
type layout struct {
	every, offset time.Duration
	// labels are added to every series, and end in a comma.
	labels string
	// drops matches the names of the series that are not kept.
	drops *regexp.Regexp
	// podRowsOnly is cAdvisor under Docker, which names no container.
	podRowsOnly bool
	// Nothing is scraped from gapFrom to gapTo, counted from the epoch.
	gapFrom, gapTo time.Duration
}

var (
	usual = layout{every: 30 * time.Second}
	// lean is what Grafana's chart and Azure keep.
	lean = layout{every: time.Minute, drops: regexp.MustCompile(`target_metric|kube_pod_(status_ready|created)`)}
)

// samples are in the OpenMetrics format, from which promtool makes blocks.
type samples struct{ bytes.Buffer }

// record simulates a workload, scrapes it in each of some layouts, and returns its counts.
func (s *samples) record(w *workload, layouts ...layout) []int32 {
	return simulate(w, func(now *state) {
		for _, l := range layouts {
			s.scrape(w, now, l)
		}
	})
}

// scrape writes a state's samples, if a scrape is due.
func (s *samples) scrape(w *workload, now *state, l layout) {
	const cAdvisorPhase = 7 * time.Second
	elapsed := now.now.Sub(epoch)
	if elapsed >= l.gapFrom && elapsed < l.gapTo {
		return
	}
	write := func(name, labels string, value float64) {
		if l.drops == nil || !l.drops.MatchString(name) {
			fmt.Fprintf(s, "%s{%snamespace=%q,%s} %.3f %d\n",
				name, l.labels, w.namespace, labels, value, now.now.Unix())
		}
	}
	if elapsed%l.every == l.offset {
		writeHPA(w, now, write)
		writeOwners(w, now, write)
		writePods(w, now, write)
	}
	if elapsed%l.every == (l.offset+cAdvisorPhase)%l.every {
		writeUsage(w, now, l, write)
	}
}

type writer func(name, labels string, value float64)

func writeHPA(w *workload, now *state, write writer) {
	const prefix = "kube_horizontalpodautoscaler_"
	hpa := fmt.Sprintf("horizontalpodautoscaler=%q", w.hpaName())
	write(prefix+"status_desired_replicas", hpa, float64(now.desired))
	write(prefix+"status_current_replicas", hpa, float64(now.desired))
	write(prefix+"spec_min_replicas", hpa, float64(w.settings.min))
	write(prefix+"spec_max_replicas", hpa, float64(w.settings.max))
	if w.measure == requestRate {
		metric := fmt.Sprintf(`%s,metric_name=%q,metric_target_type="average"`, hpa, rateMetric)
		write(prefix+"spec_target_metric", metric, w.settings.rate(w))
		write(prefix+"status_target_metric", metric, now.reported)
		return
	}
	if w.measure == appCPU {
		hpa += `,container="app"`
	}
	request, _ := w.measured()
	metric := hpa + `,metric_name="cpu",metric_target_type=`
	write(prefix+"spec_target_metric", metric+`"utilization"`, float64(w.settings.target))
	if now.reported > 0 {
		write(prefix+"status_target_metric", metric+`"utilization"`, math.Floor(100*now.reported/request))
		write(prefix+"status_target_metric", metric+`"average"`, math.Floor(now.reported)/1000)
	}
}

func writeOwners(w *workload, now *state, write writer) {
	switch w.kind {
	case "StatefulSet":
		write("kube_statefulset_status_replicas_ready", fmt.Sprintf("statefulset=%q", w.name), float64(now.readyPods()))
		return
	case "Deployment":
		deployment := fmt.Sprintf("deployment=%q", w.name)
		write("kube_deployment_status_replicas_available", deployment, float64(now.readyPods()))
	}
	ready := map[string]float64{}
	for _, p := range now.pods {
		ready[p.owner] += oneIf(p.isReady(now.now))
	}
	for name, count := range ready {
		set := fmt.Sprintf("replicaset=%q", name)
		write("kube_replicaset_owner", fmt.Sprintf("%s,owner_kind=%q,owner_name=%q", set, w.kind, w.name), 1)
		write("kube_replicaset_status_ready_replicas", set, count)
	}
}

func writePods(w *workload, now *state, write writer) {
	ownerKind := "ReplicaSet"
	if w.kind == "StatefulSet" {
		ownerKind = w.kind
	}
	for _, p := range now.pods {
		pod := fmt.Sprintf("pod=%q", p.name)
		write("kube_pod_owner", fmt.Sprintf("%s,owner_kind=%q,owner_name=%q", pod, ownerKind, p.owner), 1)
		write("kube_pod_created", pod, float64(p.created.Unix()))
		write("kube_pod_status_ready", pod+`,condition="true"`, oneIf(p.isReady(now.now)))
		if p.isReady(now.now) {
			write("kube_pod_status_ready_time", pod, float64(p.ready.Unix()))
		}
		cpu := pod + `,container="app",resource="cpu"`
		write("kube_pod_container_resource_requests", cpu, w.request/1000)
		if w.hasSidecar {
			write("kube_pod_init_container_info", pod+`,container="proxy",restart_policy="Always"`, 1)
			write("kube_pod_init_container_resource_requests", pod+`,container="proxy",resource="cpu"`, sidecarRequest/1000.0)
			write("kube_pod_init_container_resource_requests", pod+`,container="migrate",resource="cpu"`, 1)
		}
		if w.limit > 0 {
			write("kube_pod_container_resource_limits", cpu, w.limit/1000)
		}
	}
}

// writeUsage has a row for the whole pod, one for the pause container, and a new one at each restart.
func writeUsage(w *workload, now *state, l layout, write writer) {
	const name = "container_cpu_usage_seconds_total"
	for _, p := range now.pods {
		sidecar := oneIf(w.hasSidecar) * sidecarShare * p.cpuSeconds
		write(name, fmt.Sprintf(`pod=%q,id="/pod"`, p.name), p.cpuSeconds+sidecar)
		if w.hasSidecar {
			write(name, fmt.Sprintf(`pod=%q,id="/pod/proxy",container="proxy"`, p.name), sidecar)
		}
		if !l.podRowsOnly {
			write(name, fmt.Sprintf(`pod=%q,id="/pod/pause",container="POD"`, p.name), 0.01)
			write(name, fmt.Sprintf(`pod=%q,id="/pod/%d",container="app"`, p.name, p.restarts), p.cpuSeconds)
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
