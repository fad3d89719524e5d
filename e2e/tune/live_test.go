package tune

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/testbed"
)

const (
	// The controller syncs faster than usual, and its history is written down as if it did not.
	liveSync = 500 * time.Millisecond
	speedUp  = replicas.SyncPeriod / liveSync
	// adviceLasts is just enough for advice.
	adviceLasts = 74 * time.Hour
)

// prometheusService is labelled as by kube-prometheus-stack. Its pod's address is for documentation, and is never
// dialled: the API server has an HTTP proxy, which is the test's Prometheus on loopback.
const prometheusService = `
apiVersion: v1
kind: Service
metadata: {name: stack-prometheus, labels: {app: kube-prometheus-stack-prometheus}}
spec: {ports: [{name: reloader-web, port: 8080}, {name: http-web, port: 9090}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: stack-prometheus}
---
apiVersion: v1
kind: Pod
metadata: {name: prometheus-0}
spec: {containers: [{name: prometheus, image: prometheus}]}
`

const prometheusEndpoints = `
subsets:
  - addresses: [{ip: 192.0.2.10, targetRef: {kind: Pod, namespace: monitoring, name: prometheus-0}}]
    ports: [{name: http-web, port: 9090}]
`

// readOnlyUser may not create a proxy request, which is what a POST through the API server would be.
const readOnlyUser = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, namespace: default, name: reader}]
`

func TestLive(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need a control plane")
	}
	testbed.RequireBinary(t)
	address, err := testbed.FreeAddress()
	testbed.Check(t, err)
	cluster := testbed.New(t, testbed.Options{
		SyncPeriod:   liveSync,
		APIServerEnv: []string{"HTTP_PROXY=http://" + address, "NO_PROXY=localhost"},
	})
	ctx := t.Context()
	window := 5 * time.Minute / speedUp
	testbed.Check(t, cluster.StartHPAController("--horizontal-pod-autoscaler-downscale-stabilization="+window.String()))
	testbed.Check(t, cluster.CreateYAML(ctx, "default", readOnlyUser))
	reader, err := cluster.Account(ctx, "default", "reader")
	testbed.Check(t, err)
	tune := func(t *testing.T, args ...string) *command {
		return run(t, slices.Concat(args, []string{"--kubeconfig=" + reader.Kubeconfig})...)
	}

	first := newWorkload("shop", plateaus())
	second := first.with(higher)
	second.namespace = "twin"
	timid := newWorkload("timid", waves(adviceLasts, 24*time.Hour))
	timid.request, timid.settings = 1000, settings{target: 30, min: 4, max: 20}
	for _, w := range []*workload{first, second, timid} {
		testbed.Check(t, cluster.CreateNamespace(ctx, w.namespace))
		cluster.Kubelet.SetPodStates(w.namespace, testbed.PodStates{Age: time.Hour})
		testbed.Check(t, cluster.CreateYAML(ctx, w.namespace, w.manifest()))
	}
	var history samples
	ran, twin := play(t, cluster, &history, first, second)
	history.record(timid, layout{every: 2 * time.Minute, drops: lean.drops})
	live := append(period(0, time.Duration(len(first.load))*time.Second), "web", "-n", "shop")

	t.Run("no Service", func(t *testing.T) { tune(t, live...).want(t, 2, "found no Service", "--prometheus.url") })
	testbed.Check(t, cluster.CreateNamespace(ctx, "monitoring"))
	testbed.Check(t, cluster.CreateYAML(ctx, "monitoring", prometheusService))
	t.Run("the proxy fails", func(t *testing.T) {
		tune(t, live...).want(t, 2, "no endpoints available",
			"kubectl port-forward -n monitoring service/stack-prometheus 9090:9090 --kubeconfig=",
			"--prometheus.url=http://localhost:9090")
	})
	servePrometheusAt(t, address, history.blocks(t))
	givePrometheusAnAddress(t, cluster)

	t.Run("the replay does what the controller did", func(t *testing.T) {
		hpa := tune(t, append(live, "-o", "json", "--target=75", "--min=3")...).
			want(t, 0, "Service monitoring/stack-prometheus").tunings(t)["shop/web"]
		hpa.want(t, "good")
		t.Logf("replayed: %+v", hpa.Replayed.wantWithin(t, closeToTwin, ran, "the replay"))
		t.Logf("tried: %+v", hpa.Tried.wantWithin(t, closeToTwin, twin, "the trial"))
	})
	t.Run("the patch gives the advised settings", func(t *testing.T) {
		hpa := tune(t, append(period(time.Hour, adviceLasts), "-n", "timid", "-o", "json")...).
			want(t, 0).tunings(t)["timid/web"]
		hpa.want(t, "good")
		if hpa.Advised == nil || len(hpa.Advice.Commands) != 1 {
			t.Fatalf("no advice with one command: %+v", hpa)
		}
		// The command names the reader's kubeconfig, and the reader may not patch.
		_, err := cluster.Shell(ctx, strings.Replace(hpa.Advice.Commands[0], reader.Kubeconfig, cluster.Kubeconfig, 1))
		testbed.Check(t, err)
		patched, err := cluster.Shell(ctx, "kubectl get hpa/web -n timid "+
			"-o jsonpath='{.spec.minReplicas} {.spec.metrics[0].resource.target.averageUtilization}'")
		testbed.Check(t, err)
		advised := hpa.Advised.Settings
		want := fmt.Sprint(*advised.MinReplicas, *advised.Metrics[0].Resource.Target.AverageUtilization)
		if patched != want || want == "4 30" {
			t.Errorf("the minimum and the target are %s, and the advice is %s", patched, want)
		}
	})
	t.Run("the cluster's credentials go to no URL", func(t *testing.T) {
		var requests, withCredentials atomic.Int32
		url := gateway(t, "http://"+address, func(_ http.ResponseWriter, r *http.Request, pass func()) {
			requests.Add(1)
			if r.Header.Get("Authorization") != "" {
				withCredentials.Add(1)
			}
			pass()
		})
		tune(t, append(live, "--prometheus.url="+url)...).want(t, 0, "shop/web")
		if requests.Load() == 0 || withCredentials.Load() > 0 {
			t.Errorf("%d of %d requests had credentials", withCredentials.Load(), requests.Load())
		}
	})
}

// plateaus is a load in wide steps, so that a sync more or less of delay changes little.
// It meets the limit on doubling, and the scale-down window.
func plateaus() []float64 {
	return slices.Concat(
		slices.Repeat([]float64{350}, 90),
		slices.Repeat([]float64{1150}, 120),
		slices.Repeat([]float64{550}, 390),
		slices.Repeat([]float64{850}, 120),
	)
}

func givePrometheusAnAddress(t *testing.T, cluster *testbed.Cluster) {
	cluster.Kubelet.Stop() // it would write the pod's status anew
	pod := testbed.Ref("v1", "Pod", "monitoring", "prometheus-0")
	status := `status: {podIP: 192.0.2.10, podIPs: [{ip: 192.0.2.10}]}`
	testbed.Check(t, cluster.Patch(t.Context(), "kubelet", pod, status, "status"))
	endpoints := testbed.Ref("v1", "Endpoints", "monitoring", "stack-prometheus")
	testbed.Check(t, cluster.Patch(t.Context(), "endpoints", endpoints, prometheusEndpoints))
}

// play gives two workloads the same load under the real controller. It scrapes the first, and returns what both ran.
func play(t *testing.T, cluster *testbed.Cluster, history *samples, first, second *workload) (ran, twin truth) {
	setLoad := func(load float64) {
		for _, w := range []*workload{first, second} {
			cluster.Metrics.SetUsage(w.namespace, testbed.Usage{Load: int64(load)})
		}
	}
	podsOf := func(w *workload) []metav1.ObjectMeta {
		var pods []metav1.ObjectMeta
		for _, pod := range cluster.Kubelet.Pods(w.namespace) {
			pods = append(pods, pod.ObjectMeta)
		}
		return pods
	}
	setLoad(first.load[0])
	testbed.Eventually(t, waitLimit, func() error {
		if pods := len(podsOf(first)); pods < 4 || len(podsOf(second)) < second.settings.min {
			return fmt.Errorf("%d pods, before the controller has acted on the first load", pods)
		}
		return nil
	})

	ran, twin = truth{from: epoch, step: time.Second}, truth{from: epoch, step: time.Second}
	known, began := map[string]*pod{}, time.Now()
	for elapsed, load := range first.load {
		time.Sleep(time.Until(began.Add(time.Duration(elapsed) * time.Second / speedUp)))
		setLoad(load)
		now := state{now: epoch.Add(time.Duration(elapsed) * time.Second)}
		pods := podsOf(first)
		for _, meta := range pods {
			if known[meta.Name] == nil {
				owner := meta.OwnerReferences[0].Name
				known[meta.Name] = &pod{name: meta.Name, owner: owner, created: now.now, ready: now.now}
			}
			known[meta.Name].cpuSeconds += load / float64(len(pods)) / 1000
			now.pods = append(now.pods, known[meta.Name])
		}
		now.desired = int32(len(pods))
		history.scrape(first, &now, layout{every: replicas.SyncPeriod})
		ran.counts = append(ran.counts, now.desired)
		twin.counts = append(twin.counts, int32(len(podsOf(second))))
	}
	return ran, twin
}
