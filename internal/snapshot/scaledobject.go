package snapshot

import (
	"slices"
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// KEDAGroup is the API group of the ScaledObject.
const KEDAGroup = "keda.sh"

// Pause is an annotation that pauses a ScaledObject.
type Pause string

// The pauses. Under the first two KEDA deletes its HPA.
const (
	Paused         Pause = "autoscaling.keda.sh/paused"
	PausedReplicas Pause = "autoscaling.keda.sh/paused-replicas"
	PausedScaleOut Pause = "autoscaling.keda.sh/paused-scale-out"
	PausedScaleIn  Pause = "autoscaling.keda.sh/paused-scale-in"
)

// ScaledObject is a KEDA ScaledObject.
type ScaledObject struct {
	Key
	UID      string
	Owner    Ref
	Delivery *Delivery
	Deleting bool
	// Triggers is nil when the spec has no such field, and empty when the list is.
	Triggers []Trigger
	// Composite means that scalingModifiers stand between the external triggers and the HPA.
	Composite bool

	// Pauses goes by the annotations alone, since the Paused condition can outlive them.
	Pauses []Pause
	// PausedAt is the value of PausedReplicas.
	PausedAt string

	// KEDA's conditions have no timestamps. StatusWritten is the nearest thing.
	Ready, Fallback Condition
	StatusWritten   Stamp
	// Failing names the metrics that status.health marks as failing.
	Failing []string

	// File is set by the file reader alone. Its Metrics are by trigger.
	File *HPAFile

	// wanted is the HPA that the spec asks for, less the positions in a file.
	wanted HPA
}

// Source implements Object.
func (*ScaledObject) Source() Source { return ScaledObjects }

// Has reports whether a pause is set.
func (s *ScaledObject) Has(pause Pause) bool { return slices.Contains(s.Pauses, pause) }

// Stopped reports whether a pause stops scaling in both directions.
func (s *ScaledObject) Stopped() bool { return s.Has(Paused) || s.Has(PausedReplicas) }

// KEDAOperator is what can be seen of KEDA's operator. It is zero for one that is up, or out of sight.
type KEDAOperator struct {
	Down bool
	// Key names its Deployment.
	Key
	// Pods are those that are not ready.
	Pods  []*Pod
	Since Stamp
}

type rawScaledObject struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		ScaleTargetRef  autoscalingv2.CrossVersionObjectReference `json:"scaleTargetRef"`
		MinReplicaCount int32                                     `json:"minReplicaCount"`
		MaxReplicaCount *int32                                    `json:"maxReplicaCount"`
		Triggers        []rawTrigger                              `json:"triggers"`
		Advanced        struct {
			HPA struct {
				Name     string                                         `json:"name"`
				Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior"`
			} `json:"horizontalPodAutoscalerConfig"`
			Modifiers struct {
				Formula    string                         `json:"formula"`
				Target     any                            `json:"target"`
				MetricType autoscalingv2.MetricTargetType `json:"metricType"`
			} `json:"scalingModifiers"`
		} `json:"advanced"`
	} `json:"spec"`
	Status struct {
		Conditions []rawCondition `json:"conditions"`
		Health     map[string]struct {
			Status string `json:"status"`
		} `json:"health"`
	} `json:"status"`
}

func trimScaledObject(in *rawScaledObject) *ScaledObject {
	meta := &in.Metadata
	scaler := &ScaledObject{
		Key:       keyOf(meta),
		UID:       string(meta.UID),
		Owner:     ownerOf(meta),
		Delivery:  deliveryOf(meta),
		Deleting:  meta.DeletionTimestamp != nil,
		Triggers:  trimTriggers(in.Spec.Triggers),
		Composite: in.Spec.Advanced.Modifiers.Formula != "",
		Pauses:    pausesOf(meta),
		PausedAt:  clip(meta.Annotations[string(PausedReplicas)]),
		Ready:     findCondition(in.Status.Conditions, "Ready"),
		Fallback:  findCondition(in.Status.Conditions, "Fallback"),
	}
	_, scaler.StatusWritten = writeTimes(meta)
	for name, health := range in.Status.Health {
		if health.Status == "Failing" {
			scaler.Failing = append(scaler.Failing, name)
		}
	}
	slices.Sort(scaler.Failing)
	scaler.wanted = wantedHPA(in, scaler)
	return scaler
}

// pausesOf reads the annotations as KEDA does: any value but a plain "false" pauses.
func pausesOf(meta *metav1.ObjectMeta) []Pause {
	var pauses []Pause
	for _, pause := range [...]Pause{Paused, PausedReplicas, PausedScaleOut, PausedScaleIn} {
		value, set := meta.Annotations[string(pause)]
		on, err := strconv.ParseBool(value)
		if set && (on || err != nil || pause == PausedReplicas) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}
