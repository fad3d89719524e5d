package reason

// The reasons. The catalogue below says what each means.
const (
	NeverReconciled         Reason = "NeverReconciled"
	ControllerStalled       Reason = "ControllerStalled"
	ControllerSlow          Reason = "ControllerSlow"
	ScalerPaused            Reason = "ScalerPaused"
	TargetKindUnknown       Reason = "TargetKindUnknown"
	TargetNotScalable       Reason = "TargetNotScalable"
	TargetNotFound          Reason = "TargetNotFound"
	TargetNotInInput        Reason = "TargetNotInInput"
	ScaleReplicasUnset      Reason = "ScaleReplicasUnset"
	ScaledToZero            Reason = "ScaledToZero"
	ScaleSelectorInvalid    Reason = "ScaleSelectorInvalid"
	DuplicateHPA            Reason = "DuplicateHPA"
	ReplicasPinned          Reason = "ReplicasPinned"
	APIVersionRemoved       Reason = "APIVersionRemoved"
	SelectorOverlap         Reason = "SelectorOverlap"
	MissingRequests         Reason = "MissingRequests"
	ContainerNotFound       Reason = "ContainerNotFound"
	NoReadyPods             Reason = "NoReadyPods"
	MetricsAPINotRegistered Reason = "MetricsAPINotRegistered"
	MetricsAPIUnavailable   Reason = "MetricsAPIUnavailable"
	MetricsAPIForbidden     Reason = "MetricsAPIForbidden"
	PodMetricsMissing       Reason = "PodMetricsMissing"
	MetricNotFound          Reason = "MetricNotFound"
	MetricQueryFailed       Reason = "MetricQueryFailed"
	MetricStale             Reason = "MetricStale"
	SamplesOvercounted      Reason = "SamplesOvercounted"
	MetricValueInvalid      Reason = "MetricValueInvalid"
	ScalerFailing           Reason = "ScalerFailing"
	ScalerOperatorDown      Reason = "ScalerOperatorDown"
	WrongAdapter            Reason = "WrongAdapter"
	ScalerOutOfSync         Reason = "ScalerOutOfSync"
	ScaleUpdateRejected     Reason = "ScaleUpdateRejected"
	ReplicasOverwritten     Reason = "ReplicasOverwritten"
	MaxedOut                Reason = "MaxedOut"
	ScaleUpDisabled         Reason = "ScaleUpDisabled"
	ScaleUpThrottled        Reason = "ScaleUpThrottled"
	MemoryHoldsReplicas     Reason = "MemoryHoldsReplicas"
	LoadUneven              Reason = "LoadUneven"
	ContainerSaturated      Reason = "ContainerSaturated"
	RolloutInflatesCount    Reason = "RolloutInflatesCount"
	Flapping                Reason = "Flapping"
	ThresholdUnitSuspect    Reason = "ThresholdUnitSuspect"
	ThresholdUnreachable    Reason = "ThresholdUnreachable"
	VPAConflict             Reason = "VPAConflict"
	FixedReplicas           Reason = "FixedReplicas"
	QuotaExceeded           Reason = "QuotaExceeded"
	PodCreationDenied       Reason = "PodCreationDenied"
	PodsUnschedulable       Reason = "PodsUnschedulable"
	PodsNotReady            Reason = "PodsNotReady"
	ReplicasNotFollowing    Reason = "ReplicasNotFollowing"
	QuotaBelowMax           Reason = "QuotaBelowMax"
	VolumeNotShareable      Reason = "VolumeNotShareable"
	Unrecognized            Reason = "Unrecognized"
	DiagnosisFailed         Reason = "DiagnosisFailed"
)

var catalogue = []Spec{
	{
		Reason: NeverReconciled, Stage: Controller, Severity: Critical,
		Shared: true, SharedCulprit: true,
		Meaning:    "No controller has ever written this HPA's status.",
		Remedy:     "Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.",
		Supersedes: []Reason{ControllerStalled, ControllerSlow},
	},
	{
		Reason: ControllerStalled, Stage: Controller, Severity: Critical,
		Shared: true, StatusLags: true, SharedCulprit: true,
		Meaning:    "The status no longer follows the spec or the live samples.",
		Remedy:     "Restart kube-controller-manager, or ask the cluster's provider to.",
		Supersedes: []Reason{ControllerSlow, MaxedOut, ScaleUpDisabled, ScaleUpThrottled, Unrecognized},
	},
	{
		Reason: ControllerSlow, Stage: Controller, Severity: Warning,
		StatusLags: true, Shared: true, SharedCulprit: true,
		Meaning: "The controller lives, and a round of all HPAs takes longer than the grace period.",
		Remedy:  "Raise the controller's rate limit, or repair the metrics API that holds up its workers.",
	},
	{
		Reason: ScalerPaused, Stage: Controller, Severity: Info,
		Meaning:    "One of KEDA's pause annotations is set on the ScaledObject.",
		Remedy:     "Remove the annotation to resume.",
		Supersedes: []Reason{FixedReplicas, ScaleUpDisabled, ScaleUpThrottled, MaxedOut},
	},
	{
		Reason: TargetKindUnknown, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The group and kind in scaleTargetRef resolve to nothing.",
		Remedy:  "Correct apiVersion and kind in scaleTargetRef, or install the CRD.",
	},
	{
		Reason: TargetNotScalable, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The target's kind has no scale subresource.",
		Remedy:  "Target a kind that can be scaled, or add the scale subresource to the CRD.",
	},
	{
		Reason: TargetNotFound, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The target's kind is served and the object is absent.",
		Remedy:  "Point scaleTargetRef at the workload that exists, or delete the autoscaler.",
	},
	{
		Reason: TargetNotInInput, Stage: Target, Severity: Info,
		ManifestsOnly: true, Incomplete: true,
		Meaning: "The target is not in the files, so it was not checked.",
		Remedy:  "Pass the target's manifest too.",
	},
	{
		Reason: ScaleReplicasUnset, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The scale subresource fails because the replicas field is unset.",
		Remedy:  "Set the target's replicas once, with kubectl scale.",
	},
	{
		Reason: ScaledToZero, Stage: Target, Severity: Info,
		Ends:    true,
		Meaning: "The target is at zero replicas, which pauses the HPA.",
		Remedy:  "Scale the target to one or more to resume.",
	},
	{
		Reason: ScaleSelectorInvalid, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The scale subresource gives no selector, or one that does not parse.",
		Remedy:  "Set labelSelectorPath in the CRD and have the operator fill that field.",
	},
	{
		Reason: DuplicateHPA, Stage: Target, Severity: Critical,
		Meaning:    "Another HPA names the same target.",
		Remedy:     "Merge the metrics into one HPA and delete the other.",
		Supersedes: []Reason{ReplicasOverwritten, Flapping, Unrecognized},
	},
	{
		Reason: ReplicasPinned, Stage: Target, Severity: Warning,
		ManifestsOnly: true,
		Meaning:       "The target's manifest sets replicas, so each apply resets the HPA's count.",
		Remedy:        "Remove spec.replicas from the target's manifest.",
	},
	{
		Reason: APIVersionRemoved, Stage: Target, Severity: Warning,
		ManifestsOnly: true,
		Meaning:       "Clusters no longer serve the HPA's own apiVersion.",
		Remedy:        "Rewrite the HPA as autoscaling/v2.",
	},
	{
		Reason: SelectorOverlap, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "The target's selector also matches pods of another workload or HPA.",
		Remedy:     "Give each workload a selector that matches only its own pods.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MissingRequests, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "A utilization target needs a resource request that a container lacks.",
		Remedy:     "Set the request on every container of every selected pod.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: ContainerNotFound, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "A ContainerResource metric names no container of the pods.",
		Remedy:     "Correct the container name in the metric.",
		Supersedes: []Reason{MissingRequests, Unrecognized},
	},
	{
		Reason: NoReadyPods, Stage: Pods, Severity: Critical,
		WaitsForPods: true,
		Meaning:      "No pod is ready, so the calculation has nothing to work on.",
		Remedy:       "Repair the application so that its pods become ready.",
		Supersedes:   []Reason{PodMetricsMissing, MetricNotFound, Unrecognized},
	},
	{
		Reason: MetricsAPINotRegistered, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning: "No APIService serves the API group that a metric needs.",
		Remedy:  "Install metrics-server, or an adapter for custom or external metrics.",
		Supersedes: []Reason{
			MetricsAPIUnavailable, MetricsAPIForbidden, PodMetricsMissing, MetricNotFound, MetricQueryFailed,
			Unrecognized,
		},
	},
	{
		Reason: MetricsAPIUnavailable, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "The APIService of a metric's API group is not Available.",
		Remedy:     "Repair the pods and the Service behind the APIService.",
		Supersedes: []Reason{PodMetricsMissing, MetricNotFound, MetricQueryFailed, MetricStale, Unrecognized},
	},
	{
		Reason: MetricsAPIForbidden, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "The HPA controller's identity may not read a metrics API.",
		Remedy:     "Grant the controller's identity get and list on that API group.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: PodMetricsMissing, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "Pods are ready and the metrics API is up, but it has no sample for them.",
		Remedy:     "Read metrics-server's log for failed kubelet scrapes.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricNotFound, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "The adapter does not know the metric, or returns no value for it.",
		Remedy:     "Correct the metric's name and selector, or the adapter's rule for it.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricQueryFailed, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "The adapter answers with an error.",
		Remedy:     "Read the adapter's log, and repair its query or its source.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricStale, Stage: Metrics, Severity: Warning,
		Shared:  true,
		Meaning: "The pod samples served are over ten minutes old.",
		Remedy:  "Restart metrics-server, and check the nodes' clocks.",
	},
	{
		Reason: SamplesOvercounted, Stage: Metrics, Severity: Warning,
		Shared:     true,
		Meaning:    "The samples hold a container that the pod lacks, with a large share of the pod's total.",
		Remedy:     "Keep the pod's own cgroup out of the adapter's container query.",
		Supersedes: []Reason{MaxedOut, MemoryHoldsReplicas, ScaleUpThrottled, ScaleUpDisabled},
	},
	{
		Reason: MetricValueInvalid, Stage: Metrics, Severity: Warning,
		Meaning:    "A metric's value is an overflow or infinity in disguise.",
		Remedy:     "Guard the adapter's query against division by zero.",
		Supersedes: []Reason{MaxedOut, ScaleUpDisabled, ScaleUpThrottled},
	},
	{
		Reason: ScalerFailing, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "The KEDA ScaledObject is not ready, or runs on its fallback.",
		Remedy:     "Repair the trigger's source, address or credentials.",
		Supersedes: []Reason{ScaledToZero, ScalerOutOfSync, MetricNotFound, MetricQueryFailed, Unrecognized},
	},
	{
		Reason: ScalerOperatorDown, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning: "KEDA's operator is down, so no trigger is read and nothing wakes from zero.",
		Remedy:  "Repair the pods of KEDA's operator.",
		Supersedes: []Reason{
			ControllerStalled, ScaledToZero, ScalerFailing, ScalerOutOfSync,
			MetricNotFound, MetricQueryFailed, Unrecognized,
		},
	},
	{
		Reason: WrongAdapter, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "KEDA's metric fails, and another product serves the external metrics API.",
		Remedy:     "Give the external metrics APIService to KEDA, and read the other product through a trigger.",
		Supersedes: []Reason{MetricNotFound, MetricQueryFailed, Unrecognized},
	},
	{
		Reason: ScalerOutOfSync, Stage: Decision, Severity: Warning,
		Meaning:    "The HPA's bounds or metrics are not those that its ScaledObject asks for.",
		Remedy:     "Have KEDA make the HPA anew, and read its operator's log.",
		Supersedes: []Reason{MaxedOut, FixedReplicas, ScaleUpDisabled},
	},
	{
		Reason: ScaleUpdateRejected, Stage: Decision, Severity: Critical,
		Meaning:    "Writes to the scale subresource are refused.",
		Remedy:     "Exempt the HPA controller from the policy or webhook that refuses it.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: ReplicasOverwritten, Stage: Decision, Severity: Critical,
		Recurring:  true,
		Meaning:    "Another writer keeps undoing the HPA's replica count.",
		Remedy:     "Stop the other writer from setting spec.replicas.",
		Supersedes: []Reason{Flapping, ReplicasNotFollowing},
	},
	{
		Reason: MaxedOut, Stage: Decision, Severity: Warning,
		Meaning: "Load asks for more than maxReplicas.",
		Remedy:  "Raise maxReplicas, or lower the load.",
	},
	{
		Reason: ScaleUpDisabled, Stage: Decision, Severity: Warning,
		Meaning: "Load asks for more replicas and behavior forbids scaling up.",
		Remedy:  "Remove selectPolicy: Disabled from behavior.scaleUp.",
	},
	{
		Reason: ScaleUpThrottled, Stage: Decision, Severity: Warning,
		Meaning: "At the pace that behavior allows, reaching what load needs takes over 15 grace periods.",
		Remedy:  "Let the policies of behavior.scaleUp add more pods in each period.",
	},
	{
		Reason: MemoryHoldsReplicas, Stage: Decision, Severity: Warning, MayInform: true,
		Meaning:    "Memory that does not fall as pods are added holds the count up.",
		Remedy:     "Scale on another metric, or raise the memory request or target above idle use.",
		Supersedes: []Reason{MaxedOut, ScaleUpThrottled, ScaleUpDisabled},
	},
	{
		Reason: LoadUneven, Stage: Decision, Severity: Warning,
		Meaning:    "The same pods sit at their CPU limit while others idle, so the mean hides them.",
		Remedy:     "Spread the load over the pods, or raise their CPU limit.",
		Supersedes: []Reason{MaxedOut},
	},
	{
		Reason: ContainerSaturated, Stage: Decision, Severity: Warning,
		Meaning:    "One container sits at its CPU limit in most pods, and the pod's sum hides it.",
		Remedy:     "Scale on that container, with a ContainerResource metric.",
		Supersedes: []Reason{LoadUneven},
	},
	{
		Reason: RolloutInflatesCount, Stage: Decision, Severity: Warning,
		Meaning:    "A rollout's extra pods feed back into the count while every metric is at or under its target.",
		Remedy:     "Finish the rollout, or keep its extra pods out of the scale's count.",
		Supersedes: []Reason{Flapping, MaxedOut, MemoryHoldsReplicas, ScaleUpThrottled},
	},
	{
		Reason: Flapping, Stage: Decision, Severity: Warning,
		Recurring: true,
		Meaning:   "The HPA keeps reversing direction.",
		Remedy:    "Lengthen the scale-down stabilization window.",
	},
	{
		Reason: ThresholdUnitSuspect, Stage: Decision, Severity: Warning,
		Meaning: "A target quantity's unit is almost surely a slip.",
		Remedy:  "Correct the unit of the target.",
		Supersedes: []Reason{
			ThresholdUnreachable, MaxedOut, ScaleUpDisabled, ScaleUpThrottled, MemoryHoldsReplicas, ContainerSaturated,
		},
	},
	{
		Reason: ThresholdUnreachable, Stage: Decision, Severity: Warning,
		Meaning:    "Limits keep usage from ever passing the target.",
		Remedy:     "Lower the target, or raise the limits.",
		Supersedes: []Reason{ContainerSaturated},
	},
	{
		Reason: VPAConflict, Stage: Decision, Severity: Warning,
		Meaning: "A VerticalPodAutoscaler rewrites the request that the HPA divides by.",
		Remedy:  "Take that resource out of the VPA's control.",
	},
	{
		Reason: FixedReplicas, Stage: Decision, Severity: Info,
		Meaning: "minReplicas equals maxReplicas.",
		Remedy:  "Raise maxReplicas to let the HPA scale.",
		Supersedes: []Reason{
			MaxedOut, ScaleUpDisabled, ScaleUpThrottled, LoadUneven, ContainerSaturated, SamplesOvercounted,
		},
	},
	{
		Reason: QuotaExceeded, Stage: NewPods, Severity: Critical,
		Meaning:    "A ResourceQuota refuses the new pods.",
		Remedy:     "Raise the quota, or free some of it.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods, QuotaBelowMax},
	},
	{
		Reason: PodCreationDenied, Stage: NewPods, Severity: Critical,
		Meaning:    "Admission refuses the new pods.",
		Remedy:     "Change the pod template to satisfy the admission rule.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods},
	},
	{
		Reason: PodsUnschedulable, Stage: NewPods, Severity: Critical,
		Shared: true, WaitsForPods: true,
		Meaning:    "The new pods fit on no node.",
		Remedy:     "Add nodes, or relax the pods' requests and constraints.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods},
	},
	{
		Reason: PodsNotReady, Stage: NewPods, Severity: Warning,
		WaitsForPods: true,
		Meaning:      "Some pods work and the added ones never become ready.",
		Remedy:       "Read the unready pods' events and logs.",
		Supersedes:   []Reason{ReplicasNotFollowing},
	},
	{
		Reason: ReplicasNotFollowing, Stage: NewPods, Severity: Critical,
		WaitsForPods: true,
		Meaning:      "The target's replicas were raised and no pods follow.",
		Remedy:       "Repair the controller or operator that manages the target.",
		Supersedes:   []Reason{NoReadyPods},
	},
	{
		Reason: QuotaBelowMax, Stage: NewPods, Severity: Info,
		Meaning: "A ResourceQuota stops the target short of maxReplicas.",
		Remedy:  "Raise the quota before the load comes, or lower maxReplicas.",
	},
	{
		Reason: VolumeNotShareable, Stage: NewPods, Severity: Warning,
		Meaning: "All replicas mount one claim that only one pod or one node can have.",
		Remedy:  "Give each replica its own claim, or use a ReadWriteMany volume.",
	},
	{
		Reason: Unrecognized, Stage: Decision, Severity: Critical, MayWarn: true,
		Fallback: true,
		Meaning:  "The controller reports a failure that no check explains.",
		Remedy:   "Read the controller's words with kubectl describe hpa.",
	},
	{
		Reason: DiagnosisFailed, Stage: Controller, Severity: Info,
		Incomplete: true,
		Meaning:    "One of hpa-doctor's own checks failed on this HPA, so its diagnosis is incomplete.",
		Remedy:     "Report the stack trace in hpa-doctor's log as a bug.",
	},
}
