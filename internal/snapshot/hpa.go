package snapshot

import (
	"reflect"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/report"
)

// HPA is a HorizontalPodAutoscaler.
type HPA struct {
	Key
	// UID and Created are zero in a manifest, which no cluster has seen.
	UID         string
	Created     Stamp
	SpecWritten Stamp
	Generation  int64
	Labels      Labels
	Ignore      []string
	Owner       Ref
	OwnerUID    string
	Delivery    *Delivery

	Target           Ref
	TargetAPIVersion string
	Min, Max         int32
	Metrics          []Metric
	Behavior         *autoscalingv2.HorizontalPodAutoscalerBehavior

	Status Status
	// StatusWritten is when the controller last changed the status, if managedFields tell.
	StatusWritten Stamp

	// Missing marks the HPA that a ScaledObject stands for and KEDA has not made. It has no status.
	Missing bool

	// File is set by the file reader alone.
	File *HPAFile
}

// HPAFile says how and where a file wrote an HPA.
type HPAFile struct {
	// APIVersion is as written, before conversion to autoscaling/v2.
	APIVersion string
	// StatusOmitted means that the document has no status key, so an empty Status proves nothing.
	StatusOmitted bool
	// Start is the line of apiVersion. The others may be zero.
	Start, Target Position
	Metrics       []Position
}

// Status is what the controller last wrote. Any part of it may be stale.
type Status struct {
	// Current is the scale's spec before the controller's write, not a count of pods.
	Current, Desired      int32
	LastScale             Stamp
	ObservedGeneration    int64
	Able, Active, Limited Condition
	Readings              []Reading
	// rawUsage sums the raw usage behind the percentages. It changes at almost every sync, and tells only that there was one.
	rawUsage float64
}

// Written reports whether any controller has ever written the status.
func (s *Status) Written() bool {
	return s.Able.Status != "" || s.Active.Status != "" || s.Limited.Status != "" || s.Current != 0 || s.Desired != 0 || s.LastScale != 0
}

// OwnedByKEDA reports whether a ScaledObject made the HPA, and will undo changes to it.
func (h *HPA) OwnedByKEDA() bool { return h.Owner.Kind == "ScaledObject" && h.Owner.Group == KEDAGroup }

// Identity tells one autoscaler from a later one of the same name. KEDA deletes its HPA
// during a pause and makes another afterwards, so there it is the ScaledObject's UID.
func (h *HPA) Identity() string {
	if h.OwnedByKEDA() {
		return h.OwnerUID
	}
	return h.UID
}

// Synced reports whether the controller wrote anything since an earlier status, if only a sign of life.
func (s *Status) Synced(earlier *Status) bool {
	return !s.equal(earlier) || s.rawUsage != earlier.rawUsage
}

// SameEvidence reports whether two versions of an HPA differ in no more than the controller's signs of life.
func (h *HPA) SameEvidence(o *HPA) bool {
	return h.SpecWritten == o.SpecWritten && h.Generation == o.Generation && h.Labels == o.Labels && h.Owner == o.Owner &&
		h.TargetAPIVersion == o.TargetAPIVersion && h.Min == o.Min && h.Max == o.Max && h.File == o.File &&
		slices.Equal(h.Ignore, o.Ignore) && slices.Equal(h.Metrics, o.Metrics) && h.Status.equal(&o.Status) &&
		ptr.Equal(h.Delivery, o.Delivery) && reflect.DeepEqual(h.Behavior, o.Behavior)
}

// equal leaves out the rawUsage.
func (s *Status) equal(o *Status) bool {
	return s.Current == o.Current && s.Desired == o.Desired && s.LastScale == o.LastScale && s.ObservedGeneration == o.ObservedGeneration &&
		s.Able == o.Able && s.Active == o.Active && s.Limited == o.Limited && slices.Equal(s.Readings, o.Readings)
}

// TrimHPA keeps what checks need of an HPA, and fills in the API server's defaults.
func TrimHPA(in *autoscalingv2.HorizontalPodAutoscaler) *HPA {
	ref := in.Spec.ScaleTargetRef
	hpa := &HPA{
		Key: keyOf(&in.ObjectMeta), UID: string(in.UID), Created: stampOf(&in.CreationTimestamp), Generation: in.Generation,
		Labels: PackLabels(in.Labels), Ignore: ignoredReasons(&in.ObjectMeta), Owner: ownerOf(&in.ObjectMeta), Delivery: deliveryOf(&in.ObjectMeta),
		Target: refTo(ref.APIVersion, ref.Kind, ref.Name), TargetAPIVersion: intern(ref.APIVersion),
		Min: ptr.Deref(in.Spec.MinReplicas, 1), Max: in.Spec.MaxReplicas, Behavior: in.Spec.Behavior,
		Status: trimStatus(&in.Status),
	}
	if owner := controllerOf(&in.ObjectMeta); owner != nil {
		hpa.OwnerUID = string(owner.UID)
	}
	hpa.SpecWritten, hpa.StatusWritten = writeTimes(&in.ObjectMeta)
	for i := range in.Spec.Metrics {
		hpa.Metrics = append(hpa.Metrics, trimMetric(&in.Spec.Metrics[i]))
	}
	if len(hpa.Metrics) == 0 {
		hpa.Metrics = []Metric{defaultMetric}
	}
	return hpa
}

func trimStatus(in *autoscalingv2.HorizontalPodAutoscalerStatus) Status {
	status := Status{
		Current: in.CurrentReplicas, Desired: in.DesiredReplicas, LastScale: stampOf(in.LastScaleTime),
		ObservedGeneration: ptr.Deref(in.ObservedGeneration, 0),
	}
	for _, c := range in.Conditions {
		condition := Condition{Status: intern(c.Status), Reason: intern(c.Reason), Changed: stampOf(&c.LastTransitionTime)}
		if condition.False() && c.Type != autoscalingv2.ScalingLimited {
			condition.Message = clip(c.Message)
		}
		switch c.Type {
		case autoscalingv2.AbleToScale:
			status.Able = condition
		case autoscalingv2.ScalingActive:
			status.Active = condition
		case autoscalingv2.ScalingLimited:
			status.Limited = condition
		}
	}
	for i := range in.CurrentMetrics {
		reading := trimReading(&in.CurrentMetrics[i])
		if reading.Percent.Known {
			status.rawUsage, reading.Average = status.rawUsage+reading.Average.Value, report.Optional[float64]{}
		}
		status.Readings = append(status.Readings, reading)
	}
	return status
}

// Source implements Object.
func (*HPA) Source() Source { return HPAs }
