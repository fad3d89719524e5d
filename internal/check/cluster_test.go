package check

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/terminal"
)

// simulation plays a cluster under a real store and engine, in synctest's time.
// The cluster's clock starts at fixture.Epoch, which is decades from the local one.
type simulation struct {
	*fixture.Service
	options ClusterOptions
	server  fakeLookup
	// status is what the watcher says, but for the time.
	status snapshot.SyncStatus
	script map[time.Duration]func()
	// interruptAt is when the user presses Ctrl-C.
	interruptAt time.Duration
	progress    strings.Builder
}

func simulate(t *testing.T, name string, test func(*testing.T, *simulation)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &simulation{
				Service:     fixture.New("shop", "web"),
				status:      snapshot.SyncStatus{Current: true, Probed: true},
				script:      map[time.Duration]func(){},
				interruptAt: time.Hour,
			}
			s.server.namespaces = map[string]map[string]string{"shop": {"team": "retail"}, "blog": nil}
			s.options.Namespace = "shop"
			s.options.Engine = engine.Options{Grace: 2 * time.Minute}
			s.options.ProbeInterval = longestProbeInterval
			s.options.Progress = &terminal.Progress{Screen: terminal.Screen{Writer: &s.progress}}
			test(t, s)
		})
	})
}

// outcome is how a check ended.
type outcome struct {
	*report.Outcome
	err  error
	took time.Duration
}

func (s *simulation) check(t *testing.T) outcome {
	cluster, began := s.Cluster(), time.Now()
	syncStatus := func() snapshot.SyncStatus {
		s.Now = fixture.Epoch.Add(time.Since(began))
		for at, act := range s.script {
			if at <= time.Since(began) {
				delete(s.script, at)
				act()
				s.Load(cluster)
			}
		}
		s.status.AsOf = s.Now
		return s.status
	}
	ctx, cancel := context.WithTimeout(t.Context(), s.interruptAt)
	defer cancel()
	scope, chosen := scopeFor(ctx, &s.server, s.options.Options)
	s.options.Selection = chosen
	result, err := newLiveCheck(scope, cluster, syncStatus, s.options).run(ctx)
	return outcome{result, err, time.Since(began)}
}

// want takes the reasons that show, then those that are pending with a question mark, and the wait in whole seconds.
func (o outcome) want(t *testing.T, reasons string, took time.Duration) {
	t.Helper()
	if o.err != nil {
		t.Fatal(o.err)
	}
	var got []string
	for _, r := range o.HPAs {
		for _, p := range r.Problems {
			got = append(got, string(p.Reason))
		}
		for _, p := range r.Pending {
			got = append(got, string(p.Reason)+"?")
		}
	}
	if strings.Join(got, " ") != reasons || o.took.Truncate(time.Second) != took {
		t.Errorf("got %q after %s, want %q after %s", got, o.took, reasons, took)
	}
}

// lag gives the HPA a minimum that its status does not answer.
func (s *simulation) lag() { s.HPA.Spec.MinReplicas = new(int32(4)) }

func TestFirstDiagnosis(t *testing.T) {
	simulate(t, "a healthy cluster is answered at once, by its own clock", func(t *testing.T, s *simulation) {
		o := s.check(t)
		o.want(t, "", 0)
		if s.progress.Len() > 0 || len(o.HPAs) != 1 || !o.Now.Equal(fixture.Epoch) || len(o.JustScaled) > 0 {
			t.Errorf("result %+v, progress %q", o.Outcome, &s.progress)
		}
	})
	simulate(t, "slow lists and samples are waited for", func(t *testing.T, s *simulation) {
		s.status = snapshot.SyncStatus{Sources: []snapshot.SourceStatus{{Name: snapshot.HPAs.Name(), Loading: true}}}
		s.script[90*time.Second] = func() { s.status = snapshot.SyncStatus{Current: true} }
		s.script[95*time.Second] = func() { s.status.Probed = true }
		s.options.Progress = &terminal.Progress{Screen: terminal.Screen{Writer: &s.progress, Width: 120}}
		s.check(t).want(t, "", 95*time.Second)
		for _, want := range []string{"waiting for horizontalpodautoscalers", "waiting for pod samples"} {
			if !strings.Contains(s.progress.String(), want) {
				t.Errorf("the progress never said %q", want)
			}
		}
	})
	simulate(t, "Ctrl-C before it gives no answer", func(t *testing.T, s *simulation) {
		s.status, s.interruptAt = snapshot.SyncStatus{}, time.Minute
		if o := s.check(t); !errors.Is(o.err, errInterrupted) {
			t.Errorf("got %+v", o)
		}
	})
	simulate(t, "HPAs that cannot be read end it", func(t *testing.T, s *simulation) {
		refused := snapshot.SourceStatus{Name: snapshot.HPAs.Name(), Error: "forbidden", Forbidden: true}
		s.status, s.options.AllNamespaces = snapshot.SyncStatus{Sources: []snapshot.SourceStatus{refused}}, true
		if o := s.check(t); !strings.HasSuffix(fmt.Sprint(o.err), "use -n") || o.took > 0 {
			t.Errorf("got %+v", o)
		}
	})
	simulate(t, "another source that cannot be read is only named", func(t *testing.T, s *simulation) {
		s.status.Sources = []snapshot.SourceStatus{{Name: snapshot.APIServices.Name()}, {Name: "events"}}
		if o := s.check(t); o.err != nil || len(o.Unread) != 1 || o.Unread[0].Name != "events" {
			t.Errorf("got %+v", o)
		}
	})
}

func TestWaitForTheController(t *testing.T) {
	simulate(t, "it never comes", func(t *testing.T, s *simulation) {
		s.lag()
		s.check(t).want(t, "ControllerStalled", 35*time.Second)
	})
	simulate(t, "it catches up", func(t *testing.T, s *simulation) {
		s.lag()
		s.script[12*time.Second] = func() {
			s.Rescales(4, "50")
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
		}
		s.check(t).want(t, "", 12*time.Second)
	})
	simulate(t, "it wrote a moment ago", func(t *testing.T, s *simulation) {
		s.Now = fixture.Epoch.Add(-5 * time.Second)
		s.Rescales(2, "50")
		s.lag()
		o := s.check(t)
		o.want(t, "", 0)
		if len(o.JustScaled) != 1 {
			t.Errorf("just scaled: %v", o.JustScaled)
		}
	})
	simulate(t, "nobody asked about the HPA that lags", func(t *testing.T, s *simulation) {
		s.lag()
		s.options.Selection, _ = selection.Parse(nil, "team=other")
		s.check(t).want(t, "", 0)
	})
	simulate(t, "Ctrl-C answers with what is known", func(t *testing.T, s *simulation) {
		s.lag()
		s.interruptAt = 10 * time.Second
		s.check(t).want(t, "ControllerStalled?", 10*time.Second)
	})
}

func TestWaitForABacklog(t *testing.T) {
	// The HPA has been at its maximum for an hour. The first value is in its status, and each other comes with a sync.
	play := func(s *simulation, each ...string) {
		s.HPA.Spec.MaxReplicas = 2
		s.Metrics(`{type: External, external: {metric: {name: queue}, target: {averageValue: "10"}}}`)
		s.Now = fixture.Epoch.Add(-time.Hour)
		for i, value := range each {
			sync := func() {
				s.Syncs(value)
				s.Condition(autoscalingv2.ScalingLimited, true, replicas.TooManyReplicas, "")
			}
			if i == 0 {
				sync()
			} else {
				s.script[time.Duration(15*i-5)*time.Second] = sync
			}
		}
	}
	for _, c := range []struct {
		name, want string
		each       []string
		took       time.Duration
	}{
		{"it drains", "", []string{"500", "450", "400", "350"}, 40 * time.Second},
		{"it stands", "MaxedOut", []string{"500"}, 20 * time.Second},
		{"it grows", "MaxedOut", []string{"500", "550"}, 10 * time.Second},
		{"it wavers", "MaxedOut", []string{"500", "450", "510"}, 25 * time.Second},
		{"it falls once", "MaxedOut", []string{"500", "450"}, 30 * time.Second},
	} {
		simulate(t, c.name, func(t *testing.T, s *simulation) {
			play(s, c.each...)
			s.check(t).want(t, c.want, c.took)
		})
	}
	simulate(t, "Ctrl-C leaves it pending", func(t *testing.T, s *simulation) {
		play(s, "500")
		s.interruptAt = 5 * time.Second
		s.check(t).want(t, "MaxedOut?", 5*time.Second)
	})
	simulate(t, "CPU is no backlog", func(t *testing.T, s *simulation) {
		s.HPA.Spec.MaxReplicas, s.Now = 2, fixture.Epoch.Add(-time.Hour)
		s.Syncs("200")
		s.Condition(autoscalingv2.ScalingLimited, true, replicas.TooManyReplicas, "")
		s.check(t).want(t, "MaxedOut", 0)
	})
}

func TestObserve(t *testing.T) {
	simulate(t, "a fight shows within the grace period", func(t *testing.T, s *simulation) {
		s.options.Observe = time.Minute
		s.AddPod(fixture.Ready)
		s.AddPod(fixture.Ready)
		for turn := range 4 {
			s.script[time.Duration(turn)*15*time.Second+time.Second] = func() {
				s.Deployment.Spec.Replicas = new(int32(2))
				s.Rescales(4, "100")
			}
		}
		s.check(t).want(t, "ReplicasOverwritten", time.Minute)
	})
	simulate(t, "a cluster that is lost on the way fails it", func(t *testing.T, s *simulation) {
		s.options.Observe = time.Minute
		s.script[10*time.Second] = func() {
			lost := snapshot.SourceStatus{Name: snapshot.HPAs.Name(), Error: "connection refused"}
			s.status = snapshot.SyncStatus{Sources: []snapshot.SourceStatus{lost}}
		}
		if o := s.check(t); fmt.Sprint(o.err) != "cannot read HPAs: connection refused" {
			t.Errorf("got %+v", o)
		}
	})
}
