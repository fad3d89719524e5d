# Generated from internal/reason by `go generate ./deploy/...`. DO NOT EDIT.
- meaning: Kubernetes has never acted on this HPA, so it scales nothing.
  name: NeverReconciled
  remedy: Start the HPA controller in kube-controller-manager, or ask the cluster's
    provider to.
  traits:
  - breaks
  - shared
- meaning: Kubernetes has stopped acting on this HPA, so its count no longer follows
    the load.
  name: ControllerStalled
  remedy: Restart kube-controller-manager, or ask the cluster's provider to.
  traits:
  - breaks
  - shared
- meaning: Kubernetes takes minutes to get round to each HPA, so scaling comes late.
  name: ControllerSlow
  remedy: Raise the HPA controller's rate limit, or repair the slow metrics API that
    it waits for.
  traits:
  - shared
  - warns
- meaning: The HPA is set to scale a kind of workload that the cluster does not know.
  name: TargetKindUnknown
  remedy: Correct apiVersion and kind in scaleTargetRef, or install the CRD.
  traits:
  - breaks
- meaning: The HPA is set to scale a kind of object that cannot be scaled.
  name: TargetNotScalable
  remedy: Target a kind that can be scaled, or add the scale subresource to the CRD.
  traits:
  - breaks
- meaning: The workload that the HPA should scale does not exist.
  name: TargetNotFound
  remedy: Point scaleTargetRef at the workload that exists, or delete the autoscaler.
  traits:
  - breaks
- meaning: The workload has no replica count yet, and the HPA cannot start without
    one.
  name: ScaleReplicasUnset
  remedy: Set the workload's replicas once, with kubectl scale.
  traits:
  - breaks
- meaning: The workload is at zero replicas, and what should start it is gone or does
    not act.
  name: TargetStuckAtZero
  remedy: Give the workload a replica, or lift what keeps KEDA from doing so.
  traits:
  - breaks
- meaning: The workload does not say which pods are its own, so the HPA cannot measure
    them.
  name: ScaleSelectorInvalid
  remedy: Set labelSelectorPath in the CRD and have the operator fill that field.
  traits:
  - breaks
- meaning: More than one HPA scales the same workload, and they block or undo each
    other.
  name: DuplicateHPA
  remedy: Merge the metrics into one HPA and delete the other.
  traits:
  - breaks
- meaning: The workload's selector also matches other pods, so the HPA measures the
    wrong ones or stops.
  name: SelectorOverlap
  remedy: Give each workload a selector that matches only its own pods.
  traits:
  - breaks
  - warns
- meaning: The HPA scales on a percentage of a CPU or memory request, and a container
    has no such request.
  name: MissingRequests
  remedy: Set the request on every container of the workload's pods, sidecars included.
  traits:
  - breaks
  - warns
- meaning: The HPA scales on a container that the pods do not have.
  name: ContainerNotFound
  remedy: Correct the container name in the metric.
  traits:
  - breaks
  - warns
- meaning: No pod is ready, so the HPA has nothing to measure.
  name: NoReadyPods
  remedy: Repair the application so that its pods become ready.
  traits:
  - breaks
  - waits
- meaning: Nothing is installed in the cluster to provide the kind of metric that
    the HPA needs.
  name: MetricsAPINotRegistered
  remedy: Install metrics-server, or an adapter for custom or external metrics.
  traits:
  - apiDown
  - breaks
  - shared
  - warns
- meaning: The service that provides the HPA's metric, such as metrics-server, is
    down.
  name: MetricsAPIUnavailable
  remedy: Repair the pods and the Service behind the APIService.
  traits:
  - apiDown
  - breaks
  - shared
  - warns
- meaning: Kubernetes' HPA controller lacks the permission to read the HPA's metric.
  name: MetricsAPIForbidden
  remedy: Grant the HPA controller get and list on that metrics API group.
  traits:
  - breaks
  - shared
  - warns
- meaning: Pods are ready, but no measurements arrive for them, which holds back scaling.
  name: PodMetricsMissing
  remedy: Read metrics-server's log for failed kubelet scrapes.
  traits:
  - breaks
  - shared
  - warns
- meaning: The metrics adapter has no value for the metric that the HPA asks for.
  name: MetricNotFound
  remedy: Correct the metric's name and selector, or the adapter's rule for it.
  traits:
  - breaks
  - shared
  - warns
- meaning: The metrics adapter answers with an error when the HPA asks for its metric.
  name: MetricQueryFailed
  remedy: Read the adapter's log, and repair its query or its source.
  traits:
  - breaks
  - shared
  - warns
- meaning: The pods' measurements are over ten minutes old, so the HPA scales on past
    load.
  name: MetricStale
  remedy: Restart metrics-server, and check the nodes' clocks.
  traits:
  - shared
  - warns
- meaning: The pods' usage is counted too high, so the HPA runs more pods than the
    load needs.
  name: SamplesOvercounted
  remedy: Make the adapter's container query leave out the series for the whole pod.
  traits:
  - shared
  - warns
- meaning: A metric has an absurd value, such as a division by zero gives.
  name: MetricValueInvalid
  remedy: Guard the adapter's query against division by zero.
  traits:
  - warns
- meaning: KEDA cannot read a trigger of the ScaledObject, or rejects its settings.
  name: ScalerFailing
  remedy: Repair the trigger's source, address or credentials.
  traits:
  - breaks
  - shared
  - warns
- meaning: KEDA's operator is down, so no trigger is read and nothing starts from
    zero replicas.
  name: ScalerOperatorDown
  remedy: Repair the pods of KEDA's operator.
  traits:
  - breaks
  - shared
  - warns
- meaning: The HPA's requests for KEDA's metric go to another product, which cannot
    answer them.
  name: WrongAdapter
  remedy: Give the external metrics APIService to KEDA, and read the other product
    through a trigger.
  traits:
  - breaks
  - shared
  - warns
- meaning: KEDA has not applied what the ScaledObject asks for.
  name: ScalerOutOfSync
  remedy: Have KEDA make the HPA anew, and read its operator's log.
  traits:
  - warns
- meaning: The HPA tries to change the replica count, and the cluster refuses.
  name: ScaleUpdateRejected
  remedy: Exempt the HPA controller from the policy or webhook that refuses it.
  traits:
  - breaks
- meaning: Something else keeps undoing the replica count that the HPA sets.
  name: ReplicasOverwritten
  remedy: Stop the other tool from setting spec.replicas.
  traits:
  - breaks
- meaning: The load needs more pods than maxReplicas allows.
  name: MaxedOut
  remedy: Raise maxReplicas, or lower the load.
  traits:
  - breaks
  - warns
- meaning: The load needs more pods, and the HPA's settings forbid adding any.
  name: ScaleUpDisabled
  remedy: 'Remove selectPolicy: Disabled from behavior.scaleUp.'
  traits:
  - warns
- meaning: The HPA's settings add pods so slowly that it takes over half an hour to
    meet the load.
  name: ScaleUpThrottled
  remedy: Let the policies of behavior.scaleUp add more pods in each period.
  traits:
  - warns
- meaning: Memory use stays the same however many pods run, which keeps the count
    high.
  name: MemoryHoldsReplicas
  remedy: Scale on another metric, or raise the memory request or target above idle
    use.
  traits:
  - warns
- meaning: Pods that have finished count as fully used, which keeps the HPA from scaling
    down.
  name: FinishedPodsHoldReplicas
  remedy: Delete the pods whose phase is Succeeded.
  traits:
  - warns
- meaning: Some pods are at their CPU limit while others idle, and the HPA sees only
    the average.
  name: LoadUneven
  remedy: Spread the load over the pods, or raise their CPU limit.
  traits:
  - warns
- meaning: One container is at its CPU limit in most pods, and the HPA sees only each
    pod's total.
  name: ContainerSaturated
  remedy: Scale on that container, with a ContainerResource metric.
  traits:
  - warns
- meaning: A rollout's extra pods make the HPA add more, though the load does not
    need them.
  name: RolloutInflatesCount
  remedy: Finish the rollout, or keep its extra pods out of the count that the HPA
    reads.
  traits:
  - warns
- meaning: The replica count keeps going up and down.
  name: Flapping
  remedy: 'Make the HPA wait longer before it removes pods: raise behavior.scaleDown.stabilizationWindowSeconds.'
  traits:
  - warns
- meaning: A metric's target is almost surely in the wrong unit, such as m for Mi.
  name: ThresholdUnitSuspect
  remedy: Correct the unit of the target.
  traits:
  - warns
- meaning: The pods' limits keep usage below the HPA's target, so this metric never
    adds pods.
  name: ThresholdUnreachable
  remedy: Lower the target, or raise the limits.
  traits:
  - warns
- meaning: A VerticalPodAutoscaler changes the request that the HPA's percentage is
    based on.
  name: VPAConflict
  remedy: Take that resource out of the VPA's control.
  traits:
  - warns
- meaning: The HPA asked for more pods, and the namespace's quota has no room for
    them.
  name: QuotaExceeded
  remedy: Raise the quota, or free some of it.
  traits:
  - breaks
- meaning: The HPA asked for more pods, and a policy of the cluster refuses them.
  name: PodCreationDenied
  remedy: Change the pod template so that the policy accepts it.
  traits:
  - breaks
- meaning: The HPA asked for more pods, and no node can take them.
  name: PodsUnschedulable
  remedy: Add nodes, or relax the pods' requests and constraints.
  traits:
  - breaks
  - shared
  - waits
- meaning: The pods that the HPA added do not become ready, so the others carry the
    load.
  name: PodsNotReady
  remedy: Read the unready pods' events and logs.
  traits:
  - warns
- meaning: The HPA raised the replica count, and no new pods appear.
  name: ReplicasNotFollowing
  remedy: Repair the controller or operator that manages the workload.
  traits:
  - breaks
  - waits
- meaning: All pods mount one volume that only one pod or one node can use at a time.
  name: VolumeNotShareable
  remedy: Give each replica its own claim, or use a ReadWriteMany volume.
  traits:
  - warns
- meaning: The HPA reports a failure that hpa-doctor cannot explain.
  name: Unrecognized
  remedy: Read the HPA's conditions and events with kubectl describe hpa.
  traits:
  - breaks
  - warns
