package snapshot

import (
	"reflect"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"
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
	// Controller is the field manager that wrote it. A managed platform has its own name for it.
	Controller string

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
	// Partial means that a remote part of the input was left out, and may hold the target.
	Partial bool
	// TargetMaker names the object in the input whose controller makes the target, as in "Gateway edge".
	TargetMaker string
	// TargetMissing means that the input shows the target to be absent: it is a
	// whole render of a chart, or has the target in another namespace.
	TargetMissing bool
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
}

// Written reports whether any controller has ever written the status.
func (s *Status) Written() bool {
	hasConditions := s.Able.Status != "" || s.Active.Status != "" || s.Limited.Status != ""
	return hasConditions || s.Current != 0 || s.Desired != 0 || s.LastScale != 0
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
	return !s.equal(earlier) || !slices.Equal(s.Readings, earlier.Readings)
}

// SameEvidence reports whether two versions of an HPA differ in no more than the controller's signs of life.
func (h *HPA) SameEvidence(o *HPA) bool {
	sameMetadata := h.SpecWritten == o.SpecWritten && h.Generation == o.Generation && h.Labels == o.Labels &&
		h.Owner == o.Owner && h.File == o.File && slices.Equal(h.Ignore, o.Ignore) && ptr.Equal(h.Delivery, o.Delivery)
	sameSpec := h.TargetAPIVersion == o.TargetAPIVersion && h.Min == o.Min && h.Max == o.Max &&
		slices.Equal(h.Metrics, o.Metrics)
	return sameMetadata && sameSpec && h.Status.equal(&o.Status) && reflect.DeepEqual(h.Behavior, o.Behavior)
}

// equal leaves out the averages behind percentages, which change at almost every sync.
func (s *Status) equal(o *Status) bool {
	sameCounts := s.Current == o.Current && s.Desired == o.Desired && s.LastScale == o.LastScale
	sameConditions := s.Able == o.Able && s.Active == o.Active && s.Limited == o.Limited
	sameReadings := s.ObservedGeneration == o.ObservedGeneration && slices.EqualFunc(s.Readings, o.Readings, showsSame)
	return sameCounts && sameConditions && sameReadings
}

func showsSame(a, b Reading) bool {
	if a.Percent.Known {
		b.Average = a.Average
	}
	return a == b
}

// TrimHPA keeps what checks need of an HPA, and fills in the API server's defaults.
func TrimHPA(in *autoscalingv2.HorizontalPodAutoscaler) *HPA {
	ref := in.Spec.ScaleTargetRef
	meta := &in.ObjectMeta
	hpa := &HPA{
		Key:              keyOf(meta),
		UID:              string(in.UID),
		Created:          stampOf(&in.CreationTimestamp),
		Generation:       in.Generation,
		Labels:           PackLabels(in.Labels),
		Ignore:           ignoredReasons(meta),
		Owner:            ownerOf(meta),
		Delivery:         deliveryOf(meta),
		Target:           refTo(ref.APIVersion, ref.Kind, ref.Name),
		TargetAPIVersion: intern(ref.APIVersion),
		Min:              ptr.Deref(in.Spec.MinReplicas, 1),
		Max:              in.Spec.MaxReplicas,
		Behavior:         in.Spec.Behavior,
		Status:           trimStatus(&in.Status),
		Controller:       statusWriter(meta),
	}
	if owner := controllerOf(&in.ObjectMeta); owner != nil {
		hpa.OwnerUID = string(owner.UID)
	}
	hpa.SpecWritten, hpa.StatusWritten = writeTimes(&in.ObjectMeta)
	for i := range in.Spec.Metrics {
		hpa.Metrics = append(hpa.Metrics, trimMetric(&in.Spec.Metrics[i]))
	}
	if len(hpa.Metrics) == 0 {
		hpa.Metrics = []Metric{DefaultMetric}
	}
	return hpa
}

// ScalingDisabled is the reason of ScalingActive while the target is at zero.
const ScalingDisabled = "ScalingDisabled"

func trimStatus(in *autoscalingv2.HorizontalPodAutoscalerStatus) Status {
	status := Status{
		Current: in.CurrentReplicas, Desired: in.DesiredReplicas, LastScale: stampOf(in.LastScaleTime),
		ObservedGeneration: ptr.Deref(in.ObservedGeneration, 0),
	}
	for _, c := range in.Conditions {
		condition := Condition{Status: intern(c.Status), Reason: intern(c.Reason),
			Changed: stampOf(&c.LastTransitionTime)}
		if strings.HasPrefix(c.Reason, ScalingDisabled) { // GKE adds why the target is at zero
			condition.Reason = ScalingDisabled
		}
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
		status.Readings = append(status.Readings, trimReading(&in.CurrentMetrics[i]))
	}
	return status
}

// Source implements Object.
func (*HPA) Source() Source { return HPAs }

// Rivals names who, other than the HPA's controller, owns a workload's replica count.
func (h *HPA) Rivals(w *Workload) []string {
	// The usual program also holds other controllers, such as a Deployment's, which may be the rival.
	if slices.Contains(controllerBinaries, h.Controller) {
		return w.Writers
	}
	return slices.DeleteFunc(slices.Clone(w.Writers), func(writer string) bool { return writer == h.Controller })
}
