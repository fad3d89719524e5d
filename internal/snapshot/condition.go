package snapshot

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition is a status condition. It is zero when absent.
type Condition struct {
	Status          corev1.ConditionStatus
	Reason, Message string
	// Changed ignores changes of reason.
	Changed Stamp
}

// True reports whether the condition is present and true.
func (c Condition) True() bool { return c.Status == corev1.ConditionTrue }

// False reports whether the condition is present and false.
func (c Condition) False() bool { return c.Status == corev1.ConditionFalse }

// Failed reports whether the condition is false for the given reason.
func (c Condition) Failed(reason string) bool { return c.False() && c.Reason == reason }

// rawCondition is a condition of a kind whose Go types are not imported.
type rawCondition struct {
	Type               string                 `json:"type"`
	Status             corev1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason"`
	Message            string                 `json:"message"`
	LastTransitionTime metav1.Time            `json:"lastTransitionTime"`
}

func findCondition(conditions []rawCondition, name string) Condition {
	for _, c := range conditions {
		if c.Type == name {
			return Condition{Status: c.Status, Reason: c.Reason, Message: clip(c.Message),
				Changed: stampOf(&c.LastTransitionTime)}
		}
	}
	return Condition{}
}
