package snapshot

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// KEDAGroup is the API group of the ScaledObject.
const KEDAGroup = "keda.sh"

// ScaledObject is a KEDA ScaledObject. Its triggers may hold credentials and are never kept.
type ScaledObject struct {
	Key
	UID             string
	Delivery        *Delivery
	Ready, Fallback Condition
	// Paused and PausedScaleOut are deliberate.
	Paused, PausedScaleOut bool
	// Failing names the metrics that status.health marks as failing.
	Failing []string
}

type rawScaledObject struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		Conditions []rawCondition `json:"conditions"`
		Health     map[string]struct {
			Status string `json:"status"`
		} `json:"health"`
	} `json:"status"`
}

func trimScaledObject(in *rawScaledObject) *ScaledObject {
	annotation := func(name string) string { return in.Metadata.Annotations["autoscaling.keda.sh/"+name] }
	switchedOn := func(name string) bool {
		return !slices.Contains([]string{"", "false", "False", "FALSE", "0"}, annotation(name))
	}
	conditions := in.Status.Conditions
	scaler := &ScaledObject{
		Key: keyOf(&in.Metadata), UID: string(in.Metadata.UID), Delivery: deliveryOf(&in.Metadata),
		Ready: findCondition(conditions, "Ready"), Fallback: findCondition(conditions, "Fallback"),
		PausedScaleOut: switchedOn("paused-scale-out"),
	}
	// The Paused condition is also true while only one direction is paused, and then the triggers still matter.
	oneWay := scaler.PausedScaleOut || switchedOn("paused-scale-in")
	scaler.Paused = switchedOn("paused") || annotation("paused-replicas") != "" || findCondition(conditions, "Paused").True() && !oneWay
	for name, health := range in.Status.Health {
		if health.Status == "Failing" {
			scaler.Failing = append(scaler.Failing, name)
		}
	}
	slices.Sort(scaler.Failing)
	return scaler
}

// Source implements Object.
func (*ScaledObject) Source() Source { return ScaledObjects }
