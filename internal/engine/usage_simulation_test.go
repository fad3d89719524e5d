package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// simulation plays a workload under the model of the HPA controller, with an engine on default flags beside it.
// Pods start at once. Metrics are Utilization targets, or the one total of a queue.
type simulation struct {
	*fixture.Service
	// use gives the usage of the pod with that index, oldest first.
	use func(i int) []snapshot.ContainerSample
	// queue is the External metric's total.
	queue func() float64
	// extraPercent is the size of a second revision, on top of the replicas.
	extraPercent int
	// scrapeEvery is how often the metrics API has new samples.
	scrapeEvery time.Duration

	cluster    *store.Cluster
	engine     *Engine
	controller *replicas.Controller
	// shown lists each change of the warnings, such as "4m0s LoadUneven", or a bare time for none.
	shown   []string
	showing string
}

const (
	simulatedSync = 15 * time.Second
	limitedPod    = `containers: [{name: app, resources: {requests: {cpu: 100m, memory: 100Mi}, limits: {cpu: 200m}}}]`
	memoryAt80    = `{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}`
)

func uses(container string, millicores, mebibytes float64) snapshot.ContainerSample {
	usage := snapshot.Amounts{CPU: math.Floor(millicores), Memory: math.Floor(mebibytes) * (1 << 20) * 1000}
	return snapshot.ContainerSample{Name: container, Usage: usage}
}

func appUses(millicores, mebibytes float64) []snapshot.ContainerSample {
	return []snapshot.ContainerSample{uses("app", millicores, mebibytes)}
}

// simulate returns pods that have run for an hour, and an engine that has yet to see them.
func simulate(pods int32, metrics ...string) *simulation {
	s := &simulation{Service: fixture.New(fixture.Namespace, "web"), scrapeEvery: simulatedSync}
	s.Now = fixture.Epoch.Add(-time.Hour)
	s.PodSpec(limitedPod)
	s.Metrics(metrics...)
	s.HPA.Spec.MinReplicas, s.Deployment.Spec.Replicas = new(int32(2)), &pods
	s.followReplicas()
	s.Now = fixture.Epoch
	s.restartExporter()
	return s
}

func (s *simulation) restartExporter() {
	s.cluster = s.Cluster()
	s.engine = New(s.cluster, Options{Grace: 2 * time.Minute})
}

func (s *simulation) minutes() float64 { return s.Now.Sub(fixture.Epoch).Minutes() }

func (s *simulation) pods() float64 { return float64(len(s.Pods)) }

func (s *simulation) age(i int) time.Duration { return s.Now.Sub(s.Pods[i].CreationTimestamp.Time) }

// scaleDownAtOnce takes the stabilization window away.
func (s *simulation) scaleDownAtOnce() {
	const policies = `selectPolicy: Max, policies: [{type: Percent, value: 100, periodSeconds: 15}]`
	fixture.Decode(&s.HPA.Spec.Behavior, fmt.Sprintf(
		`{scaleUp: {stabilizationWindowSeconds: 0, %s}, scaleDown: {stabilizationWindowSeconds: 0, %[1]s}}`, policies))
}

// targetCustomKind puts a Widget in the place of an Argo Rollout.
func (s *simulation) targetCustomKind() {
	s.HPA.Spec.ScaleTargetRef.APIVersion, s.HPA.Spec.ScaleTargetRef.Kind = "example.com/v1", "Widget"
}

func (s *simulation) run(span time.Duration) {
	for end := s.Now.Add(span); s.Now.Before(end); s.Now = s.Now.Add(simulatedSync) {
		samples := s.samples()
		s.sync(samples)
		s.followReplicas()
		s.readScale()
		s.Load(s.cluster)
		if s.Now.Second() == 0 {
			samples.Selector = s.cluster.Evidence(s.Key()).Target.Scale.Selector
			s.cluster.Put(samples)
		}
		s.engine.Step(snapshot.SyncStatus{Current: true, Probed: true, AsOf: s.Now})
		s.noteProblems()
	}
}

func (s *simulation) samples() *snapshot.Samples {
	samples := &snapshot.Samples{HPA: s.Key(), At: s.Now}
	taken := snapshot.StampAt(s.Now.Truncate(s.scrapeEvery))
	for i, pod := range s.Pods {
		samples.Pods = append(samples.Pods, snapshot.PodSample{Pod: pod.Name, Taken: taken, Containers: s.use(i)})
	}
	slices.SortFunc(samples.Pods, func(a, b snapshot.PodSample) int { return strings.Compare(a.Pod, b.Pod) })
	return samples
}

// sync steps the model of the controller, and writes the status as the real one would.
func (s *simulation) sync(samples *snapshot.Samples) {
	hpa, flags := snapshot.TrimHPA(s.HPA), replicas.DefaultFlags(0)
	flags.CPUInitialization = 0 // pods start at once
	if s.controller == nil {
		s.controller = replicas.New(hpa, flags)
	}
	s.controller.Configure(hpa)
	pods := make([]snapshot.SelectedPod, len(s.Pods))
	for i, pod := range s.Pods {
		pods[i].Pod = snapshot.TrimPod(pod)
	}
	scale := snapshot.Scale{Spec: *s.Deployment.Spec.Replicas, Status: int32(len(pods))}
	loads, values := make([]replicas.Load, len(hpa.Metrics)), make([]string, len(hpa.Metrics))
	for i := range hpa.Metrics {
		m := &hpa.Metrics[i]
		sampleOf := func(pod *snapshot.Pod) replicas.Sample { return replicas.SampleOf(samples, pod, m) }
		loads[i] = flags.Observe(s.Now, m, pods, sampleOf)
		format := "%.0f"
		if !m.PerPod() {
			loads[i].Total, format = 1000*s.queue(), "%.0fm"
		}
		values[i] = fmt.Sprintf(format, loads[i].Value(m, scale))
	}
	outcome := s.controller.Sync(s.Now.Sub(fixture.Epoch), scale, loads)
	s.Writes(outcome.Replicas, outcome.Window, outcome.Limit, values...)
}

// followReplicas adds and removes the pods of both revisions.
func (s *simulation) followReplicas() {
	wanted := int(*s.Deployment.Spec.Replicas)
	missing := map[string]int{"5d8f": wanted, "7c9b": (wanted*s.extraPercent + 99) / 100}
	s.Pods = slices.DeleteFunc(s.Pods, func(pod *corev1.Pod) bool {
		revision := pod.Labels["pod-template-hash"]
		missing[revision]--
		return missing[revision] < 0
	})
	for _, revision := range []string{"5d8f", "7c9b"} {
		for range missing[revision] {
			pod := s.AddPod(fixture.Ready)
			pod.Labels["pod-template-hash"], pod.OwnerReferences[0].Name = revision, "web-"+revision
		}
	}
}

func (s *simulation) readScale() {
	if s.HPA.Spec.ScaleTargetRef.Kind != "Widget" {
		return
	}
	s.Scale = &snapshot.ScaleRead{
		Namespace: fixture.Namespace, Target: snapshot.Ref{Group: "example.com", Kind: "Widget", Name: "web"},
		At: s.Now.Add(time.Second), Outcome: snapshot.ScaleAnswered,
		Scale: snapshot.Scale{Spec: *s.Deployment.Spec.Replicas, Status: int32(len(s.Pods)), Selector: "app=web"},
	}
}

func (s *simulation) noteProblems() {
	var alarms []string
	for _, p := range s.engine.Fleet().HPAs[0].Problems {
		if p.Severity != reason.Info {
			alarms = append(alarms, string(p.Reason))
		}
	}
	if showing := strings.Join(alarms, "+"); showing != s.showing {
		s.showing = showing
		s.shown = append(s.shown, strings.TrimSpace(fmt.Sprint(s.Now.Sub(fixture.Epoch), " ", showing)))
	}
}

// wantShown takes entries of shown. One that leaves out the time matches any.
func (s *simulation) wantShown(t *testing.T, want ...string) {
	t.Helper()
	matches := func(got, want string) bool { return got == want || strings.HasSuffix(got, " "+want) }
	if !slices.EqualFunc(s.shown, want, matches) {
		t.Errorf("showed %q, want %q; now %+v", s.shown, want, s.engine.Fleet().HPAs[0].Problems)
	}
}

func (s *simulation) wantReplicas(t *testing.T, want int32) {
	t.Helper()
	if got := *s.Deployment.Spec.Replicas; got != want {
		t.Errorf("the story ends with %d replicas, want %d", got, want)
	}
}

// wantInfo takes the reasons that show as info now.
func (s *simulation) wantInfo(t *testing.T, want ...reason.Reason) {
	t.Helper()
	var got []reason.Reason
	for _, p := range s.engine.Fleet().HPAs[0].Problems {
		if p.Severity == reason.Info {
			got = append(got, p.Reason)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("info is %q, want %q", got, want)
	}
}
