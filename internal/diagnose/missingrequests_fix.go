package diagnose

import (
	"math"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

// injectorSettings holds, for well-known injected sidecars, the pod annotations that set their requests.
var injectorSettings = map[string]map[string]string{
	"istio-proxy": {snapshot.CPU: "sidecar.istio.io/proxyCPU", snapshot.Memory: "sidecar.istio.io/proxyMemory"},
	"linkerd-proxy": {snapshot.CPU: "config.linkerd.io/proxy-cpu-request",
		snapshot.Memory: "config.linkerd.io/proxy-memory-request"},
}

func requestFix(v *facts, m *explain.Metric, s shortfall) remedy.Fix {
	if !s.own {
		return foreignRequestFix(v, m, s)
	}
	w, value := v.Target.Workload, suggestedRequest(v, m, s)
	if w == nil || w.Template == nil {
		return v.fix.OnTemplate(remedy.Advise("Set resources.requests.%s (say, %s) for container %s wherever %s defines its pods.",
			m.Name, value, s.container, v.TargetName()))
	}
	i := slices.IndexFunc(w.Template, func(c snapshot.Container) bool { return c.Name == s.container })
	if i < 0 {
		setting := "the injector's settings"
		if annotation := injectorSettings[s.container][m.Name]; annotation != "" {
			setting = "the pod annotation " + annotation
		}
		return remedy.Advise("Container %s is not in the pod template, so it is injected or left from an earlier one. "+
			"Give it a %s request through %s and replace the pods, "+
			"or use a ContainerResource metric that names the application's container.", s.container, m.Name, setting)
	}
	if request, _ := w.Template[i].Requests.Of(m.Name); request > 0 {
		if w.Partition > 0 {
			return remedy.Advise("The template already has the request, "+
				"and the pods below the partition of %d keep the old one. "+
				"Lower the partition of %s, which restarts them.", w.Partition, v.TargetName())
		}
		return remedy.Advise("The template already has the request and older pods do not. "+
			"Finish the rollout of %s, or delete those pods, such as %s.", v.TargetName(), s.pods[0].Name)
	}
	field := "containers"
	if w.Template[i].Sidecar {
		field = "initContainers"
	}
	fix := remedy.Advise("Set resources.requests.%s on container %s of %s. %s is a starting point: "+
		"use what it really needs.",
		m.Name, s.container, v.TargetName(), value)
	container := remedy.Object{"name": s.container, "resources": remedy.Object{"requests": remedy.Object{m.Name: value}}}
	template := remedy.Object{"spec": remedy.Object{field: []remedy.Object{container}}}
	return v.fix.OnTemplate(fix, v.fix.Patch(v.fix.TargetResource(), "strategic", remedy.Object{"spec": remedy.Object{"template": template}}))
}

func foreignRequestFix(v *facts, m *explain.Metric, s shortfall) remedy.Fix {
	fix := remedy.Advise("Give %s labels that %s does not match, or a %s request on container %s.",
		s.name, v.Target.Scale.Selector, m.Name, s.container)
	if slices.ContainsFunc(s.pods, func(p snapshot.SelectedPod) bool { return p.Live() }) {
		return fix
	}
	fix.Advice += " Finished pods count too, until they are deleted, which also takes their logs."
	if len(s.pods) > prose.MostNamed {
		return fix
	}
	command := []string{"delete"}
	for _, pod := range s.pods {
		command = append(command, "pod/"+pod.Name)
	}
	return fix.Run(v.fix.Kubectl(command...))
}

// suggestedRequest is a round figure at which the use seen now would meet the target, so
// that the fix sets off no scaling.
func suggestedRequest(v *facts, m *explain.Metric, s shortfall) string {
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
	return prose.Amount(m.Name, needed)
}
