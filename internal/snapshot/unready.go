package snapshot

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Unready says why a pod is not ready.
type Unready struct {
	// Reason is such as CrashLoopBackOff, or "" for a pod that merely fails its readiness probe.
	Reason    string
	Container string
	// Unschedulable holds the scheduler's message while the pod fits on no node.
	Unschedulable string
	// Gates names the scheduling gates that hold the pod back.
	Gates    []string
	Restarts int32
	// StartupSeconds is how long the pod's own probes allow it to take.
	StartupSeconds int64
}

func whyUnready(in *corev1.Pod) *Unready {
	unready := &Unready{Reason: intern(in.Status.Reason), StartupSeconds: startupAllowance(&in.Spec)}
	for _, gate := range in.Spec.SchedulingGates {
		unready.Gates = append(unready.Gates, intern(gate.Name))
	}
	for _, c := range in.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			unready.Reason = intern(c.Reason)
			unready.Unschedulable = clip(cmp.Or(c.Message, c.Reason, "not scheduled"))
			return unready
		}
	}
	if in.Status.Phase == corev1.PodPending && in.Spec.NodeName == "" && len(in.Status.Conditions) == 0 {
		unready.Unschedulable = "no scheduler has tried to place them"
	}
	// Init containers come first: while one fails, the others only say PodInitializing.
	for _, c := range slices.Concat(in.Status.InitContainerStatuses, in.Status.ContainerStatuses) {
		reason := ""
		switch ended := c.State.Terminated; {
		case c.Ready, ended != nil && ended.ExitCode == 0 && c.RestartCount == 0:
			continue
		case c.State.Waiting != nil:
			reason = c.State.Waiting.Reason
		case ended != nil:
			reason = ended.Reason
		case c.LastTerminationState.Terminated != nil:
			reason = c.LastTerminationState.Terminated.Reason
		}
		unready.Restarts = max(unready.Restarts, c.RestartCount)
		if unready.Container == "" || unready.Reason == "" && reason != "" {
			unready.Reason, unready.Container = cmp.Or(unready.Reason, intern(reason)), intern(c.Name)
		}
	}
	return unready
}

func startupAllowance(spec *corev1.PodSpec) int64 {
	var longest int64
	for i := range spec.Containers {
		if probe := spec.Containers[i].StartupProbe; probe != nil {
			tries := int64(probe.FailureThreshold) * int64(probe.PeriodSeconds)
			longest = max(longest, int64(probe.InitialDelaySeconds)+tries)
		}
		if probe := spec.Containers[i].ReadinessProbe; probe != nil {
			longest = max(longest, int64(probe.InitialDelaySeconds))
		}
	}
	return longest
}
