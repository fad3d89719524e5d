package deploy_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

// end is the last minute of a timeline.
const end = 100

const (
	sinceMetric  = "hpa_doctor_problem_since_timestamp_seconds"
	hpaSource    = "horizontalpodautoscalers.autoscaling"
	ownNamespace = `namespace="hpa-doctor"`
)

type object = map[string]any

// span is a range of minutes, both ends included.
type span struct{ from, to int }

var always = span{0, end}

// timeline is what Prometheus scrapes during an incident, and the alerts that must follow.
type timeline struct {
	samples map[string]map[int]int // by series, then minute
	alerts  map[string]span        // by label set
	// shown holds the problems of each process, by its target's labels, then minute.
	shown map[string]map[int][]showing
	// gaps take samples away again, once all are there.
	gaps []func()
	// clusterLabel names the cluster on every target.
	clusterLabel string
	// overwritesNamespace gives every series the exporter's namespace, and renames the HPA's.
	overwritesNamespace bool
}

// showing is a fault that began in a minute.
type showing struct {
	fault
	began int
}

func newTimeline() *timeline {
	return &timeline{
		samples: map[string]map[int]int{}, alerts: map[string]span{}, shown: map[string]map[int][]showing{},
		clusterLabel: "cluster",
	}
}

// exporter is one scraped process.
type exporter struct {
	*timeline
	labels string
	life   span
}

// process adds an exporter that is a cluster's only shard. An empty cluster is no label at all.
func (tl *timeline) process(cluster, instance string, life span) exporter {
	return tl.shard(cluster, instance, life, 0, 1)
}

func (tl *timeline) shard(cluster, instance string, life span, ordinal, total int) exporter {
	e := exporter{tl, fmt.Sprintf("job=%q, instance=%q", "hpa-doctor", instance), life}
	if cluster != "" {
		e.labels += fmt.Sprintf(", %s=%q", tl.clusterLabel, cluster)
	}
	e.set("hpa_doctor_build_info", "", always, 1)
	e.set("process_start_time_seconds", "", always, life.from*60)
	e.set("hpa_doctor_total_shards", fmt.Sprintf(`shard_ordinal="%d"`, ordinal), always, total)
	e.source(hpaSource, always, 1)
	return e
}

func (e exporter) set(metric, labels string, when span, value int) {
	if e.overwritesNamespace {
		labels = ownNamespace + ", " + strings.Replace(labels, "namespace=", "exported_namespace=", 1)
	}
	series := fmt.Sprintf("%s{%s, %s}", metric, e.labels, labels)
	if e.samples[series] == nil {
		e.samples[series] = map[int]int{}
	}
	for minute := max(when.from, e.life.from); minute <= min(when.to, e.life.to); minute++ {
		e.samples[series][minute] = value
	}
}

func (e exporter) source(name string, when span, up int) {
	e.set("hpa_doctor_source_up", fmt.Sprintf("source=%q", name), when, up)
}

// lose drops the process's samples in a span, of the series that hold some text.
func (e exporter) lose(text string, when span) {
	e.gaps = append(e.gaps, func() {
		for series, values := range e.samples {
			if strings.Contains(series, e.labels) && strings.Contains(series, text) {
				maps.DeleteFunc(values, func(minute, _ int) bool { return when.from <= minute && minute <= when.to })
			}
		}
	})
}

// loads is the time in which a process has listed the HPAs and not yet the pods, so it shows no HPA.
func (e exporter) loads(when span) {
	e.lose("horizontalpodautoscaler=", when)
	e.source("pods", always, 1)
	e.source("pods", when, 0)
}

// failScrapes loses the scrape of every nth minute in a span.
func (e exporter) failScrapes(when span, nth int) {
	for minute := when.from; minute <= when.to; minute += nth {
		e.lose("", span{minute, minute})
	}
}

// fault is a problem of one HPA. Unless it says otherwise it is critical, and in the namespace shop.
type fault struct {
	namespace, hpa, culprit string
	reason                  reason.Reason
	severity                reason.Severity
	cause                   report.Cause
	// deleted means that the HPA goes when the fault does.
	deleted bool
}

func (f fault) identity() string {
	namespace, name := cmp.Or(f.namespace, "shop"), cmp.Or(f.hpa, "web")
	return fmt.Sprintf("namespace=%q, horizontalpodautoscaler=%q", namespace, name)
}

// labels are those of the fault's own alert.
func (f fault) labels() string { return fmt.Sprintf("%s, reason=%q", f.identity(), f.reason) }

func (s showing) report() *report.Report {
	problem := report.Problem{
		Reason: s.reason, Severity: cmp.Or(s.severity, reason.Critical), Culprit: s.culprit, Cause: s.cause,
		Since: new(time.Unix(int64(s.began*60), 0)),
	}
	namespace, name := cmp.Or(s.namespace, "shop"), cmp.Or(s.hpa, "web")
	return &report.Report{Namespace: namespace, Name: name, Problems: []report.Problem{problem}}
}

func reportsOf(shown []showing) (reports []*report.Report) {
	for _, s := range shown {
		reports = append(reports, s.report())
	}
	return reports
}

func faultOf(f report.Finding) fault {
	return fault{namespace: f.HPA.Namespace, hpa: f.HPA.Name, reason: f.Reason}
}

func (f fault) at(severity reason.Severity) fault {
	f.severity = severity
	return f
}

// nth is the same fault on another HPA.
func (f fault) nth(i int) fault {
	f.hpa = "web-" + strconv.Itoa(i)
	return f
}

// blaming is the same fault with a culprit of its own.
func (f fault) blaming(culprit string) fault {
	f.culprit = culprit
	return f
}

// incidentOf gives the labels of the widespread alert on the incident that a fault is last in.
func (tl *timeline) incidentOf(f fault) string {
	for minute := end; minute >= 0; minute-- {
		for _, process := range slices.Sorted(maps.Keys(tl.shown)) {
			for _, incident := range report.Incidents(reportsOf(tl.shown[process][minute])) {
				isMember := func(member report.Finding) bool { return faultOf(member).labels() == f.labels() }
				if slices.ContainsFunc(incident.Findings, isMember) {
					return fmt.Sprintf("reason=%q, incident_id=%q", f.reason, incident.ID)
				}
			}
		}
	}
	panic("no incident has " + f.labels())
}

// reports shows a fault from the minute in which it began, or from the start of the process.
func (e exporter) reports(f fault, when span) { e.reportsSince(f, max(when.from, e.life.from), when) }

func (e exporter) reportsSince(f fault, began int, when span) {
	exists := always
	if f.deleted {
		exists = when
	}
	e.set("hpa_doctor_broken", f.identity(), exists, 0)
	if e.shown[e.labels] == nil {
		e.shown[e.labels] = map[int][]showing{}
	}
	for minute := max(when.from, e.life.from); minute <= min(when.to, e.life.to); minute++ {
		e.shown[e.labels][minute] = append(e.shown[e.labels][minute], showing{f, began})
	}
}

// export gives one minute's problems their series. The incidents are the exporter's own.
func (e exporter) export(minute int) {
	now, reports := span{minute, minute}, reportsOf(e.shown[e.labels][minute])
	for _, r := range reports {
		p := &r.Problems[0]
		f := faultOf(report.Finding{HPA: r, Problem: p})
		labels := fmt.Sprintf("%s, severity=%q", f.labels(), p.Severity)
		e.set("hpa_doctor_problem", labels, now, 1)
		e.set(sinceMetric, fmt.Sprintf("%s, culprit=%q", labels, p.Culprit), now, int(p.Since.Unix()))
		if p.Severity == reason.Critical {
			e.set("hpa_doctor_broken", f.identity(), now, 1)
		}
	}
	for _, incident := range report.Incidents(reports) {
		for _, member := range incident.Findings {
			labels := fmt.Sprintf("%s, incident_id=%q", faultOf(member).labels(), incident.ID)
			e.set("hpa_doctor_incident_member", labels, now, 1)
		}
	}
}

// inputs is promtool's input for the whole timeline.
func (tl *timeline) inputs() (inputs []object) {
	for process, minutes := range tl.shown {
		for minute := range minutes {
			exporter{tl, process, always}.export(minute)
		}
	}
	for _, gap := range tl.gaps {
		gap()
	}
	for _, series := range slices.Sorted(maps.Keys(tl.samples)) {
		inputs = append(inputs, object{"series": series, "values": seriesValues(tl.samples[series])})
	}
	return inputs
}

// fires expects an alert to fire without a break throughout a span, and at no other time.
func (tl *timeline) fires(alert string, severity reason.Severity, when span, labels ...string) {
	if alert != "HPABroken" && alert != "HPAImpaired" {
		labels = append(labels, ownNamespace)
	}
	tl.alerts[fmt.Sprintf("{alertname=%q, severity=%q, %s}", alert, severity, strings.Join(labels, ", "))] = when
}

// check has promtool evaluate the rules over the timeline. Any alert that was not expected fails it.
func (tl *timeline) check(t *testing.T, rules []byte) {
	t.Helper()
	var queries []object
	inputs, last := tl.inputs(), tl.lastMinuteOfInterest()
	const firingMinutes = `sum without (alertstate) (ALERTS{alertstate="firing"}) * time() / 60`
	// Matching the first minute, the last and the number of minutes leaves no room for a second page.
	for function, value := range map[string]func(span) int{
		"min_over_time":   func(s span) int { return s.from },
		"max_over_time":   func(s span) int { return s.to },
		"count_over_time": func(s span) int { return s.to - s.from + 1 },
	} {
		var samples []object
		for labels, when := range tl.alerts {
			samples = append(samples, object{"labels": labels, "value": value(when)})
		}
		queries = append(queries, object{
			"expr":      fmt.Sprintf("%s((%s)[%dm:1m])", function, firingMinutes, last+1),
			"eval_time": fmt.Sprintf("%dm", last), "exp_samples": samples,
		})
	}
	promtoolTest(t, rules, object{"interval": "1m", "input_series": inputs, "promql_expr_test": queries})
}

// lastMinuteOfInterest leaves time for HPADoctorAbsent after the last change, and for an alert to outstay its span.
// Each minute that promtool plays costs time.
func (tl *timeline) lastMinuteOfInterest() int {
	last := 0
	for _, when := range tl.alerts {
		last = max(last, when.to+1)
	}
	for series, values := range tl.samples {
		for minute := range end {
			now, present := values[minute]
			next, stays := values[minute+1]
			if now != next || present != stays || present && strings.HasPrefix(series, sinceMetric) {
				last = max(last, minute+16)
			}
		}
	}
	return min(end, last)
}

// seriesValues marks a series stale when it ends, as a scrape does.
func seriesValues(samples map[int]int) string {
	values := make([]string, end+1)
	for minute := range values {
		_, before := samples[minute-1]
		switch value, present := samples[minute]; {
		case present:
			values[minute] = strconv.Itoa(value)
		case before:
			values[minute] = "stale"
		default:
			values[minute] = "_"
		}
	}
	return strings.Join(values, " ")
}

func promtoolTest(t *testing.T, rules []byte, test object) {
	t.Helper()
	dir := t.TempDir()
	suite, err := yaml.Marshal(object{
		"rule_files": []string{"rules.yaml"}, "evaluation_interval": "1m", "tests": []object{test},
	})
	testbed.Check(t, err)
	testbed.Check(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rules, 0o644))
	testbed.Check(t, os.WriteFile(filepath.Join(dir, "test.yaml"), suite, 0o644))
	run(t, "promtool", "test", "rules", filepath.Join(dir, "test.yaml"))
}

// run needs the program on PATH.
func run(t *testing.T, program string, args ...string) {
	t.Helper()
	command := exec.Command(testbed.Require(t, program, ""), args...)
	command.Env = append(os.Environ(), "GOGC=800", "GOMAXPROCS=1") // or promtool spends a third of its time on garbage
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
}

// withoutAnnotations spares promtool from writing every page anew in each minute.
func withoutAnnotations(t *testing.T, rules []byte) []byte {
	var file map[string][]struct {
		Name  string   `json:"name"`
		Rules []object `json:"rules"`
	}
	testbed.Check(t, yaml.Unmarshal(rules, &file))
	for _, rule := range file["groups"][0].Rules {
		delete(rule, "annotations")
	}
	rules, err := yaml.Marshal(file)
	testbed.Check(t, err)
	return rules
}

// play runs incidents against one rules file.
func play(t *testing.T, rules []byte, incidents map[string]func(*timeline)) {
	path := filepath.Join(t.TempDir(), "rules.yaml")
	testbed.Check(t, os.WriteFile(path, rules, 0o644))
	run(t, "promtool", "check", "rules", "--lint-fatal", path)
	rules = withoutAnnotations(t, rules)
	for name, incident := range incidents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tl := newTimeline()
			incident(tl)
			tl.check(t, rules)
		})
	}
}
