package snapshot

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/optional"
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
	// MinReplicas is as written, where the HPA's is at least 1.
	// IdleReplicas takes its place while no trigger is active.
	MinReplicas  int32
	IdleReplicas optional.Value[int32]
	HasFallback  bool
	// PollingInterval is how often KEDA reads the triggers.
	PollingInterval time.Duration
	// Cooldown is how long KEDA waits, from LastActive, before it takes the target to zero.
	Cooldown   time.Duration
	LastActive Stamp
	// ActiveMetrics names the metrics of the active triggers. Only recent releases of KEDA tell.
	ActiveMetrics []string

	// Pauses goes by the annotations alone, since the Paused condition can outlive them.
	Pauses []Pause
	// PausedAt is the value of PausedReplicas.
	PausedAt string
	// PausedBy names the programs that wrote those annotations, and PausedSince is the last write of one of them.
	PausedBy    []string
	PausedSince Stamp
	// PauseInManifest means that one of them wrote the spec too.
	PauseInManifest bool

	// KEDA's conditions have no timestamps. StatusWritten is the nearest thing.
	Ready, Active, Fallback Condition
	StatusWritten           Stamp
	// Failing names the metrics that status.health marks as failing.
	Failing []string
	// AllHappy means that it lists metrics, and none of them is failing.
	AllHappy bool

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

// MaySleep reports whether KEDA takes the target to zero while no trigger is active.
func (s *ScaledObject) MaySleep() bool {
	return s.MinReplicas == 0 || s.IdleReplicas == optional.Some[int32](0)
}

// CountsAreRefused reports whether KEDA takes the replica counts for invalid.
func (s *ScaledObject) CountsAreRefused() bool {
	return s.wanted.Max < max(1, s.MinReplicas) || s.IdleReplicas.Known && s.IdleReplicas.Value >= s.MinReplicas
}

// IdleFightsHPA reports whether KEDA admits an idle count that the HPA's minimum undoes.
func (s *ScaledObject) IdleFightsHPA() bool { return s.IdleReplicas.Value > 0 && !s.CountsAreRefused() }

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
		ScaleTargetRef   autoscalingv2.CrossVersionObjectReference `json:"scaleTargetRef"`
		MinReplicaCount  int32                                     `json:"minReplicaCount"`
		MaxReplicaCount  *int32                                    `json:"maxReplicaCount"`
		IdleReplicaCount *int32                                    `json:"idleReplicaCount"`
		PollingInterval  *int32                                    `json:"pollingInterval"`
		CooldownPeriod   *int32                                    `json:"cooldownPeriod"`
		Fallback         *struct{}                                 `json:"fallback"`
		Triggers         []rawTrigger                              `json:"triggers"`
		Advanced         struct {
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
		LastActiveTime   *metav1.Time `json:"lastActiveTime"`
		TriggersActivity map[string]struct {
			IsActive bool `json:"isActive"`
		} `json:"triggersActivity"`
	} `json:"status"`
}

func trimScaledObject(in *rawScaledObject) *ScaledObject {
	const defaultPollingSeconds, defaultCooldownSeconds = 30, 300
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
		Active:    findCondition(in.Status.Conditions, "Active"),
		Fallback:  findCondition(in.Status.Conditions, "Fallback"),

		MinReplicas:     in.Spec.MinReplicaCount,
		HasFallback:     in.Spec.Fallback != nil,
		PollingInterval: time.Duration(ptr.Deref(in.Spec.PollingInterval, defaultPollingSeconds)) * time.Second,
		Cooldown:        time.Duration(ptr.Deref(in.Spec.CooldownPeriod, defaultCooldownSeconds)) * time.Second,
		LastActive:      stampOf(in.Status.LastActiveTime),
	}
	if idle := in.Spec.IdleReplicaCount; idle != nil {
		scaler.IdleReplicas = optional.Some(*idle)
	}
	scaler.PausedBy, scaler.PausedSince = pauseWriters(meta, scaler.Pauses)
	scaler.PauseInManifest = slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return slices.Contains(scaler.PausedBy, entry.Manager) && entry.FieldsV1 != nil && ownsSpec(entry)
	})
	_, scaler.StatusWritten = writeTimes(meta)
	for name, health := range in.Status.Health {
		if health.Status == "Failing" {
			scaler.Failing = append(scaler.Failing, name)
		}
	}
	slices.Sort(scaler.Failing)
	for name, activity := range in.Status.TriggersActivity {
		if activity.IsActive {
			scaler.ActiveMetrics = append(scaler.ActiveMetrics, name)
		}
	}
	slices.Sort(scaler.ActiveMetrics)
	scaler.AllHappy = len(in.Status.Health) > 0 && len(scaler.Failing) == 0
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

// pauseWriters returns the field managers of the pauses, and when one of them last wrote.
func pauseWriters(meta *metav1.ObjectMeta, pauses []Pause) (writers []string, last Stamp) {
	for _, entry := range meta.ManagedFields {
		owns := func(pause Pause) bool { return bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+pause+`"`)) }
		if entry.FieldsV1 != nil && slices.ContainsFunc(pauses, owns) {
			writers, last = append(writers, intern(entry.Manager)), max(last, stampOf(entry.Time))
		}
	}
	return writers, last
}
