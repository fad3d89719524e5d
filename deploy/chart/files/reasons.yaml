# Generated from internal/reason by `go generate ./deploy/...`. DO NOT EDIT.
- meaning: No controller has ever written this HPA's status.
  name: NeverReconciled
  remedy: Start the HPA controller in kube-controller-manager, or ask the cluster's
    provider to.
  traits:
  - breaks
  - controller
  - shared
  - sharedCulprit
- meaning: The status no longer follows the spec or the live samples.
  name: ControllerStalled
  remedy: Restart kube-controller-manager, or ask the cluster's provider to.
  traits:
  - breaks
  - controller
  - shared
  - sharedCulprit
- meaning: The controller lives, and a round of all HPAs takes longer than the grace
    period.
  name: ControllerSlow
  remedy: Raise the controller's rate limit, or repair the metrics API that holds
    up its workers.
  traits:
  - shared
  - sharedCulprit
  - warns
- meaning: The group and kind in scaleTargetRef resolve to nothing.
  name: TargetKindUnknown
  remedy: Correct apiVersion and kind in scaleTargetRef, or install the CRD.
  traits:
  - breaks
- meaning: The target's kind has no scale subresource.
  name: TargetNotScalable
  remedy: Target a kind that can be scaled, or add the scale subresource to the CRD.
  traits:
  - breaks
- meaning: The target's kind is served and the object is absent.
  name: TargetNotFound
  remedy: Point scaleTargetRef at the workload that exists, or delete the autoscaler.
  traits:
  - breaks
- meaning: The scale subresource fails because the replicas field is unset.
  name: ScaleReplicasUnset
  remedy: Set the target's replicas once, with kubectl scale.
  traits:
  - breaks
- meaning: The scale subresource gives no selector, or one that does not parse.
  name: ScaleSelectorInvalid
  remedy: Set labelSelectorPath in the CRD and have the operator fill that field.
  traits:
  - breaks
- meaning: Another HPA names the same target.
  name: DuplicateHPA
  remedy: Merge the metrics into one HPA and delete the other.
  traits:
  - breaks
- meaning: The target's selector also matches pods of another workload or HPA.
  name: SelectorOverlap
  remedy: Give each workload a selector that matches only its own pods.
  traits:
  - breaks
  - warns
- meaning: A utilization target needs a resource request that a container lacks.
  name: MissingRequests
  remedy: Set the request on every container of every selected pod.
  traits:
  - breaks
  - warns
- meaning: A ContainerResource metric names no container of the pods.
  name: ContainerNotFound
  remedy: Correct the container name in the metric.
  traits:
  - breaks
  - warns
- meaning: No pod is ready, so the calculation has nothing to work on.
  name: NoReadyPods
  remedy: Repair the application so that its pods become ready.
  traits:
  - waits
- meaning: No APIService serves the API group that a metric needs.
  name: MetricsAPINotRegistered
  remedy: Install metrics-server, or an adapter for custom or external metrics.
  traits:
  - apiDown
  - breaks
  - shared
  - sharedCulprit
  - warns
- meaning: The APIService of a metric's API group is not Available.
  name: MetricsAPIUnavailable
  remedy: Repair the pods and the Service behind the APIService.
  traits:
  - apiDown
  - breaks
  - shared
  - sharedCulprit
  - warns
- meaning: The HPA controller's identity may not read a metrics API.
  name: MetricsAPIForbidden
  remedy: Grant the controller's identity get and list on that API group.
  traits:
  - breaks
  - shared
  - sharedCulprit
  - warns
- meaning: Pods are ready and the metrics API is up, but it has no sample for them.
  name: PodMetricsMissing
  remedy: Read metrics-server's log for failed kubelet scrapes.
  traits:
  - breaks
  - shared
  - warns
- meaning: The adapter does not know the metric, or returns no value for it.
  name: MetricNotFound
  remedy: Correct the metric's name and selector, or the adapter's rule for it.
  traits:
  - breaks
  - shared
  - warns
- meaning: The adapter answers with an error.
  name: MetricQueryFailed
  remedy: Read the adapter's log, and repair its query or its source.
  traits:
  - breaks
  - shared
  - warns
- meaning: The pod samples served are over ten minutes old.
  name: MetricStale
  remedy: Restart metrics-server, and check the nodes' clocks.
  traits:
  - shared
  - warns
- meaning: The samples hold a container that the pod lacks, with a large share of
    the pod's total.
  name: SamplesOvercounted
  remedy: Keep the pod's own cgroup out of the adapter's container query.
  traits:
  - shared
  - warns
- meaning: A metric's value is an overflow or infinity in disguise.
  name: MetricValueInvalid
  remedy: Guard the adapter's query against division by zero.
  traits:
  - warns
- meaning: The KEDA ScaledObject is not ready, or runs on its fallback.
  name: ScalerFailing
  remedy: Repair the trigger's source, address or credentials.
  traits:
  - breaks
  - shared
  - warns
- meaning: KEDA's operator is down, so no trigger is read and nothing wakes from zero.
  name: ScalerOperatorDown
  remedy: Repair the pods of KEDA's operator.
  traits:
  - breaks
  - shared
  - sharedCulprit
  - warns
- meaning: KEDA's metric fails, and another product serves the external metrics API.
  name: WrongAdapter
  remedy: Give the external metrics APIService to KEDA, and read the other product
    through a trigger.
  traits:
  - breaks
  - shared
  - sharedCulprit
  - warns
- meaning: The HPA's bounds or metrics are not those that its ScaledObject asks for.
  name: ScalerOutOfSync
  remedy: Have KEDA make the HPA anew, and read its operator's log.
  traits:
  - warns
- meaning: Writes to the scale subresource are refused.
  name: ScaleUpdateRejected
  remedy: Exempt the HPA controller from the policy or webhook that refuses it.
  traits:
  - breaks
- meaning: Another writer keeps undoing the HPA's replica count.
  name: ReplicasOverwritten
  remedy: Stop the other writer from setting spec.replicas.
  traits:
  - breaks
  - recurring
- meaning: Load asks for more than maxReplicas.
  name: MaxedOut
  remedy: Raise maxReplicas, or lower the load.
  traits:
  - warns
- meaning: Load asks for more replicas and behavior forbids scaling up.
  name: ScaleUpDisabled
  remedy: 'Remove selectPolicy: Disabled from behavior.scaleUp.'
  traits:
  - warns
- meaning: At the pace that behavior allows, reaching what load needs takes over 15
    grace periods.
  name: ScaleUpThrottled
  remedy: Let the policies of behavior.scaleUp add more pods in each period.
  traits:
  - warns
- meaning: Memory that does not fall as pods are added holds the count up.
  name: MemoryHoldsReplicas
  remedy: Scale on another metric, or raise the memory request or target above idle
    use.
  traits:
  - warns
- meaning: The same pods sit at their CPU limit while others idle, so the mean hides
    them.
  name: LoadUneven
  remedy: Spread the load over the pods, or raise their CPU limit.
  traits:
  - warns
- meaning: One container sits at its CPU limit in most pods, and the pod's sum hides
    it.
  name: ContainerSaturated
  remedy: Scale on that container, with a ContainerResource metric.
  traits:
  - warns
- meaning: A rollout's extra pods feed back into the count while every metric is at
    or under its target.
  name: RolloutInflatesCount
  remedy: Finish the rollout, or keep its extra pods out of the scale's count.
  traits:
  - warns
- meaning: The HPA keeps reversing direction.
  name: Flapping
  remedy: Lengthen the scale-down stabilization window.
  traits:
  - recurring
  - warns
- meaning: A target quantity's unit is almost surely a slip.
  name: ThresholdUnitSuspect
  remedy: Correct the unit of the target.
  traits:
  - warns
- meaning: Limits keep usage from ever passing the target.
  name: ThresholdUnreachable
  remedy: Lower the target, or raise the limits.
  traits:
  - warns
- meaning: A VerticalPodAutoscaler rewrites the request that the HPA divides by.
  name: VPAConflict
  remedy: Take that resource out of the VPA's control.
  traits:
  - warns
- meaning: A ResourceQuota refuses the new pods.
  name: QuotaExceeded
  remedy: Raise the quota, or free some of it.
  traits:
  - breaks
- meaning: Admission refuses the new pods.
  name: PodCreationDenied
  remedy: Change the pod template to satisfy the admission rule.
  traits:
  - breaks
- meaning: The new pods fit on no node.
  name: PodsUnschedulable
  remedy: Add nodes, or relax the pods' requests and constraints.
  traits:
  - shared
  - waits
- meaning: Some pods work and the added ones never become ready.
  name: PodsNotReady
  remedy: Read the unready pods' events and logs.
  traits:
  - warns
- meaning: The target's replicas were raised and no pods follow.
  name: ReplicasNotFollowing
  remedy: Repair the controller or operator that manages the target.
  traits:
  - waits
- meaning: All replicas mount one claim that only one pod or one node can have.
  name: VolumeNotShareable
  remedy: Give each replica its own claim, or use a ReadWriteMany volume.
  traits:
  - warns
- meaning: The controller reports a failure that no check explains.
  name: Unrecognized
  remedy: Read the controller's words with kubectl describe hpa.
  traits:
  - breaks
  - warns
