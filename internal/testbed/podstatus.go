package testbed

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodState is what the Kubelet makes of a pod.
type PodState string

// The states of a pod. Only Ready and Unready pods have samples. Succeeded and Evicted are final.
const (
	Ready         PodState = "Ready"
	Unready       PodState = "Unready" // it runs and fails its readiness probe
	CrashLooping  PodState = "CrashLoopBackOff"
	CannotPull    PodState = "ImagePullBackOff"
	Creating      PodState = "ContainerCreating"
	Unschedulable PodState = "Unschedulable"
	Succeeded     PodState = "Succeeded"
	Evicted       PodState = "Evicted"
)

// StateOf reads back what the Kubelet wrote. It is "" for a new pod.
func StateOf(pod *corev1.Pod) PodState {
	containers := pod.Status.ContainerStatuses
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return Succeeded
	case pod.Status.Phase == corev1.PodFailed:
		return Evicted
	case len(pod.Status.Conditions) == 0:
		return ""
	case len(containers) == 0:
		return Unschedulable
	case containers[0].State.Waiting != nil:
		return PodState(containers[0].State.Waiting.Reason)
	case containers[0].Ready:
		return Ready
	default:
		return Unready
	}
}

func statusFor(pod *corev1.Pod, state PodState, at time.Time) corev1.PodStatus {
	now := metav1.NewTime(at)
	status := corev1.PodStatus{Phase: corev1.PodPending, QOSClass: pod.Status.QOSClass}
	if state == Unschedulable {
		status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: now,
			Reason: corev1.PodReasonUnschedulable, Message: "0/3 nodes are available: 3 Insufficient cpu.",
		}}
		return status
	}
	status.StartTime = cmp.Or(pod.Status.StartTime, &now)

	container := corev1.ContainerStatus{Ready: state == Ready}
	switch state {
	case Ready, Unready:
		status.Phase = corev1.PodRunning
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: now}
	case CrashLooping:
		status.Phase, container.RestartCount = corev1.PodRunning, 7
		container.State.Waiting = &corev1.ContainerStateWaiting{
			Reason: string(state), Message: "back-off 5m0s restarting failed container",
		}
	case Succeeded:
		status.Phase = corev1.PodSucceeded
		container.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed"}
	case Evicted:
		status.Phase, status.Reason = corev1.PodFailed, string(state)
		container.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137}
	default:
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: string(state)}
	}
	for _, spec := range pod.Spec.Containers {
		container.Name, container.Image = spec.Name, spec.Image
		status.ContainerStatuses = append(status.ContainerStatuses, container)
	}

	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: now}
	if state != Ready {
		ready.Status, ready.Reason = corev1.ConditionFalse, "ContainersNotReady"
	}
	containersReady := ready
	containersReady.Type = corev1.ContainersReady
	status.Conditions = []corev1.PodCondition{
		ready,
		containersReady,
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: *status.StartTime},
	}
	return status
}
