package remedy

import (
	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// RepairPod is the fix for pods that do not become ready, going by one of them.
func (p *Planner) RepairPod(pod *snapshot.Pod) Fix {
	describe := p.Mention(p.Kubectl("describe", "pod/"+pod.Name))
	switch unready := pod.Unready; {
	case prose.Mentions(unready.Reason, "Image"):
		return p.OnTarget(Advise("Correct the image of container %s, or its pull secret. %s has the registry's answer.",
			unready.Container, describe))
	case unready.Restarts > 0:
		logs := p.Kubectl("logs", "pod/"+pod.Name, "--container="+unready.Container, "--previous")
		return Advise("Repair the application. %s shows why it last exited.", p.Mention(logs))
	}
	return Advise("Find what the pods wait for, such as a failing readiness probe or a volume, with %s.", describe)
}

// RepairScrapes is the fix for ready pods that have no sample.
func (p *Planner) RepairScrapes(m *explain.Metric) Fix {
	adapter, _ := p.AdapterOf(m)
	return Advise("Look for failed kubelet scrapes in the log of the pods behind %s. The usual causes are kubelet "+
		"certificates that it does not trust, node addresses that it cannot reach, busy nodes that answer only after "+
		"the scrape's timeout, and a container runtime that reports no statistics.", adapter)
}

// RelieveContainer is the fix for a container at its CPU limit. What restarts pods comes second.
func (p *Planner) RelieveContainer(name string) Fix {
	const resize = "raise its CPU limit, or lower the other containers' requests to what they use"
	if !p.Since(27) {
		return Advise("For container %s, %s. ContainerResource metrics need Kubernetes 1.27.", name, resize)
	}
	how := "a ContainerResource metric"
	if p.HPA.OwnedByKEDA() {
		how = "containerName in the cpu trigger, which makes it a ContainerResource metric"
	}
	advice := Advise("If the CPU of container %s follows load, scale on it with %s. Otherwise %s.", name, how, resize)
	return p.OnHPA(advice)
}

// DeleteFinishedPods has a command only for the target's own pods. Another workload would leave more.
func (p *Planner) DeleteFinishedPods(onlyOwn bool) Fix {
	if !onlyOwn {
		return Advise("Give the other workload's pods labels that %s does not match, and delete those that have "+
			"finished, which also takes their logs. For a Job, ttlSecondsAfterFinished does that.",
			p.Target.Scale.Selector)
	}
	fix := Advise("Delete the finished pods, which also takes their logs. " +
		"A node that shuts down leaves them behind, and Kubernetes removes them only once there are thousands.")
	selector := "--selector=" + p.Target.Scale.Selector
	return fix.Run(p.Kubectl("delete", "pods", selector, "--field-selector=status.phase=Succeeded"))
}

// ServeMetricForEveryPod is for a Pods metric that some ready pods lack.
func (p *Planner) ServeMetricForEveryPod(m *explain.Metric) Fix {
	adapter, _ := p.AdapterOf(m)
	return Advise("Find which pods have no series of %s at the source of %s. Have each pod report it from its start, "+
		"even as 0, and check that all are scraped.", m.Name, adapter)
}
