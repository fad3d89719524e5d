package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// pipeline is how the samples reach the metrics API.
type pipeline struct {
	name   string
	scrape time.Duration
	// lag is the most by which a sample is older than its scrape.
	lag time.Duration
	// keepsDeleted means that a deleted pod's sample is served until the next scrape.
	keepsDeleted bool
}

// motion plays a workload whose load moves and whose pods take time to start, through a rolling restart.
// The controller, the scrapes, the probes and the engine each keep their own time.
type motion struct {
	*fixture.Service
	pipeline
	random  *rand.Rand
	startup time.Duration
	// load is in millicores, and is shared by the ready pods.
	load func(seconds float64) float64

	revision string
	// steps holds when each pod next changes its state.
	steps      map[*corev1.Pod]time.Time
	served     *snapshot.Samples
	controller *replicas.Controller
	// proposal is that of the last sync, and -1 if it failed.
	proposal int32
	synced   time.Time
	changed  bool
}

const motionTick = 200 * time.Millisecond

func newMotion(seed uint64, p pipeline, behavior string, metrics ...string) *motion {
	random := rand.New(rand.NewPCG(seed, 1))
	m := &motion{
		Service: fixture.New(fixture.Namespace, "web"), pipeline: p, random: random, revision: "5d8f",
		startup: time.Duration([]int{5, 10, 20, 45, 75}[random.IntN(5)]) * time.Second,
		steps:   map[*corev1.Pod]time.Time{}, served: &snapshot.Samples{},
	}
	phase, period, burst := 2*math.Pi*random.Float64(), 100+200*random.Float64(), 300*random.Float64()
	m.load = func(seconds float64) float64 {
		load := 330 + 210*math.Sin(phase+seconds/period)
		if burst < seconds && seconds < burst+90 {
			load += 250
		}
		return load * (0.95 + 0.1*random.Float64())
	}
	m.APIs, m.HPA.Spec.MinReplicas, m.HPA.Spec.MaxReplicas = nil, new(int32(2)), 20
	m.GrowsTo(6)
	m.PodSpec(limitedPod)
	m.Metrics(metrics...)
	if behavior != "" {
		m.Behaves(behavior)
	}
	m.HPA.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
	m.controller = replicas.New(snapshot.TrimHPA(m.HPA), replicas.DefaultFlags(0))
	return m
}

// every returns a function that is true once in each period, from a random start.
func (m *motion) every(period time.Duration) func() bool {
	next := m.Now.Add(time.Duration(m.random.Int64N(int64(period))))
	return func() bool {
		due := !m.Now.Before(next)
		if due {
			next = next.Add(period)
		}
		return due
	}
}

func isReady(pod *corev1.Pod) bool { return snapshot.TrimPod(pod).Ready }

// moveDeployment keeps a quarter of the replicas as surge, and lets a quarter be unavailable.
func (m *motion) moveDeployment() {
	wanted, ready, current := int(*m.Deployment.Spec.Replicas), 0, 0
	isOld := func(pod *corev1.Pod) bool { return pod.Labels["pod-template-hash"] != m.revision }
	for _, pod := range m.Pods {
		if isReady(pod) {
			ready++
		}
		if !isOld(pod) {
			current++
		}
	}
	remove := func(i int) { m.Pods, m.changed = slices.Delete(m.Pods, i, i+1), true }
	switch old := slices.IndexFunc(m.Pods, isOld); {
	case current > wanted:
		remove(len(m.Pods) - 1)
	case old >= 0 && (ready > wanted-wanted/4 || !isReady(m.Pods[old])):
		remove(old)
	case current < wanted && len(m.Pods) < wanted+(wanted+3)/4:
		pod := m.AddPod(fixture.Pulling)
		pod.Labels["pod-template-hash"], pod.OwnerReferences[0].Name = m.revision, "web-"+m.revision
		m.steps[pod], m.changed = m.Now.Add(time.Duration(m.random.Int64N(int64(4*time.Second)))), true
	default:
		return
	}
	m.moveDeployment()
}

func (m *motion) movePods() {
	for _, pod := range m.Pods {
		if due, moves := m.steps[pod]; !moves || m.Now.Before(due) {
			continue
		}
		since, state := metav1.NewTime(m.Now), fixture.Unready
		m.steps[pod], m.changed = m.Now.Add(m.startup), true
		if running := pod.Status.ContainerStatuses[0].State.Running; running != nil {
			since, state = running.StartedAt, fixture.Ready
			delete(m.steps, pod)
		}
		m.SetState(pod, state)
		pod.Status.ContainerStatuses[0].State.Running = &corev1.ContainerStateRunning{StartedAt: since}
	}
}

// scrapeSamples works as metrics-server does: a sample reaches back to the last one, or to the container's start.
func (m *motion) scrapeSamples() {
	ready := float64(len(slices.DeleteFunc(slices.Clone(m.Pods), func(pod *corev1.Pod) bool { return !isReady(pod) })))
	load, samples := m.load(m.Now.Sub(fixture.Epoch).Seconds()), &snapshot.Samples{}
	for _, raw := range m.Pods {
		pod, taken := snapshot.TrimPod(raw), m.Now.Add(-time.Duration(m.random.Float64()*float64(m.lag)))
		window := min(m.scrape, taken.Sub(max(pod.Running, pod.Started).Time()))
		if last := m.served.Of(pod.Name); last != nil {
			window = taken.Sub(last.Taken.Time())
		} else if pod.Phase != corev1.PodRunning || window < 10*time.Second {
			continue
		}
		used := 4.0
		if pod.Ready {
			used += load / ready * (0.9 + 0.2*m.random.Float64())
		}
		samples.Pods = append(samples.Pods,
			snapshot.PodSample{Pod: pod.Name, Taken: snapshot.StampAt(taken), Window: window, Containers: appUses(used, 55)})
	}
	snapshot.SortSamples(samples.Pods)
	m.served = samples
}

// sync writes the status only if it has changed, as the controller does.
func (m *motion) sync() {
	hpa, flags, before := snapshot.TrimHPA(m.HPA), replicas.DefaultFlags(0), m.HPA.Status.DeepCopy()
	pods := make([]snapshot.SelectedPod, len(m.Pods))
	for i, pod := range m.Pods {
		pods[i].Pod = snapshot.TrimPod(pod)
	}
	scale := snapshot.Scale{Spec: *m.Deployment.Spec.Replicas, Status: int32(len(pods))}
	loads, values := make([]replicas.Load, len(hpa.Metrics)), make([]string, len(hpa.Metrics))
	for i := range hpa.Metrics {
		metric, format := &hpa.Metrics[i], "%.0f"
		sampleOf := func(pod *snapshot.Pod) replicas.Sample { return replicas.SampleOf(m.served, pod, metric) }
		if loads[i] = flags.Observe(m.Now, metric, pods, sampleOf); !metric.PerPod() {
			loads[i].Total, format = 1000*math.Round(m.load(m.Now.Sub(fixture.Epoch).Seconds())/10), "%.0fm"
		}
		if metric.PerPod() {
			loads[i].Strays = int32(len(m.answer()) - len(slices.DeleteFunc(m.answer(), m.isDeleted)))
		}
		if !metric.PerPod() || loads[i].Ready.Pods > 0 {
			values[i] = fmt.Sprintf(format, loads[i].Value(metric, scale))
		}
	}
	outcome := m.controller.Sync(m.Now.Sub(fixture.Epoch), scale, loads)
	if m.proposal, m.synced = outcome.Proposal, m.Now; outcome.Failed {
		m.proposal = -1
		m.Fails("FailedGetResourceMetric", "did not receive metrics for targeted pods")
	} else {
		m.Writes(outcome.Replicas, outcome.Window, outcome.Limit, values...)
	}
	for i, reading := range m.HPA.Status.CurrentMetrics {
		if reading.Type == autoscalingv2.ResourceMetricSourceType {
			average := int64(loads[i].Total) / int64(loads[i].Ready.Pods)
			reading.Resource.Current.AverageValue = resource.NewMilliQuantity(average, resource.DecimalSI)
		}
	}
	if !equality.Semantic.DeepEqual(before, &m.HPA.Status) {
		m.HPA.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(metav1.NewTime(m.Now))}}
		m.changed = true
	}
}

func (m *motion) isDeleted(sample snapshot.PodSample) bool {
	return !slices.ContainsFunc(m.Pods, func(pod *corev1.Pod) bool { return pod.Name == sample.Pod })
}

// answer is what the metrics API serves now.
func (m *motion) answer() []snapshot.PodSample {
	if m.keepsDeleted {
		return slices.Clone(m.served.Pods)
	}
	return slices.DeleteFunc(slices.Clone(m.served.Pods), m.isDeleted)
}

func (m *motion) probe(cluster *store.Cluster) {
	selector := cluster.Evidence(m.Key()).Target.Scale.Selector
	cluster.Put(&snapshot.Samples{HPA: m.Key(), Selector: selector, At: m.Now, Pods: m.answer()})
}

// score counts the readings of the decision, once a second from three seconds after a sync.
type score struct{ readings, wrong, unknown int }

func (s score) String() string {
	return fmt.Sprintf("%d readings: %d wrong, %d Unknown", s.readings, s.wrong, s.unknown)
}

// run plays six minutes. The engine gets the samples that it asks for after a sync only if follows is set.
func (m *motion) run(t *testing.T, follows bool, total *score) {
	t.Helper()
	m.scrapeSamples()
	cluster := m.Cluster()
	m.probe(cluster)
	engine := New(cluster, Options{Grace: 2 * time.Minute})
	scrapes, syncs := m.every(m.scrape), m.every(replicas.SyncPeriod+50*time.Millisecond)
	probes, steps := m.every(time.Minute), m.every(time.Second)
	release := m.Now.Add(time.Duration(30+m.random.IntN(150)) * time.Second)
	for end := m.Now.Add(6 * time.Minute); m.Now.Before(end); m.Now = m.Now.Add(motionTick) {
		if m.Now.After(release) {
			m.revision = "7c9b"
		}
		if scrapes() {
			m.scrapeSamples()
		}
		if asked := len(cluster.TakeDueSamples(m.Now)) > 0; probes() || asked && follows {
			m.probe(cluster)
		}
		if m.movePods(); syncs() {
			m.sync()
		}
		if m.changed || m.Now.Sub(release).Abs() <= motionTick {
			m.moveDeployment()
			m.Load(cluster)
			m.changed = false
		}
		if !steps() {
			continue
		}
		engine.Step(snapshot.SyncStatus{Current: true, Probed: true, AsOf: m.Now})
		if d := engine.Fleet().HPAs[0].Decision; d != nil && !m.synced.IsZero() && m.Now.Sub(m.synced) >= 3*time.Second {
			m.judge(t, d, total)
		}
	}
}

func (m *motion) judge(t *testing.T, d *report.Decision, total *score) {
	t.Helper()
	switch total.readings++; {
	case d.HeldBy == report.HeldByUnknown:
		total.unknown++
	case d.Proposal != m.proposal:
		total.wrong++
		t.Logf("at %s the controller proposed %d. %s", m.Now.Sub(fixture.Epoch), m.proposal, d.Summary)
	}
}

func TestTheDecisionIsExactOrUnknownInMotion(t *testing.T) {
	const seeds = 4
	shapes := []struct {
		behavior string
		metrics  []string
	}{
		{"", []string{fixture.CPUTarget}},
		{"", []string{fixture.CPUTarget, memoryAt80}},
		{"", []string{fixture.QueueTarget}},
		{`scaleDown: {stabilizationWindowSeconds: 60}`, []string{fixture.CPUTarget}},
		{`scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}`, []string{fixture.CPUTarget}},
	}
	for _, c := range []struct {
		pipeline
		follows     bool
		mostUnknown float64
	}{
		{pipeline{"every 15 seconds", 15 * time.Second, 10 * time.Second, false}, true, 0.03},
		{pipeline{"every minute", time.Minute, 10 * time.Second, false}, true, 0.03},
		{pipeline{"with deleted pods", 15 * time.Second, 0, true}, true, 0.03},
		{pipeline{"with no reads to spare", 15 * time.Second, 10 * time.Second, false}, false, 0.15},
	} {
		t.Run(c.name, func(t *testing.T) {
			var total score
			for seed := range uint64(seeds * len(shapes)) {
				shape := shapes[seed/seeds]
				newMotion(seed, c.pipeline, shape.behavior, shape.metrics...).run(t, c.follows, &total)
			}
			t.Log(total)
			if total.readings == 0 || total.wrong > 0 || float64(total.unknown) > c.mostUnknown*float64(total.readings) {
				t.Errorf("want none wrong, and at most %g%% Unknown", 100*c.mostUnknown)
			}
		})
	}
}
