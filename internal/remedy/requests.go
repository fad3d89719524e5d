package remedy

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// injectorSettings holds, for well-known injected sidecars, the pod annotations that set their requests.
var injectorSettings = map[string]map[string]string{
	"istio-proxy": {
		snapshot.CPU:    "sidecar.istio.io/proxyCPU",
		snapshot.Memory: "sidecar.istio.io/proxyMemory",
	},
	"linkerd-proxy": {
		snapshot.CPU:    "config.linkerd.io/proxy-cpu-request",
		snapshot.Memory: "config.linkerd.io/proxy-memory-request",
	},
}

// IsInjected reports whether a container has the name of a well-known injected sidecar.
func IsInjected(container string) bool { return injectorSettings[container] != nil }

// AddRequest gives a container of the target's own pods the request that a metric divides by.
func (p *Planner) AddRequest(m *explain.Metric, container string, pods []snapshot.SelectedPod) Fix {
	fix := p.addRequest(m, container, pods)
	if !p.isShort() {
		return fix
	}
	return Advise("%s is short of pods now, so deal with that before any change that restarts them.",
		p.TargetName()).followedBy(fix)
}

func (p *Planner) addRequest(m *explain.Metric, container string, pods []snapshot.SelectedPod) Fix {
	w, value := p.Target.Workload, p.suggestedRequest(m, container, pods)
	if w == nil || w.Template == nil {
		return p.OnTemplate(Advise("Set resources.requests.%s (say, %s) for container %s wherever %s defines its pods.",
			m.Name, value, container, p.TargetName()))
	}
	i := slices.IndexFunc(w.Template, func(c snapshot.Container) bool { return c.Name == container })
	if i < 0 {
		return adviseOnInjected(m, container)
	}
	if request, _ := w.Template[i].Requests.Of(m.Name); request > 0 {
		return p.replaceOldPods(pods[0].Name)
	}
	fix := Advise("Set resources.requests.%s on container %s of %s. %s is a starting point: use what it really needs.",
		m.Name, container, p.TargetName(), value)
	if raise, needed := p.raiseQuotas(p.Wanted, p.chargeWithRequest(m.Name, value), ""); needed && !p.IsManifest() {
		return p.OnTemplate(fix.and("The new pods would not all fit, so first raise %s.", raise.limits))
	}
	field := "containers"
	if w.Template[i].Sidecar {
		field = "initContainers"
	}
	entry := Object{"name": container, "resources": Object{"requests": Object{m.Name: value}}}
	template := Object{"spec": Object{field: []Object{entry}}}
	return p.OnTemplate(fix, p.Patch(p.TargetResource(), "strategic", Object{"spec": Object{"template": template}}))
}

func adviseOnInjected(m *explain.Metric, container string) Fix {
	setting := "the injector's settings"
	if annotation := injectorSettings[container][m.Name]; annotation != "" {
		setting = "the pod annotation " + annotation
	}
	return Advise("Container %s is not in the pod template, so it is injected or left from an earlier one. "+
		"Give it a %s request through %s and replace the pods, "+
		"or use a ContainerResource metric that names the application's container.", container, m.Name, setting)
}

func (p *Planner) replaceOldPods(example string) Fix {
	if partition := p.Target.Workload.Partition; partition > 0 {
		return Advise("The template already has the request, and the pods below the partition of %d keep the old one. "+
			"Lower the partition of %s, which restarts them.", partition, p.TargetName())
	}
	return Advise("The template already has the request and older pods do not. "+
		"Finish the rollout of %s, or delete those pods a few at a time, such as %s.", p.TargetName(), example)
}

// chargeWithRequest is what a pod would add to a quota in one resource, with one more request.
func (p *Planner) chargeWithRequest(name, value string) corev1.ResourceList {
	total, err := resource.ParseQuantity(value)
	if err != nil {
		return nil
	}
	total.Add(p.NextPod().Charge()[corev1.ResourceName(name)])
	return corev1.ResourceList{corev1.ResourceName(name): total, corev1.ResourceName("requests." + name): total}
}

// ExcludePods is the fix for pods without a request that the selector matches and the target does not own.
// workload is such as "Job migrate".
func (p *Planner) ExcludePods(m *explain.Metric, container, workload string, pods []snapshot.SelectedPod) Fix {
	fix := Advise("Give %s labels that %s does not match, or a %s request on container %s.",
		workload, p.Target.Scale.Selector, m.Name, container)
	if slices.ContainsFunc(pods, func(pod snapshot.SelectedPod) bool { return pod.Live() }) {
		return fix
	}
	fix = fix.and("Finished pods count too, until they are deleted, which also takes their logs.")
	if len(pods) > prose.MostNamed || pods[0].Workload.Kind == "CronJob" { // its next run would leave another
		return fix
	}
	command := []string{"delete"}
	for _, pod := range pods {
		command = append(command, "pod/"+pod.Name)
	}
	return fix.Run(p.Kubectl(command...))
}

// suggestedRequest is a round figure at which the use seen now would meet the target, so
// that the fix sets off no scaling.
func (p *Planner) suggestedRequest(m *explain.Metric, container string, pods []snapshot.SelectedPod) string {
	step := 100.0
	if m.Name == snapshot.Memory {
		step = 128 << 20 * 1000
	}
	needed := step
	for _, pod := range pods {
		if p.Samples == nil || m.Target <= 0 {
			break
		}
		if sample := p.Samples.Of(pod.Name); sample != nil {
			usage, _ := sample.Usage(m.Name, container)
			needed = max(needed, math.Ceil(usage*100/m.Target/step)*step)
		}
	}
	if c := pods[0].Container(container); c != nil {
		if limit, _ := c.Limits.Of(m.Name); limit > 0 {
			needed = min(needed, limit)
		}
	}
	return prose.Amount(m.Name, needed)
}
