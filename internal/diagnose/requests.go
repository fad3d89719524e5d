package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// podsSpeakFor reports whether the pods at hand can settle a question about a metric.
// Admission changes pods and not templates, so in a dump a template counts only where the controller agrees.
func (v *facts) podsSpeakFor(m *metric) bool {
	if !m.FromSamples() || v.realPods || !v.PodsKnown() {
		return m.FromSamples() && v.realPods
	}
	said := m.complaint()
	aboutRequests := said == lacksRequest || mentions(m.message, "matched known pods")
	aboutContainer := said == lacksContainer || said == noUsableValues && m.Container != ""
	return v.isManifest() || aboutRequests || aboutContainer
}

func isServed(resource string) bool { return resource == snapshot.CPU || resource == snapshot.Memory }

// lacking returns the names of a pod's containers that keep a utilization metric from being worked out.
func (v *facts) lacking(m *metric, pod *snapshot.Pod, allZero bool) (names []string) {
	if _, ok := replicas.Request(pod, m.Metric, v.honoursPodLevel()); ok && !allZero {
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
func (v *facts) requestsSumToZero(m *metric) bool {
	anyLive := false
	for _, pod := range v.Pods {
		request, ok := replicas.Request(pod.Pod, m.Metric, v.honoursPodLevel())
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

func (v *facts) shortfalls(m *metric) (found []shortfall) {
	if m.Goal != snapshot.Utilization || !isServed(m.Name) || !v.podsSpeakFor(m) {
		return nil
	}
	zero := v.requestsSumToZero(m)
	var containers []string
	for _, pod := range v.Pods {
		for _, name := range v.lacking(m, pod.Pod, zero) {
			containers = appendNew(containers, name)
		}
	}
	slices.Sort(containers)
	for _, name := range containers {
		lacks := func(p snapshot.SelectedPod) bool { return slices.Contains(v.lacking(m, p.Pod, zero), name) }
		for _, group := range groupPods(v.Pods, lacks) {
			found = append(found, shortfall{name, zero, group})
		}
	}
	return found
}

var blamedContainer = regexp.MustCompile(`in container (\S+)`)

func missingRequests(v *facts) []finding {
	return v.eachMetric(func(m *metric) (found []finding) {
		for _, s := range v.shortfalls(m) {
			lack, where := "has no "+m.Name+" request", s.describe()
			if s.zero {
				lack = "requests 0 " + m.Name
			}
			if s.own {
				s.name = v.targetName()
				where = s.describe()
			} else {
				where += ", which the selector also matches"
			}
			found = append(found, finding{
				reason: reason.MissingRequests, severity: byMetric, culprit: s.container, needs: podsAndScale,
				message: fmt.Sprintf("Container %s %s in %s, so %s utilization cannot be worked out.",
					s.container, lack, where, m.Name),
				fix: v.requestFix(m, s), position: v.containerPosition(s),
				Timing: Timing{Since: latest(s.oldest.Time(), cmp.Or(m.since, v.HPA.SpecWritten.Time()))},
			})
		}
		if len(found) > 0 || v.realPods || m.complaint() != lacksRequest {
			return found
		}
		container := extract(blamedContainer, m.message)
		return []finding{{
			reason: reason.MissingRequests, severity: byMetric, culprit: cmp.Or(container, v.HPA.Target.Name),
			Timing: Timing{Since: m.since},
			message: fmt.Sprintf("The controller finds a %s request missing, and names only the first: %s.",
				m.Name, quoted(m.message)),
			fix: v.onTemplate(advise("Set resources.requests.%s on every container in the pods of %s, "+
				"injected sidecars included.", m.Name, v.targetName())),
		}}
	})
}

func (v *facts) containerPosition(s shortfall) snapshot.Position {
	if file := s.pods[0].File; file != nil {
		return cmp.Or(file.Containers[s.container], file.Start)
	}
	return snapshot.Position{}
}

func containerNotFound(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if m.Type != snapshot.ContainerMetric {
			return nil
		}
		var existing []string
		with, without := 0, 0
		for _, pod := range v.Pods {
			if pod.Container(m.Container) != nil {
				with++
				continue
			}
			without++
			for _, c := range pod.Containers {
				existing = appendNew(existing, c.Name)
			}
		}
		slices.Sort(existing)
		f := finding{
			reason: reason.ContainerNotFound, severity: byMetric, culprit: m.Container, needs: podsAndScale,
			Timing: Timing{Since: cmp.Or(m.since, latest(v.HPA.SpecWritten.Time(), v.podsChanged()))},
		}
		mayBeInjected := !v.realPods && injectorSettings[m.Container] != nil
		switch {
		case v.podsSpeakFor(m) && with == 0 && without > 0 && !mayBeInjected:
			f.message = fmt.Sprintf("The metric names container %s, and the pods of %s have only %s.",
				m.Container, v.targetName(), list(existing))
			f.fix = v.onHPA(advise("Name one of those containers in the metric."))
			if meant, ok := nearest(m.Container, existing); ok || len(existing) == 1 {
				meant = cmp.Or(meant, existing[0])
				f.fix = v.setMetric(advise("Name container %s in the metric.", meant), m, containerField, meant)
			}
		// Whether one pod without the container stops the metric depends on the release, so
		// the controller has to say so.
		case m.complaint() == lacksContainer && (without > 0 || !v.realPods):
			f.message = fmt.Sprintf("Not every selected pod has container %s: %s.", m.Container, quoted(m.message))
			f.fix = advise("Finish the rollout that adds or renames container %s, "+
				"or remove the pods without it from the selector.", m.Container)
		default:
			return nil
		}
		return []finding{f}
	})
}
