package explain

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/optional"
)

type service = *fixture.Service

func viewOf(s service) *View {
	e := s.Cluster().Evidence(s.Key())
	e.Now = s.Now
	return Read(e)
}

// withAReplicaEach returns the view of a Deployment that has as many replicas as pods.
func withAReplicaEach(s service) *View {
	s.Deployment.Spec.Replicas = new(int32(len(s.Pods)))
	return viewOf(s)
}

// Each case starts from two ready pods with a 100m request and a 50% target.
func TestFromSamples(t *testing.T) {
	for _, c := range []struct {
		name, want string
		given      func(service)
	}{
		{"at the edge of tolerance", "55% asks for 2", func(s service) { s.Uses(55) }},
		{"just past it", "56% asks for 3", func(s service) { s.Uses(56) }},
		{"utilization is rounded down", "55% asks for 2", func(s service) { s.Uses(55, 56) }},
		{"going up, pending pods count as idle", "100% asks for 4", func(s service) {
			s.Uses(100)
			s.AddPod(fixture.Unschedulable)
			s.AddPod(fixture.Unschedulable)
		}},
		{"and may reverse the direction, which holds", "60% asks for 3", func(s service) {
			s.Uses(60)
			s.AddPod(fixture.Pulling)
		}},
		{"going down, they do not count", "10% asks for 1", func(s service) { s.Uses(10); s.AddPod(fixture.Pulling) }},
		{"going down, a pod with no sample counts as full", "0% asks for 2", func(s service) {
			s.Uses(0)
			s.AddPod(fixture.Crashing)
		}},
		{"failed and deleted pods are ignored", "25% asks for 1", func(s service) {
			s.AddPod(fixture.Failed)
			s.AddPod(fixture.Ready).DeletionTimestamp = new(metav1.NewTime(s.Now))
			s.Uses(25, 25, 900)
		}},
		{"a sample from before a young pod was ready", "50% asks for 3", func(s service) {
			s.AddPod(fixture.Ready)
			s.Uses(50, 50, 900)
		}},
		{"a later one", "100% asks for 6", func(s service) {
			s.AddPod(fixture.Ready)
			s.Now = s.Now.Add(time.Minute)
			s.Uses(50, 50, 200)
		}},
		{"an old pod that lost readiness still counts", "100% asks for 4", func(s service) {
			s.SetState(s.Pods[1], fixture.Unready)
			s.Uses(50, 150)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			c.given(s)
			v := withAReplicaEach(s)
			p, ok := v.Calculator(0).FromSamples(v.Metrics[0].Metric)
			if got := fmt.Sprintf("%g%% asks for %d", p.Value, p.Replicas); !ok || got != c.want {
				t.Errorf("got %s, %v, want %s", got, ok, c.want)
			}
		})
	}
}

func queueWith(metricType, target string) string {
	field := map[string]string{"External": "external", "Object": "object"}[metricType]
	return fmt.Sprintf(`{type: %s, %s: {metric: {name: q}, target: {%s}}}`, metricType, field, target)
}

// Each case has three replicas, of which two are ready.
func TestFromStatus(t *testing.T) {
	for _, c := range []struct {
		name, metric string
		thousandths  float64
		want         int32
	}{
		{"a Value goes by ready pods", queueWith("External", `type: Value, value: "10"`), 30_000, 6},
		{"an average wins", queueWith("External", `type: Value, value: "1", averageValue: "10"`), 30_000, 9},
		{"but not for an Object", queueWith("Object", `type: Value, value: "10", averageValue: "1M"`), 30_000, 6},
		{"a rounded average hides a whole total", queueWith("External", `averageValue: "10"`), 16_667, 5},
		{"a total that is really above", queueWith("External", `averageValue: "10"`), 16_668, 6},
	} {
		s := fixture.New(fixture.Namespace, "web")
		s.Metrics(c.metric)
		s.AddPod(fixture.Pulling)
		v := withAReplicaEach(s)
		v.Metrics[0].Value = optional.Some(c.thousandths)
		if got, ok := v.Calculator(0).FromStatus(&v.Metrics[0]); !ok || got.Replicas != c.want {
			t.Errorf("%s: got %+v, %v, want %d", c.name, got, ok, c.want)
		}
	}
}

func TestOldControllersScaleAtTheVeryEdgeOfTolerance(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	s.Syncs("55")
	v := viewOf(s)
	v.Flags.Minor = 32
	if got, _ := v.Calculator(0).FromStatus(&v.Metrics[0]); got.Replicas != 3 {
		t.Errorf("55%% of a 50%% target asks for %d, want 3", got.Replicas)
	}
}
