package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// podsSpeakFor reports whether the pods at hand can settle a question about a metric.
// Admission changes pods and not templates, so in a dump a template counts only where the controller agrees.
func podsSpeakFor(v *facts, m *explain.Metric) bool {
	if !m.FromSamples() || v.RealPods || !v.PodsKnown() {
		return m.FromSamples() && v.RealPods
	}
	said := m.Complaint()
	aboutRequests := said == explain.LacksRequest || prose.Mentions(m.Message, "matched known pods")
	aboutContainer := said == explain.LacksContainer || said == explain.NoUsableValues && m.Container != ""
	return v.IsManifest() || aboutRequests || aboutContainer
}

// containersLacking returns the names of a pod's containers that keep a utilization metric from being worked out.
func containersLacking(v *facts, m *explain.Metric, pod *snapshot.Pod, allZero bool) (names []string) {
	if _, ok := replicas.Request(pod, m.Metric, v.HonoursPodLevel()); ok && !allZero {
		return nil
	}
	for _, c := range replicas.Counted(pod, m.Metric) {
		if _, ok := c.Requests.Of(m.Name); !ok || allZero {
			names = append(names, c.Name)
		}
	}
	return names
}

// requestsSumToZero reports whether every pod has its requests and those of the live ones are all 0.
func requestsSumToZero(v *facts, m *explain.Metric) bool {
	anyLive := false
	for _, pod := range v.Pods {
		request, ok := replicas.Request(pod.Pod, m.Metric, v.HonoursPodLevel())
		if !ok || request > 0 && pod.Live() {
			return false
		}
		anyLive = anyLive || pod.Live()
	}
	return anyLive
}

// shortfall is one container that lacks a request, in the pods of one workload.
type shortfall struct {
	container string
	zero      bool
	*podGroup
}

func findShortfalls(v *facts, m *explain.Metric) (found []shortfall) {
	if m.Goal != snapshot.Utilization || !isServed(m.Name) || !podsSpeakFor(v, m) {
		return nil
	}
	zero := requestsSumToZero(v, m)
	var containers []string
	for _, pod := range v.Pods {
		for _, name := range containersLacking(v, m, pod.Pod, zero) {
			containers = appendNew(containers, name)
		}
	}
	slices.Sort(containers)
	for _, name := range containers {
		lacks := func(p snapshot.SelectedPod) bool {
			return slices.Contains(containersLacking(v, m, p.Pod, zero), name)
		}
		for _, group := range groupPods(v.Pods, lacks) {
			found = append(found, shortfall{name, zero, group})
		}
	}
	return found
}

var blamedContainer = regexp.MustCompile(`in container (\S+)`)

func missingRequests(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) (found []finding) {
		for _, s := range findShortfalls(v, m) {
			lack, where := "has no "+m.Name+" request", s.describe()
			if s.zero {
				lack = "requests 0 " + m.Name
			}
			var fix remedy.Fix
			if s.own {
				s.name = v.TargetName()
				where, fix = s.describe(), v.fix.AddRequest(m, s.container, s.pods)
			} else {
				where += ", which the selector also matches"
				fix = v.fix.ExcludePods(m, s.container, s.name, s.pods)
			}
			found = append(found, finding{
				reason: reason.MissingRequests, severity: byMetric, culprit: s.container, needs: podsAndScale,
				message: fmt.Sprintf("Container %s %s in %s, so %s utilization cannot be worked out.",
					s.container, lack, where, m.Name),
				fix: fix, position: containerPosition(s),
				Timing: Timing{Since: times.Latest(s.oldest.Time(), cmp.Or(m.Since, v.HPA.SpecWritten.Time()))},
			})
		}
		if len(found) > 0 || v.RealPods || m.Complaint() != explain.LacksRequest {
			return found
		}
		container := prose.Extract(blamedContainer, m.Message)
		return []finding{{
			reason: reason.MissingRequests, severity: byMetric, culprit: cmp.Or(container, v.HPA.Target.Name),
			Timing: Timing{Since: m.Since},
			message: fmt.Sprintf("The controller finds a %s request missing, and names only the first: %s.",
				m.Name, prose.Quoted(m.Message)),
			fix: v.fix.OnTemplate(remedy.Advise("Set resources.requests.%s on every container in the pods of %s, "+
				"injected sidecars included.", m.Name, v.TargetName())),
		}}
	})
}

func containerPosition(s shortfall) snapshot.Position {
	if file := s.pods[0].File; file != nil {
		return cmp.Or(file.Containers[s.container], file.Start)
	}
	return snapshot.Position{}
}
