package tune

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

// twins is a recording of the real controller at its real pace, scraped from a real kube-state-metrics. The two copies
// of a pair met the same load under different settings. The history and ran.yaml are the first copy's, tried.yaml
// has the second's settings, and truth.json what both ran.
type twins struct {
	From, To    time.Time
	StepSeconds float64
	Pairs       map[string]struct {
		// Factor is the second copy's load over the first's.
		Factor    float64
		Ran, Twin []int32
	}
}

const twinsDir = "testdata/twins/"

// closeToTwin is how near each replay has to be. The median one has to be within closeOnMedian in pod-hours.
var closeToTwin = distance{podHours: 0.10, eachStep: 0.15}

const closeOnMedian = 0.025

func TestTwins(t *testing.T) {
	var recording twins
	text, err := os.ReadFile(twinsDir + "truth.json")
	testbed.Check(t, err)
	testbed.Check(t, json.Unmarshal(text, &recording))
	blocks := t.TempDir()
	testbed.Check(t, exec.Command("tar", "-xzf", twinsDir+"history.tar.gz", "-C", blocks).Run())
	prometheus := servePrometheus(t, blocks, "--web.enable-admin-api")

	// Each of these pairs has to be declined, with these words. Every other one has to be told.
	const noStatus, noUsage = "status_target_metric", "Without container_cpu_usage_seconds_total"
	t.Run("all series", func(t *testing.T) {
		recording.judge(t, prometheus, "", map[string]string{
			"throttled-1": "CPU limit", "queue-1": "length of a queue", "latency-1": "as with a latency",
		})
	})
	t.Run("no cAdvisor", func(t *testing.T) {
		recording.judge(t, prometheus, `job!="kubelet"`, map[string]string{
			"throttled-1": "CPU limit", "queue-1": noUsage, "latency-1": "as with a latency",
			"per-pod-1": noUsage, "total-1": noUsage,
		})
	})
	t.Run("lean series", func(t *testing.T) {
		deleteSeries(t, prometheus, `{__name__=~".*(target_metric|status_condition|pod_status_ready.*|pod_created)"}`)
		recording.judge(t, prometheus, "", map[string]string{
			"throttled-1": "CPU limit", "queue-1": noStatus, "latency-1": noStatus,
			"per-pod-1": noStatus, "total-1": noStatus,
			"retuned-1": "does not give the record", // no series is left to show the change of target
		})
	})
}

func (r twins) judge(t *testing.T, prometheus, selector string, declined map[string]string) {
	tune := func(more ...string) map[string]*tuning {
		return run(t, append(more, "-f", twinsDir+"ran.yaml", "--try", twinsDir+"tried.yaml", "-o", "json",
			"--prometheus.url="+prometheus, "--prometheus.selector="+selector,
			"--since="+r.To.Sub(r.From).String(), "--until="+r.To.Format(time.RFC3339))...).want(t, 0).tunings(t)
	}
	all, step := tune("-A"), time.Duration(r.StepSeconds)*time.Second
	var misses []float64
	for name, pair := range r.Pairs {
		hpa := all[name+"/web"]
		if words, isDeclined := declined[name]; isDeclined {
			if hpa.Trust == "good" {
				t.Errorf("%s is trusted", name)
			}
			hpa.want(t, hpa.Trust, words)
			continue
		}
		if pair.Factor != 1 {
			hpa = tune("-n", name, fmt.Sprint("--load=", pair.Factor))[name+"/web"]
		}
		hpa.want(t, "good")
		hpa.Ran.wantWithin(t, closeToTwin, truth{r.From, step, pair.Ran}, name+"'s record")
		miss := hpa.Tried.wantWithin(t, closeToTwin, truth{r.From, step, pair.Twin}, name+"'s trial")
		misses = append(misses, miss.podHours)
	}
	slices.Sort(misses)
	median := misses[len(misses)/2]
	t.Logf("%d pairs are off by %.1f%% in pod-hours on the median, and %.1f%% at most",
		len(misses), 100*median, 100*slices.Max(misses))
	if median > closeOnMedian {
		t.Errorf("the median is over %.1f%%", 100*closeOnMedian)
	}
}

func deleteSeries(t *testing.T, prometheus, selector string) {
	t.Helper()
	response, err := http.PostForm(prometheus+"/api/v1/admin/tsdb/delete_series", url.Values{"match[]": {selector}})
	testbed.Check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		t.Fatalf("deleting %s: %s", selector, response.Status)
	}
}
