package reason

// The reasons. The catalogue below says what each means.
const (
	NeverReconciled          Reason = "NeverReconciled"
	ControllerStalled        Reason = "ControllerStalled"
	ControllerSlow           Reason = "ControllerSlow"
	ScalerPaused             Reason = "ScalerPaused"
	TargetKindUnknown        Reason = "TargetKindUnknown"
	TargetNotScalable        Reason = "TargetNotScalable"
	TargetNotFound           Reason = "TargetNotFound"
	TargetNotInInput         Reason = "TargetNotInInput"
	ScaleReplicasUnset       Reason = "ScaleReplicasUnset"
	TargetStuckAtZero        Reason = "TargetStuckAtZero"
	ScaledToZero             Reason = "ScaledToZero"
	ScaleSelectorInvalid     Reason = "ScaleSelectorInvalid"
	DuplicateHPA             Reason = "DuplicateHPA"
	ReplicasPinned           Reason = "ReplicasPinned"
	APIVersionRemoved        Reason = "APIVersionRemoved"
	SelectorOverlap          Reason = "SelectorOverlap"
	MissingRequests          Reason = "MissingRequests"
	ContainerNotFound        Reason = "ContainerNotFound"
	NoReadyPods              Reason = "NoReadyPods"
	MetricsAPINotRegistered  Reason = "MetricsAPINotRegistered"
	MetricsAPIUnavailable    Reason = "MetricsAPIUnavailable"
	MetricsAPIForbidden      Reason = "MetricsAPIForbidden"
	PodMetricsMissing        Reason = "PodMetricsMissing"
	MetricNotFound           Reason = "MetricNotFound"
	MetricQueryFailed        Reason = "MetricQueryFailed"
	MetricStale              Reason = "MetricStale"
	SamplesOvercounted       Reason = "SamplesOvercounted"
	MetricValueInvalid       Reason = "MetricValueInvalid"
	ScalerFailing            Reason = "ScalerFailing"
	ScalerOperatorDown       Reason = "ScalerOperatorDown"
	WrongAdapter             Reason = "WrongAdapter"
	ScalerOutOfSync          Reason = "ScalerOutOfSync"
	ScaleUpdateRejected      Reason = "ScaleUpdateRejected"
	ReplicasOverwritten      Reason = "ReplicasOverwritten"
	MaxedOut                 Reason = "MaxedOut"
	ScaleUpDisabled          Reason = "ScaleUpDisabled"
	ScaleUpThrottled         Reason = "ScaleUpThrottled"
	MemoryHoldsReplicas      Reason = "MemoryHoldsReplicas"
	FinishedPodsHoldReplicas Reason = "FinishedPodsHoldReplicas"
	LoadUneven               Reason = "LoadUneven"
	ContainerSaturated       Reason = "ContainerSaturated"
	RolloutInflatesCount     Reason = "RolloutInflatesCount"
	Flapping                 Reason = "Flapping"
	ThresholdUnitSuspect     Reason = "ThresholdUnitSuspect"
	ThresholdUnreachable     Reason = "ThresholdUnreachable"
	VPAConflict              Reason = "VPAConflict"
	FixedReplicas            Reason = "FixedReplicas"
	QuotaExceeded            Reason = "QuotaExceeded"
	PodCreationDenied        Reason = "PodCreationDenied"
	PodsUnschedulable        Reason = "PodsUnschedulable"
	PodsNotReady             Reason = "PodsNotReady"
	ReplicasNotFollowing     Reason = "ReplicasNotFollowing"
	QuotaBelowMax            Reason = "QuotaBelowMax"
	VolumeNotShareable       Reason = "VolumeNotShareable"
	Unrecognized             Reason = "Unrecognized"
	DiagnosisFailed          Reason = "DiagnosisFailed"
)

var catalogue = []Spec{
	{
		Reason: NeverReconciled, Stage: Controller, Severity: Critical,
		Shared: true, SharedCulprit: true,
		Meaning:    "Kubernetes has never acted on this HPA, so it scales nothing.",
		Remedy:     "Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.",
		Supersedes: []Reason{ControllerStalled, ControllerSlow},
	},
	{
		Reason: ControllerStalled, Stage: Controller, Severity: Critical,
		Shared: true, StatusLags: true, SharedCulprit: true,
		Meaning:    "Kubernetes has stopped acting on this HPA, so its count no longer follows the load.",
		Remedy:     "Restart kube-controller-manager, or ask the cluster's provider to.",
		Supersedes: []Reason{ControllerSlow, MaxedOut, ScaleUpDisabled, ScaleUpThrottled, Unrecognized},
	},
	{
		Reason: ControllerSlow, Stage: Controller, Severity: Warning,
		StatusLags: true, Shared: true, SharedCulprit: true,
		Meaning: "Kubernetes takes minutes to get round to each HPA, so scaling comes late.",
		Remedy:  "Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.",
	},
	{
		Reason: ScalerPaused, Stage: Controller, Severity: Info,
		Meaning:    "Scaling is paused by an annotation on the KEDA ScaledObject.",
		Remedy:     "Remove the annotation to resume.",
		Supersedes: []Reason{FixedReplicas, ScaleUpDisabled, ScaleUpThrottled, MaxedOut},
	},
	{
		Reason: TargetKindUnknown, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The HPA is set to scale a kind of workload that the cluster does not know.",
		Remedy:  "Correct apiVersion and kind in scaleTargetRef, or install the CRD.",
	},
	{
		Reason: TargetNotScalable, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The HPA is set to scale a kind of object that cannot be scaled.",
		Remedy:  "Target a kind that can be scaled, or add the scale subresource to the CRD.",
	},
	{
		Reason: TargetNotFound, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The workload that the HPA should scale does not exist.",
		Remedy:  "Point scaleTargetRef at the workload that exists, or delete the autoscaler.",
	},
	{
		Reason: TargetNotInInput, Stage: Target, Severity: Info,
		ManifestsOnly: true, Incomplete: true,
		Meaning: "The workload that the HPA scales is not in the files, so it was not checked.",
		Remedy:  "Pass the workload's manifest too.",
	},
	{
		Reason: ScaleReplicasUnset, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The workload has no replica count yet, and the HPA cannot start without one.",
		Remedy:  "Set the workload's replicas once, with kubectl scale.",
	},
	{
		Reason: TargetStuckAtZero, Stage: Target, Severity: Critical,
		Meaning:    "The workload is at zero replicas, and what should start it is gone or does not act.",
		Remedy:     "Give the workload a replica, or lift what keeps KEDA from doing so.",
		Supersedes: []Reason{ScaledToZero, ScalerPaused},
	},
	{
		Reason: ScaledToZero, Stage: Target, Severity: Info,
		Ends:    true,
		Meaning: "The workload is at zero replicas, and the HPA does nothing until it runs again.",
		Remedy:  "Scale the workload to one or more to resume.",
	},
	{
		Reason: ScaleSelectorInvalid, Stage: Target, Severity: Critical,
		Ends: true, BreaksScale: true,
		Meaning: "The workload does not say which pods are its own, so the HPA cannot measure them.",
		Remedy:  "Set labelSelectorPath in the CRD and have the operator fill that field.",
	},
	{
		Reason: DuplicateHPA, Stage: Target, Severity: Critical,
		Meaning:    "More than one HPA scales the same workload, and they block or undo each other.",
		Remedy:     "Merge the metrics into one HPA and delete the other.",
		Supersedes: []Reason{ReplicasOverwritten, Flapping, Unrecognized},
	},
	{
		Reason: ReplicasPinned, Stage: Target, Severity: Warning,
		ManifestsOnly: true,
		Meaning:       "The workload's manifest sets replicas, so each deploy resets the HPA's count.",
		Remedy:        "Remove spec.replicas from the workload's manifest.",
	},
	{
		Reason: APIVersionRemoved, Stage: Target, Severity: Warning,
		ManifestsOnly: true,
		Meaning:       "The HPA is written in an API version that Kubernetes has removed.",
		Remedy:        "Rewrite the HPA as autoscaling/v2.",
	},
	{
		Reason: SelectorOverlap, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "The workload's selector also matches other pods, so the HPA measures the wrong ones or stops.",
		Remedy:     "Give each workload a selector that matches only its own pods.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MissingRequests, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "The HPA scales on a percentage of a CPU or memory request, and a container has no such request.",
		Remedy:     "Set the request on every container of the workload's pods, sidecars included.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: ContainerNotFound, Stage: Pods, Severity: Critical, MayWarn: true,
		Meaning:    "The HPA scales on a container that the pods do not have.",
		Remedy:     "Correct the container name in the metric.",
		Supersedes: []Reason{MissingRequests, Unrecognized},
	},
	{
		Reason: NoReadyPods, Stage: Pods, Severity: Critical,
		WaitsForPods: true,
		Meaning:      "No pod is ready, so the HPA has nothing to measure.",
		Remedy:       "Repair the application so that its pods become ready.",
		Supersedes:   []Reason{PodMetricsMissing, MetricNotFound, Unrecognized},
	},
	{
		Reason: MetricsAPINotRegistered, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning: "Nothing is installed in the cluster to provide the kind of metric that the HPA needs.",
		Remedy:  "Install metrics-server, or an adapter for custom or external metrics.",
		Supersedes: []Reason{
			MetricsAPIUnavailable, MetricsAPIForbidden, PodMetricsMissing, MetricNotFound, MetricQueryFailed,
			Unrecognized,
		},
	},
	{
		Reason: MetricsAPIUnavailable, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "The service that provides the HPA's metric, such as metrics-server, is down.",
		Remedy:     "Repair the pods and the Service behind the APIService.",
		Supersedes: []Reason{PodMetricsMissing, MetricNotFound, MetricQueryFailed, MetricStale, Unrecognized},
	},
	{
		Reason: MetricsAPIForbidden, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "Kubernetes' HPA controller lacks the permission to read the HPA's metric.",
		Remedy:     "Grant the HPA controller get and list on that metrics API group.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: PodMetricsMissing, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "Pods are ready, but no measurements arrive for them, which holds back scaling.",
		Remedy:     "Read metrics-server's log for failed kubelet scrapes.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricNotFound, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "The metrics adapter has no value for the metric that the HPA asks for.",
		Remedy:     "Correct the metric's name and selector, or the adapter's rule for it.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricQueryFailed, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:     true,
		Meaning:    "The metrics adapter answers with an error when the HPA asks for its metric.",
		Remedy:     "Read the adapter's log, and repair its query or its source.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: MetricStale, Stage: Metrics, Severity: Warning,
		Shared:  true,
		Meaning: "The pods' measurements are over ten minutes old, so the HPA scales on past load.",
		Remedy:  "Restart metrics-server, and check the nodes' clocks.",
	},
	{
		Reason: SamplesOvercounted, Stage: Metrics, Severity: Warning,
		Shared:     true,
		Meaning:    "The pods' usage is counted too high, so the HPA runs more pods than the load needs.",
		Remedy:     "Make the adapter's container query leave out the series for the whole pod.",
		Supersedes: []Reason{MaxedOut, MemoryHoldsReplicas, ScaleUpThrottled, ScaleUpDisabled},
	},
	{
		Reason: MetricValueInvalid, Stage: Metrics, Severity: Warning,
		Meaning:    "A metric has an absurd value, such as a division by zero gives.",
		Remedy:     "Guard the adapter's query against division by zero.",
		Supersedes: []Reason{MaxedOut, ScaleUpDisabled, ScaleUpThrottled},
	},
	{
		Reason: ScalerFailing, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared:  true,
		Meaning: "KEDA cannot read a trigger of the ScaledObject, or rejects its settings.",
		Remedy:  "Repair the trigger's source, address or credentials.",
		Supersedes: []Reason{
			TargetStuckAtZero, ScaledToZero, ScalerOutOfSync, MetricNotFound, MetricQueryFailed, Unrecognized,
		},
	},
	{
		Reason: ScalerOperatorDown, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning: "KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.",
		Remedy:  "Repair the pods of KEDA's operator.",
		Supersedes: []Reason{
			ControllerStalled, TargetStuckAtZero, ScaledToZero, ScalerFailing, ScalerOutOfSync,
			MetricNotFound, MetricQueryFailed, Unrecognized,
		},
	},
	{
		Reason: WrongAdapter, Stage: Metrics, Severity: Critical, MayWarn: true,
		Shared: true, SharedCulprit: true,
		Meaning:    "The HPA's requests for KEDA's metric go to another product, which cannot answer them.",
		Remedy:     "Give the external metrics APIService to KEDA, and read the other product through a trigger.",
		Supersedes: []Reason{MetricNotFound, MetricQueryFailed, Unrecognized},
	},
	{
		Reason: ScalerOutOfSync, Stage: Decision, Severity: Warning,
		Meaning:    "KEDA has not applied what the ScaledObject asks for.",
		Remedy:     "Have KEDA make the HPA anew, and read its operator's log.",
		Supersedes: []Reason{MaxedOut, FixedReplicas, ScaleUpDisabled},
	},
	{
		Reason: ScaleUpdateRejected, Stage: Decision, Severity: Critical,
		Meaning:    "The HPA tries to change the replica count, and the cluster refuses.",
		Remedy:     "Exempt the HPA controller from the policy or webhook that refuses it.",
		Supersedes: []Reason{Unrecognized},
	},
	{
		Reason: ReplicasOverwritten, Stage: Decision, Severity: Critical,
		Recurring:  true,
		Meaning:    "Something else keeps undoing the replica count that the HPA sets.",
		Remedy:     "Stop the other tool from setting spec.replicas.",
		Supersedes: []Reason{Flapping, ReplicasNotFollowing},
	},
	{
		Reason: MaxedOut, Stage: Decision, Severity: Critical, MayWarn: true,
		Meaning: "The load needs more pods than maxReplicas allows.",
		Remedy:  "Raise maxReplicas, or lower the load.",
	},
	{
		Reason: ScaleUpDisabled, Stage: Decision, Severity: Warning,
		Meaning: "The load needs more pods, and the HPA's settings forbid adding any.",
		Remedy:  "Remove selectPolicy: Disabled from behavior.scaleUp.",
	},
	{
		Reason: ScaleUpThrottled, Stage: Decision, Severity: Warning,
		Meaning: "The HPA's settings add pods so slowly that it takes over half an hour to meet the load.",
		Remedy:  "Let the policies of behavior.scaleUp add more pods in each period.",
	},
	{
		Reason: MemoryHoldsReplicas, Stage: Decision, Severity: Warning, MayInform: true,
		Meaning:    "Memory use stays the same however many pods run, which keeps the count high.",
		Remedy:     "Scale on another metric, or raise the memory request or target above idle use.",
		Supersedes: []Reason{MaxedOut, ScaleUpThrottled, ScaleUpDisabled},
	},
	{
		Reason: FinishedPodsHoldReplicas, Stage: Decision, Severity: Warning,
		Meaning:    "Pods that have finished count as fully used, which keeps the HPA from scaling down.",
		Remedy:     "Delete the pods whose phase is Succeeded.",
		Supersedes: []Reason{MemoryHoldsReplicas},
	},
	{
		Reason: LoadUneven, Stage: Decision, Severity: Warning,
		Meaning:    "Some pods are at their CPU limit while others idle, and the HPA sees only the average.",
		Remedy:     "Spread the load over the pods, or raise their CPU limit.",
		Supersedes: []Reason{MaxedOut},
	},
	{
		Reason: ContainerSaturated, Stage: Decision, Severity: Warning,
		Meaning:    "One container is at its CPU limit in most pods, and the HPA sees only each pod's total.",
		Remedy:     "Scale on that container, with a ContainerResource metric.",
		Supersedes: []Reason{LoadUneven},
	},
	{
		Reason: RolloutInflatesCount, Stage: Decision, Severity: Warning,
		Meaning:    "A rollout's extra pods make the HPA add more, though the load does not need them.",
		Remedy:     "Finish the rollout, or keep its extra pods out of the count that the HPA reads.",
		Supersedes: []Reason{Flapping, MaxedOut, MemoryHoldsReplicas, ScaleUpThrottled},
	},
	{
		Reason: Flapping, Stage: Decision, Severity: Warning,
		Recurring: true,
		Meaning:   "The replica count keeps going up and down.",
		Remedy:    "Make the HPA wait longer before it removes pods: raise behavior.scaleDown.stabilizationWindowSeconds.",
	},
	{
		Reason: ThresholdUnitSuspect, Stage: Decision, Severity: Warning,
		Meaning: "A metric's target is almost surely in the wrong unit, such as m for Mi.",
		Remedy:  "Correct the unit of the target.",
		Supersedes: []Reason{
			ThresholdUnreachable, MaxedOut, ScaleUpDisabled, ScaleUpThrottled, MemoryHoldsReplicas, ContainerSaturated,
		},
	},
	{
		Reason: ThresholdUnreachable, Stage: Decision, Severity: Warning,
		Meaning:    "The pods' limits keep usage below the HPA's target, so this metric never adds pods.",
		Remedy:     "Lower the target, or raise the limits.",
		Supersedes: []Reason{ContainerSaturated},
	},
	{
		Reason: VPAConflict, Stage: Decision, Severity: Warning,
		Meaning: "A VerticalPodAutoscaler changes the request that the HPA's percentage is based on.",
		Remedy:  "Take that resource out of the VPA's control.",
	},
	{
		Reason: FixedReplicas, Stage: Decision, Severity: Info,
		Meaning: "minReplicas equals maxReplicas, so the count never changes.",
		Remedy:  "Raise maxReplicas to let the HPA scale.",
		Supersedes: []Reason{
			MaxedOut, ScaleUpDisabled, ScaleUpThrottled, LoadUneven, ContainerSaturated, SamplesOvercounted,
		},
	},
	{
		Reason: QuotaExceeded, Stage: NewPods, Severity: Critical,
		Meaning:    "The HPA asked for more pods, and the namespace's quota has no room for them.",
		Remedy:     "Raise the quota, or free some of it.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods, QuotaBelowMax},
	},
	{
		Reason: PodCreationDenied, Stage: NewPods, Severity: Critical,
		Meaning:    "The HPA asked for more pods, and a policy of the cluster refuses them.",
		Remedy:     "Change the pod template so that the policy accepts it.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods},
	},
	{
		Reason: PodsUnschedulable, Stage: NewPods, Severity: Critical,
		Shared: true, WaitsForPods: true,
		Meaning:    "The HPA asked for more pods, and no node can take them.",
		Remedy:     "Add nodes, or relax the pods' requests and constraints.",
		Supersedes: []Reason{ReplicasNotFollowing, NoReadyPods},
	},
	{
		Reason: PodsNotReady, Stage: NewPods, Severity: Warning,
		WaitsForPods: true,
		Meaning:      "The pods that the HPA added do not become ready, so the others carry the load.",
		Remedy:       "Read the unready pods' events and logs.",
		Supersedes:   []Reason{ReplicasNotFollowing},
	},
	{
		Reason: ReplicasNotFollowing, Stage: NewPods, Severity: Critical,
		WaitsForPods: true,
		Meaning:      "The HPA raised the replica count, and no new pods appear.",
		Remedy:       "Repair the controller or operator that manages the workload.",
		Supersedes:   []Reason{NoReadyPods},
	},
	{
		Reason: QuotaBelowMax, Stage: NewPods, Severity: Info,
		Meaning: "The namespace's quota has room for fewer pods than maxReplicas.",
		Remedy:  "Raise the quota before the load comes, or lower maxReplicas.",
	},
	{
		Reason: VolumeNotShareable, Stage: NewPods, Severity: Warning,
		Meaning: "All pods mount one volume that only one pod or one node can use at a time.",
		Remedy:  "Give each replica its own claim, or use a ReadWriteMany volume.",
	},
	{
		Reason: Unrecognized, Stage: Decision, Severity: Critical, MayWarn: true,
		Fallback: true,
		Meaning:  "The HPA reports a failure that hpa-doctor cannot explain.",
		Remedy:   "Read the HPA's conditions and events with kubectl describe hpa.",
	},
	{
		Reason: DiagnosisFailed, Stage: Controller, Severity: Info,
		Incomplete: true,
		Meaning:    "One of hpa-doctor's own checks failed on this HPA, so its diagnosis is incomplete.",
		Remedy:     "Report the stack trace in hpa-doctor's log as a bug.",
	},
}
