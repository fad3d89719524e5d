package tune

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/testbed"
)

// command is a run of tune. It never has the kubeconfig of whoever runs the tests.
type command struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func start(t testing.TB, args ...string) *command {
	t.Helper()
	binary, err := testbed.Binary()
	testbed.Check(t, err)
	c := &command{Cmd: exec.CommandContext(t.Context(), binary, append([]string{"tune"}, args...)...)}
	c.Stdout, c.Stderr = &c.stdout, &c.stderr
	// The race detector otherwise sleeps for a second as each program exits.
	c.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "KUBECONFIG="+os.DevNull, "KUBERNETES_SERVICE_HOST=")
	testbed.Check(t, c.Start())
	return c
}

func run(t testing.TB, args ...string) *command {
	t.Helper()
	return start(t, args...).wait()
}

func (c *command) wait() *command {
	_ = c.Wait() // want judges the exit status
	return c
}

// want ends the test unless the exit status is as given, and each phrase is in the output.
func (c *command) want(t testing.TB, status int, phrases ...string) *command {
	t.Helper()
	output, got := c.stdout.String()+c.stderr.String(), c.ProcessState.ExitCode()
	isRight := got == status
	for _, phrase := range phrases {
		isRight = isRight && strings.Contains(output, phrase)
	}
	if !isRight {
		t.Fatalf("want exit status %d and %q, got %d:\n$ %s\n%.3000s\n%s",
			status, phrases, got, c.Cmd, &c.stdout, &c.stderr)
	}
	return c
}

// period returns the flags for a span of a made-up history.
func period(from, to time.Duration) []string {
	return []string{fmt.Sprintf("--since=%.0fs", (to - from).Seconds()), fmt.Sprint("--until=", epoch.Add(to).Unix())}
}

// tuning is declared here again, so that a change of the JSON fails a test.
type tuning struct {
	Namespace, Name, Trust        string
	Notes                         []string
	RecordedHours                 float64
	Ran, Replayed, Tried, Advised *replay
	Advice                        struct{ Commands []string }
}

type replay struct {
	PodHours, CoreHours, ShortMinutes float64
	Settings                          autoscalingv2.HorizontalPodAutoscalerSpec
	Steps                             []struct {
		At       time.Time
		Replicas int32
	}
}

// tunings reads -o json, by namespace and name.
func (c *command) tunings(t testing.TB) map[string]*tuning {
	t.Helper()
	var answer struct{ HPAs []*tuning }
	if err := json.Unmarshal(c.stdout.Bytes(), &answer); err != nil {
		t.Fatalf("%v\n%s", err, &c.stderr)
	}
	all := map[string]*tuning{}
	for _, hpa := range answer.HPAs {
		all[hpa.Namespace+"/"+hpa.Name] = hpa
	}
	return all
}

func (h *tuning) want(t testing.TB, trust string, phrases ...string) {
	t.Helper()
	if h.Trust != trust {
		t.Fatalf("%s: trust is %s, want %s: %q", h.Namespace, h.Trust, trust, h.Notes)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(h.Notes, "\n"), phrase) {
			t.Errorf("%s: no note has %q: %q", h.Namespace, phrase, h.Notes)
		}
	}
}

// truth is the counts that really ran, at even steps.
type truth struct {
	from   time.Time
	step   time.Duration
	counts []int32
}

// distance is how far a replay is from the truth, in pod-hours and at each step, as shares of the true pod-hours.
type distance struct{ podHours, eachStep float64 }

func (r *replay) distanceTo(truth truth) distance {
	var sum, missed float64
	steps := r.Steps
	for i, count := range truth.counts {
		for len(steps) > 1 && !steps[1].At.After(truth.from.Add(time.Duration(i)*truth.step)) {
			steps = steps[1:]
		}
		sum += float64(count)
		missed += math.Abs(float64(steps[0].Replicas - count))
	}
	return distance{math.Abs(r.PodHours/(sum*truth.step.Hours()) - 1), missed / sum}
}

func (r *replay) wantWithin(t testing.TB, limit distance, truth truth, what string) distance {
	t.Helper()
	got := r.distanceTo(truth)
	if !(got.podHours <= limit.podHours && got.eachStep <= limit.eachStep) {
		t.Errorf("%s is off by %.1f%% in pod-hours and %.1f%% at each step", what, 100*got.podHours, 100*got.eachStep)
	}
	return got
}
