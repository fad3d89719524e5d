package prom

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

// Every query takes the maximum over a series' copies before it sums or joins anything. Copies come from
// a second scrape job, a pair of servers, or a restarted container beside its remains.

const (
	hpaSeries = "kube_horizontalpodautoscaler_"
	hpaLabel  = "horizontalpodautoscaler"
	cpuSeries = "container_cpu_usage_seconds_total"
	// podMark is added to each pod's value before a sum, so that one pass over the samples gives both the total
	// and the number of pods. No workload has so many cores, or gibibytes.
	podMark  = 100_000
	gibibyte = 1 << 30
)

// matcher is one label matcher. A shell may have taken the quotes off its value.
var matcher = regexp.MustCompile(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*` +
	`("(?:[^"\\]|\\.)*"|'[^'\\]*'|[^\s,"'{}]+)\s*(,|$)`)

// ParseSelector reads label matchers, as in cluster="prod", with or without braces.
func ParseSelector(text string) ([]string, error) {
	var matchers []string
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "{"), "}")
	for strings.TrimSpace(text) != "" {
		parts := matcher.FindStringSubmatch(text)
		if parts == nil {
			return nil, errors.New(`--prometheus.selector takes label matchers, such as cluster="prod",env=~"eu-.*"`)
		}
		value := parts[3]
		if !strings.ContainsAny(value[:1], `"'`) {
			value = strconv.Quote(value)
		}
		matchers, text = append(matchers, parts[1]+parts[2]+value), text[len(parts[0]):]
	}
	return matchers, nil
}

// scope writes the queries for some HPAs of one namespace.
type scope struct {
	// common holds the matchers of every selector.
	common []string
	// prefixes is a pattern for the names of the pods and their owners.
	prefixes string
	// window is how far back a rate looks.
	window time.Duration
	// podRowsOnly means that cAdvisor names no container, as with Docker.
	podRowsOnly bool
	// noOwners means that kube_pod_owner is missing, so a pod's name has to tell its owner.
	noOwners bool
}

func oneOf(label string, names []string) string {
	return fmt.Sprintf("%s=~%q", label, alternatives(names))
}

func alternatives(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	slices.Sort(quoted)
	return strings.Join(slices.Compact(quoted), "|")
}

// prefixesOf allows for Kubernetes cutting a long name short before it adds a suffix.
func prefixesOf(owners []string) string {
	const neverCut = 50
	var starts []string
	for _, name := range owners {
		starts = append(starts, (name + "-")[:min(len(name)+1, neverCut)])
	}
	return "(" + alternatives(starts) + ").*"
}

func (s *scope) series(name string, matchers ...string) string {
	return name + "{" + strings.Join(slices.Concat(s.common, matchers), ",") + "}"
}

func (s *scope) podSeries(name string, matchers ...string) string {
	return s.series(name, append(matchers, fmt.Sprintf("pod=~%q", s.prefixes))...)
}

// containerSeries leaves out the row for the whole pod and the pause container, unless there is nothing else.
func (s *scope) containerSeries(name, container string) string {
	switch {
	case container != "":
		return s.podSeries(name, fmt.Sprintf("container=%q", container))
	case s.podRowsOnly:
		return s.podSeries(name, `container=""`)
	}
	return s.podSeries(name, `container!=""`, `container!="POD"`)
}

func over(selector string, window time.Duration) string {
	return fmt.Sprintf("%s[%s]", selector, model.Duration(window.Round(time.Second)))
}

// owners has a 1 for each pod, with its owner. The modifier is an offset, or "".
func (s *scope) owners(modifier string) string {
	if s.noOwners {
		pods := fmt.Sprintf("group by (pod) (%s%s)", s.containerSeries(cpuSeries, ""), modifier)
		return fmt.Sprintf(`label_replace(%s, "owner_name", "$1", "pod", "(.+)-[^-]+")`, pods)
	}
	return fmt.Sprintf("group by (pod, owner_kind, owner_name) (%s%s)",
		s.podSeries("kube_pod_owner", `owner_is_controller!="false"`), modifier)
}

// byOwner sums a value of each pod, with podMark. The owners are the "many" side, since a pod may change hands.
func (s *scope) byOwner(owners, perPod string) string {
	return fmt.Sprintf("sum by (owner_kind, owner_name, settled) ((%s) * on (pod) group_left () ((%s) + %d))",
		owners, perPod, podMark)
}

// containerUse is in cores or gibibytes. irate takes the last two samples, as metrics-server does.
func (s *scope) containerUse(r record.Resource) string {
	if r.Name == snapshot.Memory {
		samples := over(s.containerSeries("container_memory_working_set_bytes", r.Container), s.window)
		return fmt.Sprintf("max by (pod, container) (last_over_time(%s)) / %d", samples, gibibyte)
	}
	return fmt.Sprintf("max by (pod, container) (irate(%s))", over(s.containerSeries(cpuSeries, r.Container), s.window))
}

// usage sums a resource by owner, with the pods that have settled apart from the others.
func (s *scope) usage(r record.Resource) string {
	old := s.owners(" offset " + model.Duration(record.SettledAge).String())
	unready := fmt.Sprintf("min_over_time(%s) == 0", over(s.readiness(), s.window))
	settled := fmt.Sprintf("%s and on (pod) %s unless on (pod) (%s)", s.owners(""), old, unready)
	owners := fmt.Sprintf(`label_replace(%s, "settled", "true", "pod", ".*") or on (pod) %s`, settled, s.owners(""))
	return s.byOwner(owners, fmt.Sprintf("sum by (pod) (%s)", s.containerUse(r)))
}

// perContainer is the requests or the limits of the containers that an HPA counts, native sidecars among them.
func (s *scope) perContainer(amounts string, r record.Resource) string {
	matchers := []string{fmt.Sprintf("resource=%q", r.Name)}
	if r.Container != "" {
		matchers = append(matchers, fmt.Sprintf("container=%q", r.Container))
	}
	return fmt.Sprintf("max by (pod, container) (%s or (%s and on (pod, container) %s))",
		s.podSeries("kube_pod_container_resource_"+amounts, matchers...),
		s.podSeries("kube_pod_init_container_resource_"+amounts, matchers...),
		s.podSeries("kube_pod_init_container_info", `restart_policy="Always"`))
}

// requests leaves out the pods that have ended, whose series stay until they are deleted.
func (s *scope) requests(r record.Resource) string {
	perPod := fmt.Sprintf("sum by (pod) (%s)", s.perContainer("requests", r))
	if r.Name == snapshot.Memory {
		perPod += fmt.Sprintf(" / %d", gibibyte)
	}
	ended := s.podSeries("kube_pod_status_phase", `phase=~"Failed|Succeeded"`)
	return s.byOwner(s.owners(""), fmt.Sprintf("%s unless on (pod) (%s == 1)", perPod, ended))
}

func (s *scope) limitUse() string {
	shares := fmt.Sprintf("%s / (%s > 0)", s.containerUse(record.PodCPU), s.perContainer("limits", record.PodCPU))
	return s.byOwner(s.owners(""), fmt.Sprintf("max by (pod) (%s)", shares))
}

// startup is the median seconds from creation to readiness. A much longer time is that of a pod that recovered.
func (s *scope) startup() string {
	const longest = 30 * time.Minute
	return fmt.Sprintf("quantile by (owner_kind, owner_name) (0.5, %s * on (pod) group_left () "+
		"(max by (pod) (%s) - max by (pod) (%s) >= 0 < %.0f))",
		s.owners(""), s.podSeries("kube_pod_status_ready_time"), s.podSeries("kube_pod_created"), longest.Seconds())
}

func (s *scope) readiness() string { return s.podSeries("kube_pod_status_ready", `condition="true"`) }

func (s *scope) readyPods() string {
	return s.byOwner(s.owners(""), fmt.Sprintf("max by (pod) (%s)", s.readiness()))
}

// scrapeInterval is the seconds between cAdvisor's last two samples.
func (s *scope) scrapeInterval() string {
	samples := over(s.containerSeries(cpuSeries, ""), 11*time.Minute)
	return fmt.Sprintf("quantile(0.5, idelta(%[1]s) / irate(%[1]s) > 0)", samples)
}

func (s *scope) ofHPAs(name string, hpas []string) string {
	return fmt.Sprintf("max by (%s) (%s)", hpaLabel, s.series(hpaSeries+name, oneOf(hpaLabel, hpas)))
}

// replicas falls back on the count that the HPA found, since one that has never worked desires 0.
func (s *scope) replicas(hpas []string) string {
	return s.ofHPAs("status_desired_replicas", hpas) + " > 0 or " + s.ofHPAs("status_current_replicas", hpas)
}

func (s *scope) metricsOf(name string, hpas []string) string {
	return fmt.Sprintf("max by (%s, metric_name, metric_target_type, container) (%s)",
		hpaLabel, s.series(hpaSeries+name, oneOf(hpaLabel, hpas)))
}

// status leaves out the times at which the HPA was failing, since its status then keeps old values.
func (s *scope) status(hpas []string) string {
	failing := s.series(hpaSeries+"status_condition", oneOf(hpaLabel, hpas),
		`condition="ScalingActive"`, `status="false"`)
	return fmt.Sprintf("%s unless on (%s) (%s == 1)", s.metricsOf("status_target_metric", hpas), hpaLabel, failing)
}
