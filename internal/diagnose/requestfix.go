package diagnose

import (
	"math"
	"slices"

	"hpa-doctor/internal/snapshot"
)

// injectorSettings holds, for well-known injected sidecars, the pod annotations that set their requests.
var injectorSettings = map[string]map[string]string{
	"istio-proxy": {snapshot.CPU: "sidecar.istio.io/proxyCPU", snapshot.Memory: "sidecar.istio.io/proxyMemory"},
	"linkerd-proxy": {snapshot.CPU: "config.linkerd.io/proxy-cpu-request",
		snapshot.Memory: "config.linkerd.io/proxy-memory-request"},
}

func (v *facts) requestFix(m *metric, s shortfall) fix {
	if !s.own {
		return v.foreignRequestFix(m, s)
	}
	w, value := v.Target.Workload, v.suggestedRequest(m, s)
	if w == nil || w.Template == nil {
		return v.onTemplate(advise("Set resources.requests.%s (say, %s) for container %s wherever %s defines its pods.",
			m.Name, value, s.container, v.targetName()))
	}
	i := slices.IndexFunc(w.Template, func(c snapshot.Container) bool { return c.Name == s.container })
	if i < 0 {
		setting := "the injector's settings"
		if annotation := injectorSettings[s.container][m.Name]; annotation != "" {
			setting = "the pod annotation " + annotation
		}
		return advise("Container %s is not in the pod template, so it is injected or left from an earlier one. "+
			"Give it a %s request through %s and replace the pods, "+
			"or use a ContainerResource metric that names the application's container.", s.container, m.Name, setting)
	}
	if request, _ := w.Template[i].Requests.Of(m.Name); request > 0 {
		if w.Partition > 0 {
			return advise("The template already has the request, "+
				"and the pods below the partition of %d keep the old one. "+
				"Lower the partition of %s, which restarts them.", w.Partition, v.targetName())
		}
		return advise("The template already has the request and older pods do not. "+
			"Finish the rollout of %s, or delete those pods, such as %s.", v.targetName(), s.pods[0].Name)
	}
	field := "containers"
	if w.Template[i].Sidecar {
		field = "initContainers"
	}
	remedy := advise("Set resources.requests.%s on container %s of %s. %s is a starting point: "+
		"use what it really needs.",
		m.Name, s.container, v.targetName(), value)
	container := object{"name": s.container, "resources": object{"requests": object{m.Name: value}}}
	template := object{"spec": object{field: []object{container}}}
	return v.onTemplate(remedy, v.patch(v.targetResource(), "strategic", object{"spec": object{"template": template}}))
}

func (v *facts) foreignRequestFix(m *metric, s shortfall) fix {
	remedy := advise("Give %s labels that %s does not match, or a %s request on container %s.",
		s.name, v.Target.Scale.Selector, m.Name, s.container)
	if slices.ContainsFunc(s.pods, func(p snapshot.SelectedPod) bool { return p.Live() }) {
		return remedy
	}
	remedy.advice += " Finished pods count too, until they are deleted, which also takes their logs."
	if len(s.pods) > mostNamed {
		return remedy
	}
	command := []string{"delete"}
	for _, pod := range s.pods {
		command = append(command, "pod/"+pod.Name)
	}
	return remedy.run(v.kubectl(command...))
}

// suggestedRequest is a round figure at which the use seen now would meet the target, so
// that the fix sets off no scaling.
func (v *facts) suggestedRequest(m *metric, s shortfall) string {
	step := 100.0
	if m.Name == snapshot.Memory {
		step = 128 << 20 * 1000
	}
	needed := step
	for _, pod := range s.pods {
		if v.Samples == nil || m.Target <= 0 {
			break
		}
		if sample := v.Samples.Of(pod.Name); sample != nil {
			usage, _ := sample.Usage(m.Name, s.container)
			needed = max(needed, math.Ceil(usage*100/m.Target/step)*step)
		}
	}
	if c := s.pods[0].Container(s.container); c != nil {
		if limit, _ := c.Limits.Of(m.Name); limit > 0 {
			needed = min(needed, limit)
		}
	}
	return amount(m.Name, needed)
}
