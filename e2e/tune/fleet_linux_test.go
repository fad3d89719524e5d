package tune

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"hpa-doctor/internal/testbed"
)

const (
	week = 7 * 24 * time.Hour
	// The fleet is copies of one workload, since a week of 300 would take hours to backfill.
	fleetNamespaces, perNamespace = 6, 50
	original                      = "web00"
)

func copyName(i int) string { return fmt.Sprintf("web%02d", i) }

// BenchmarkFleet runs the binary on a week of 300 HPAs, at 30-second scrapes.
func BenchmarkFleet(b *testing.B) {
	w := newWorkload("shop", waves(week, 24*time.Hour))
	w.name, w.request, w.settings = original, 500, settings{target: 40, min: 3, max: 40}
	var history samples
	history.record(w, usual.dropping("status_target_metric"))
	var manifests strings.Builder
	for i := range fleetNamespaces * perNamespace {
		w.namespace, w.name = fmt.Sprint("team", i/perNamespace), copyName(i%perNamespace)
		manifests.WriteString(w.manifest())
	}
	fleet := &multiplier{b: b, prometheus: servePrometheus(b, history.blocks(b)), answers: map[string]string{}}
	args := append(period(0, week), "-A", "-f", writeFile(b, "fleet.yaml", manifests.String()),
		"--prometheus.url="+gateway(b, fleet.prometheus, fleet.answer))

	for b.Loop() {
		fleet.queries = 0
		done := start(b, args...)
		peak := peakMemory(b, done.Process.Pid)
		done.wait().want(b, 0, "300 HPAs", "The advice frees")
		if strings.Contains(done.stdout.String(), "none:") {
			b.Fatalf("some HPAs got no advice:\n%s", &done.stdout)
		}
		cpu := done.ProcessState.UserTime() + done.ProcessState.SystemTime()
		b.ReportMetric(cpu.Seconds()/(fleetNamespaces*perNamespace), "CPU-s/HPA")
		b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
		b.ReportMetric(float64(fleet.queries)/fleetNamespaces, "queries/namespace")
	}
}

// peakMemory follows a process to its end. Its rusage would not do: that starts from the parent's memory.
func peakMemory(b *testing.B, pid int) (bytes uint64) {
	process, err := procfs.NewProc(pid)
	testbed.Check(b, err)
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, err := process.NewStatus()
		if err != nil || status.VmHWM == 0 {
			return bytes
		}
		bytes = status.VmHWM
	}
}

// multiplier answers for any namespace with a real Prometheus' series of the original, once for each copy.
type multiplier struct {
	b          *testing.B
	prometheus string

	mutex   sync.Mutex
	answers map[string]string
	queries int
}

var anyTeam = regexp.MustCompile(`team\d+`)

func (m *multiplier) answer(w http.ResponseWriter, r *http.Request, _ func()) {
	query := anyTeam.ReplaceAllString(r.FormValue("query"), "shop")
	r.Form.Set("query", query)
	var answer struct {
		Data struct {
			ResultType string
			Result     []json.RawMessage
		}
	}
	if err := json.Unmarshal([]byte(m.ofOriginal(r)), &answer); err != nil {
		m.b.Error(err)
	}
	var all []string
	for _, series := range answer.Data.Result {
		text := string(series)
		all = append(all, text)
		for i := 1; i < perNamespace && strings.Contains(text, original); i++ {
			all = append(all, strings.ReplaceAll(text, original, copyName(i)))
		}
	}
	fmt.Fprintf(w, `{"status":"success","data":{"resultType":%q,"result":[%s]}}`,
		answer.Data.ResultType, strings.Join(all, ","))
}

func (m *multiplier) ofOriginal(r *http.Request) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.queries++
	key := r.Form.Encode()
	if m.answers[key] == "" {
		m.answers[key] = forward(m.b, m.prometheus, r)
	}
	return m.answers[key]
}
