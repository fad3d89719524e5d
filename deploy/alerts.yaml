# Prometheus rules for hpa-doctor. They need Prometheus 2.42 or later, and a scrape that
# keeps the exporter's own namespace label (honor_labels: true). The alerts that are about
# no single HPA carry namespace: hpa-doctor; change that if the exporter runs elsewhere.
# No rule reads another. The queries are put together from the named parts in
# deploy/chart/templates/_rules*.tpl, which are the easier way to read them.
# Generated from deploy/chart by `go generate ./deploy/...`. Edit a copy, not this file.
groups:
  - name: hpa-doctor
    rules:
      # The wait is in the query: `for` would start again with each new reason, and at each restart of Prometheus.
      - alert: HPABroken
        expr: |
          label_replace(
            (
              # Each critical problem that shows, or still showed when its exporter went away.
              group by (cluster, namespace, horizontalpodautoscaler, reason) (hpa_doctor_problem{severity="critical"})
              or (
                max_over_time(timestamp(group by (cluster, namespace, horizontalpodautoscaler, reason) (hpa_doctor_problem{severity="critical"}))[90m:1m])
                >= on (cluster) group_left () (  # the last moment at which every shard had been loaded for 5m
                  max_over_time(timestamp(
                    count by (cluster) (group by (cluster, shard_ordinal) (
                      hpa_doctor_total_shards and hpa_doctor_total_shards offset 5m
                      unless on (cluster, job, instance) min_over_time(hpa_doctor_source_up{source=~"horizontalpodautoscalers.autoscaling|pods"}[5m1ms]) == 0
                    )) >= min by (cluster) (hpa_doctor_total_shards)
                  )[90m:1m]) and on (cluster) max_over_time(hpa_doctor_build_info[1h30s])
                )
                unless on (cluster, namespace, horizontalpodautoscaler) hpa_doctor_broken
              )
            )
            # Its team, if the HPA has or last had one.
            * on (cluster, namespace, horizontalpodautoscaler) group_left (team) topk by (cluster, namespace, horizontalpodautoscaler) (1, label_replace(group by (cluster, namespace, horizontalpodautoscaler, label_team) (
              hpa_doctor_info
              or on (cluster, namespace, horizontalpodautoscaler) last_over_time(hpa_doctor_info{label_team!=""}[90m])
              or on (cluster, namespace, horizontalpodautoscaler) last_over_time(hpa_doctor_problem[90m])
            ), "team", "$1", "label_team", "(.*)"))
            and on (cluster, namespace, horizontalpodautoscaler, reason) (
              # It is 5m old, and no scrape in that time said that the HPA was not broken.
              min_over_time(hpa_doctor_problem_since_timestamp_seconds{severity="critical", reason!~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}[5m]) <= time() - 300
                unless on (cluster, namespace, horizontalpodautoscaler) min_over_time(hpa_doctor_broken[5m1ms]) == 0
              # Or it took over from another problem that showed 5m ago. Its own grace period may lie between them.
              or hpa_doctor_problem{severity="critical", reason!~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}
                and on (cluster, namespace, horizontalpodautoscaler) (
                  hpa_doctor_problem{severity="critical"} offset 5m
                  unless on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem{severity="critical"}
                )
                and on (cluster, namespace, horizontalpodautoscaler) avg_over_time(hpa_doctor_broken[5m1ms]) > 0.5
              # Or it has waited once already, and a restart or a dip does not make it wait again. 5m of health does.
              or max_over_time((
                  min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical", reason!~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"})
                  == min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"} offset 5m)
                  unless ignoring (severity) max_over_time(hpa_doctor_problem{severity="warning"}[5m1ms])
                )[90m:1m])
                unless on (cluster, namespace, horizontalpodautoscaler) max by (cluster, namespace, horizontalpodautoscaler) (min_over_time(
                  (max_over_time(hpa_doctor_broken[5m]) + hpa_doctor_broken offset 5m)[5m:1m]
                )) == 0
            or  # The same with a longer wait, for reasons that often mend themselves as nodes arrive and pods start.
              # It is 15m old, and no scrape in that time said that the HPA was not broken.
              min_over_time(hpa_doctor_problem_since_timestamp_seconds{severity="critical", reason=~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}[15m]) <= time() - 900
                unless on (cluster, namespace, horizontalpodautoscaler) min_over_time(hpa_doctor_broken[15m1ms]) == 0
              # Or it took over from another problem that showed 15m ago. Its own grace period may lie between them.
              or hpa_doctor_problem{severity="critical", reason=~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}
                and on (cluster, namespace, horizontalpodautoscaler) (
                  hpa_doctor_problem{severity="critical"} offset 15m
                  unless on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem{severity="critical"}
                )
                and on (cluster, namespace, horizontalpodautoscaler) avg_over_time(hpa_doctor_broken[15m1ms]) > 0.5
              # Or it has waited once already, and a restart or a dip does not make it wait again. 5m of health does.
              or max_over_time((
                  min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical", reason=~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"})
                  == min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"} offset 15m)
                  unless ignoring (severity) max_over_time(hpa_doctor_problem{severity="warning"}[15m1ms])
                )[90m:1m])
                unless on (cluster, namespace, horizontalpodautoscaler) max by (cluster, namespace, horizontalpodautoscaler) (min_over_time(
                  (max_over_time(hpa_doctor_broken[5m]) + hpa_doctor_broken offset 5m)[15m:1m]
                )) == 0
            )
            # Not if HPAWidespreadProblem stands in for it: its incident is widespread, or was within 10m.
            unless on (cluster, namespace, horizontalpodautoscaler, reason) (
              (hpa_doctor_incident_member or on (cluster, namespace, horizontalpodautoscaler, reason) last_over_time(hpa_doctor_incident_member[90m])) and on (cluster, incident_id) (
                count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                  (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                  and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
                )) >= 10
                or max_over_time(timestamp(
                  count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                    (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                    and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
                  )) >= 10
                )[90m:1m]) + 600 >= on (cluster) group_left () (  # the last moment at which every shard had been loaded for 10m
                  max_over_time(timestamp(
                    count by (cluster) (group by (cluster, shard_ordinal) (
                      hpa_doctor_total_shards and hpa_doctor_total_shards offset 10m
                      unless on (cluster, job, instance) min_over_time(hpa_doctor_source_up{source=~"horizontalpodautoscalers.autoscaling|pods"}[10m1ms]) == 0
                    )) >= min by (cluster) (hpa_doctor_total_shards)
                  )[90m:1m]) and on (cluster) max_over_time(hpa_doctor_build_info[1h30s])
                )
              )
              # Or the problem is young, and its incident large and about to be old enough.
              or last_over_time(hpa_doctor_incident_member[5m]) unless hpa_doctor_incident_member offset 15m
                and on (cluster, incident_id) count by (cluster, incident_id) (
                  group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (last_over_time(hpa_doctor_incident_member[5m]))
                ) >= 10
            ),
            "waiting_for", "pods", "reason", "NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"
          )
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpabroken
          summary: |-
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot scale up: {{ reReplaceAll "(.)([A-Z][a-z])" "$1 $2" $labels.reason | reReplaceAll "([a-z])([A-Z])" "$1 $2" | toLower | reReplaceAll "\\bapi\\b" "API" | reReplaceAll "\\bhpa\\b" "HPA" | reReplaceAll "\\bvpa\\b" "VPA" }}
          description: |-
            {{- $name := $labels.horizontalpodautoscaler }}{{ $reason := $labels.reason }}
            {{- $hpa := printf "cluster=%q, namespace=%q, horizontalpodautoscaler=%q" $labels.cluster $labels.namespace $name -}}
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot scale up.
            {{- if eq $reason "NeverReconciled" }} Kubernetes has never acted on this HPA, so it scales nothing.{{ println }}Fix: Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $reason "ControllerStalled" }} Kubernetes has stopped acting on this HPA, so its count no longer follows the load.{{ println }}Fix: Restart kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $reason "TargetKindUnknown" }} The HPA is set to scale a kind of workload that the cluster does not know.{{ println }}Fix: Correct apiVersion and kind in scaleTargetRef, or install the CRD.
            {{- else if eq $reason "TargetNotScalable" }} The HPA is set to scale a kind of object that cannot be scaled.{{ println }}Fix: Target a kind that can be scaled, or add the scale subresource to the CRD.
            {{- else if eq $reason "TargetNotFound" }} The workload that the HPA should scale does not exist.{{ println }}Fix: Point scaleTargetRef at the workload that exists, or delete the autoscaler.
            {{- else if eq $reason "ScaleReplicasUnset" }} The workload has no replica count yet, and the HPA cannot start without one.{{ println }}Fix: Set the workload's replicas once, with kubectl scale.
            {{- else if eq $reason "TargetStuckAtZero" }} The workload is at zero replicas, and what should start it is gone or does not act.{{ println }}Fix: Give the workload a replica, or lift what keeps KEDA from doing so.
            {{- else if eq $reason "ScaleSelectorInvalid" }} The workload does not say which pods are its own, so the HPA cannot measure them.{{ println }}Fix: Set labelSelectorPath in the CRD and have the operator fill that field.
            {{- else if eq $reason "DuplicateHPA" }} More than one HPA scales the same workload, and they block or undo each other.{{ println }}Fix: Merge the metrics into one HPA and delete the other.
            {{- else if eq $reason "SelectorOverlap" }} The workload's selector also matches other pods, so the HPA measures the wrong ones or stops.{{ println }}Fix: Give each workload a selector that matches only its own pods.
            {{- else if eq $reason "MissingRequests" }} The HPA scales on a percentage of a CPU or memory request, and a container has no such request.{{ println }}Fix: Set the request on every container of the workload's pods, sidecars included.
            {{- else if eq $reason "ContainerNotFound" }} The HPA scales on a container that the pods do not have.{{ println }}Fix: Correct the container name in the metric.
            {{- else if eq $reason "NoReadyPods" }} No pod is ready, so the HPA has nothing to measure.{{ println }}Fix: Repair the application so that its pods become ready.
            {{- else if eq $reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.{{ println }}Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.{{ println }}Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.{{ println }}Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.{{ println }}Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.{{ println }}Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.{{ println }}Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.{{ println }}Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.{{ println }}Fix: Repair the pods of KEDA's operator.
            {{- else if eq $reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.{{ println }}Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $reason "ScaleUpdateRejected" }} The HPA tries to change the replica count, and the cluster refuses.{{ println }}Fix: Exempt the HPA controller from the policy or webhook that refuses it.
            {{- else if eq $reason "ReplicasOverwritten" }} Something else keeps undoing the replica count that the HPA sets.{{ println }}Fix: Stop the other tool from setting spec.replicas.
            {{- else if eq $reason "MaxedOut" }} The load needs more pods than maxReplicas allows.{{ println }}Fix: Raise maxReplicas, or lower the load.
            {{- else if eq $reason "QuotaExceeded" }} The HPA asked for more pods, and the namespace's quota has no room for them.{{ println }}Fix: Raise the quota, or free some of it.
            {{- else if eq $reason "PodCreationDenied" }} The HPA asked for more pods, and a policy of the cluster refuses them.{{ println }}Fix: Change the pod template so that the policy accepts it.
            {{- else if eq $reason "PodsUnschedulable" }} The HPA asked for more pods, and no node can take them.{{ println }}Fix: Add nodes, or relax the pods' requests and constraints.
            {{- else if eq $reason "ReplicasNotFollowing" }} The HPA raised the replica count, and no new pods appear.{{ println }}Fix: Repair the controller or operator that manages the workload.
            {{- else if eq $reason "Unrecognized" }} The HPA reports a failure that hpa-doctor cannot explain.{{ println }}Fix: Read the HPA's conditions and events with kubectl describe hpa.
            {{- end }}
            {{- $needs := printf "max(hpa_doctor_proposed_replicas{%s} or hpa_doctor_desired_replicas{%s})" $hpa $hpa }}
            {{- range printf "%s > max(hpa_doctor_ready_replicas{%s})" $needs $hpa | query }}
            Pods: needs {{ .Value }}
              {{- $limit := "max" }}{{ if eq $reason "QuotaExceeded" "PodCreationDenied" }}{{ $limit = "current" }}{{ end }}
              {{- range printf "max(hpa_doctor_%s_replicas{%s}) < %s" $limit $hpa $needs | query }}, may run {{ .Value }}{{ end }}
              {{- range printf "max(hpa_doctor_ready_replicas{%s})" $hpa | query }}, has {{ .Value }} ready{{ end }}.
            {{- end }}
            {{- $target := "" }}{{ $info := printf "hpa_doctor_info{%s}" $hpa }}
            {{- range printf "topk(1, %s or on () last_over_time(%s[90m]))" $info $info | query }}{{ $target = .Labels.target_name }}
            Workload: {{ .Labels.target_kind }} {{ $target }}
              {{- if eq .Labels.owner_kind "ScaledObject" }}, scaled by a KEDA ScaledObject. Change that, not the HPA, which may not exist.{{ end }}
            {{- end }}
            {{- $problem := printf "hpa_doctor_problem_since_timestamp_seconds{%s, reason=%q}" $hpa $reason }}
            {{- range printf "topk(1, %s or on () last_over_time(%s[90m]))" $problem $problem | query }}
              {{- if not (eq .Labels.culprit "" $name $target) }}
            Look at: {{ .Labels.culprit }}
              {{- end }}
            {{- end }}
            Check: hpa-doctor check {{ if match "^[a-z0-9][a-z0-9.-]*$" $name }}{{ $name }} -n {{ $labels.namespace }}
              {{- else }}-n {{ $labels.namespace }} -- '{{ reReplaceAll "'" "'\\''" $name }}'{{ end }}
            Runbook: http://localhost:19472/runbooks/{{ $reason }}
          status_url: http://localhost:19472/hpas/{{ $labels.namespace }}/{{ urlquery $labels.horizontalpodautoscaler | reReplaceAll "[+]" "%20" }}
      - alert: HPAImpaired
        expr: |
          (
            # Each warning problem that shows, or still showed when its exporter went away.
            group by (cluster, namespace, horizontalpodautoscaler, reason) (hpa_doctor_problem{severity="warning"})
            or (
              max_over_time(timestamp(group by (cluster, namespace, horizontalpodautoscaler, reason) (hpa_doctor_problem{severity="warning"}))[90m:1m])
              >= on (cluster) group_left () (  # the last moment at which every shard had been loaded for 5m
                max_over_time(timestamp(
                  count by (cluster) (group by (cluster, shard_ordinal) (
                    hpa_doctor_total_shards and hpa_doctor_total_shards offset 5m
                    unless on (cluster, job, instance) min_over_time(hpa_doctor_source_up{source=~"horizontalpodautoscalers.autoscaling|pods"}[5m1ms]) == 0
                  )) >= min by (cluster) (hpa_doctor_total_shards)
                )[90m:1m]) and on (cluster) max_over_time(hpa_doctor_build_info[1h30s])
              )
              unless on (cluster, namespace, horizontalpodautoscaler) hpa_doctor_broken
            )
            # Short critical spells count too, or a problem that swings between the two severities would raise no alert.
            or group by (cluster, namespace, horizontalpodautoscaler, reason) (
              hpa_doctor_problem{severity="critical"}
              and on (cluster, namespace, horizontalpodautoscaler, reason) max_over_time(hpa_doctor_problem{severity="warning"}[5m1ms])
            )
          )
          # Its team, if the HPA has or last had one.
          * on (cluster, namespace, horizontalpodautoscaler) group_left (team) topk by (cluster, namespace, horizontalpodautoscaler) (1, label_replace(group by (cluster, namespace, horizontalpodautoscaler, label_team) (
            hpa_doctor_info
            or on (cluster, namespace, horizontalpodautoscaler) last_over_time(hpa_doctor_info{label_team!=""}[90m])
            or on (cluster, namespace, horizontalpodautoscaler) last_over_time(hpa_doctor_problem[90m])
          ), "team", "$1", "label_team", "(.*)"))
          # Not while HPABroken fires for it.
          unless on (cluster, namespace, horizontalpodautoscaler, reason) (
            max_over_time((
                min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"})
                == min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"} offset 5m)
                unless ignoring (severity) max_over_time(hpa_doctor_problem{severity="warning"}[5m1ms])
              )[90m:1m])
            and on (cluster, namespace, horizontalpodautoscaler, reason) max_over_time(hpa_doctor_problem{severity="critical"}[5m])
          )
          # Not if HPAWidespreadProblem stands in for it: its incident is widespread, or was within 10m.
          unless on (cluster, namespace, horizontalpodautoscaler, reason) (
            (hpa_doctor_incident_member or on (cluster, namespace, horizontalpodautoscaler, reason) last_over_time(hpa_doctor_incident_member[90m])) and on (cluster, incident_id) (
              count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
              )) >= 10
              or max_over_time(timestamp(
                count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                  (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                  and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
                )) >= 10
              )[90m:1m]) + 600 >= on (cluster) group_left () (  # the last moment at which every shard had been loaded for 10m
                max_over_time(timestamp(
                  count by (cluster) (group by (cluster, shard_ordinal) (
                    hpa_doctor_total_shards and hpa_doctor_total_shards offset 10m
                    unless on (cluster, job, instance) min_over_time(hpa_doctor_source_up{source=~"horizontalpodautoscalers.autoscaling|pods"}[10m1ms]) == 0
                  )) >= min by (cluster) (hpa_doctor_total_shards)
                )[90m:1m]) and on (cluster) max_over_time(hpa_doctor_build_info[1h30s])
              )
            )
            # Or the problem is young, and its incident large and about to be old enough.
            or last_over_time(hpa_doctor_incident_member[5m]) unless hpa_doctor_incident_member offset 15m
              and on (cluster, incident_id) count by (cluster, incident_id) (
                group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (last_over_time(hpa_doctor_incident_member[5m]))
              ) >= 10
          )
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpaimpaired
          summary: |-
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is impaired: {{ reReplaceAll "(.)([A-Z][a-z])" "$1 $2" $labels.reason | reReplaceAll "([a-z])([A-Z])" "$1 $2" | toLower | reReplaceAll "\\bapi\\b" "API" | reReplaceAll "\\bhpa\\b" "HPA" | reReplaceAll "\\bvpa\\b" "VPA" }}
          description: |-
            {{- $name := $labels.horizontalpodautoscaler }}{{ $reason := $labels.reason }}
            {{- $hpa := printf "cluster=%q, namespace=%q, horizontalpodautoscaler=%q" $labels.cluster $labels.namespace $name -}}
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is impaired.
            {{- if eq $reason "ControllerSlow" }} Kubernetes takes minutes to get round to each HPA, so scaling comes late.{{ println }}Fix: Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.
            {{- else if eq $reason "SelectorOverlap" }} The workload's selector also matches other pods, so the HPA measures the wrong ones or stops.{{ println }}Fix: Give each workload a selector that matches only its own pods.
            {{- else if eq $reason "MissingRequests" }} The HPA scales on a percentage of a CPU or memory request, and a container has no such request.{{ println }}Fix: Set the request on every container of the workload's pods, sidecars included.
            {{- else if eq $reason "ContainerNotFound" }} The HPA scales on a container that the pods do not have.{{ println }}Fix: Correct the container name in the metric.
            {{- else if eq $reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.{{ println }}Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.{{ println }}Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.{{ println }}Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.{{ println }}Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.{{ println }}Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.{{ println }}Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $reason "MetricStale" }} The pods' measurements are over ten minutes old, so the HPA scales on past load.{{ println }}Fix: Restart metrics-server, and check the nodes' clocks.
            {{- else if eq $reason "SamplesOvercounted" }} The pods' usage is counted too high, so the HPA runs more pods than the load needs.{{ println }}Fix: Make the adapter's container query leave out the series for the whole pod.
            {{- else if eq $reason "MetricValueInvalid" }} A metric has an absurd value, such as a division by zero gives.{{ println }}Fix: Guard the adapter's query against division by zero.
            {{- else if eq $reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.{{ println }}Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.{{ println }}Fix: Repair the pods of KEDA's operator.
            {{- else if eq $reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.{{ println }}Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $reason "ScalerOutOfSync" }} KEDA has not applied what the ScaledObject asks for.{{ println }}Fix: Have KEDA make the HPA anew, and read its operator's log.
            {{- else if eq $reason "MaxedOut" }} The load needs more pods than maxReplicas allows.{{ println }}Fix: Raise maxReplicas, or lower the load.
            {{- else if eq $reason "ScaleUpDisabled" }} The load needs more pods, and the HPA's settings forbid adding any.{{ println }}Fix: Remove selectPolicy: Disabled from behavior.scaleUp.
            {{- else if eq $reason "ScaleUpThrottled" }} The HPA's settings add pods so slowly that it takes over half an hour to meet the load.{{ println }}Fix: Let the policies of behavior.scaleUp add more pods in each period.
            {{- else if eq $reason "MemoryHoldsReplicas" }} Memory use stays the same however many pods run, which keeps the count high.{{ println }}Fix: Scale on another metric, or raise the memory request or target above idle use.
            {{- else if eq $reason "FinishedPodsHoldReplicas" }} Pods that have finished count as fully used, which keeps the HPA from scaling down.{{ println }}Fix: Delete the pods whose phase is Succeeded.
            {{- else if eq $reason "LoadUneven" }} Some pods are at their CPU limit while others idle, and the HPA sees only the average.{{ println }}Fix: Spread the load over the pods, or raise their CPU limit.
            {{- else if eq $reason "ContainerSaturated" }} One container is at its CPU limit in most pods, and the HPA sees only each pod's total.{{ println }}Fix: Scale on that container, with a ContainerResource metric.
            {{- else if eq $reason "RolloutInflatesCount" }} A rollout's extra pods make the HPA add more, though the load does not need them.{{ println }}Fix: Finish the rollout, or keep its extra pods out of the count that the HPA reads.
            {{- else if eq $reason "Flapping" }} The replica count keeps going up and down.{{ println }}Fix: Make the HPA wait longer before it removes pods: raise behavior.scaleDown.stabilizationWindowSeconds.
            {{- else if eq $reason "ThresholdUnitSuspect" }} A metric's target is almost surely in the wrong unit, such as m for Mi.{{ println }}Fix: Correct the unit of the target.
            {{- else if eq $reason "ThresholdUnreachable" }} The pods' limits keep usage below the HPA's target, so this metric never adds pods.{{ println }}Fix: Lower the target, or raise the limits.
            {{- else if eq $reason "VPAConflict" }} A VerticalPodAutoscaler changes the request that the HPA's percentage is based on.{{ println }}Fix: Take that resource out of the VPA's control.
            {{- else if eq $reason "PodsNotReady" }} The pods that the HPA added do not become ready, so the others carry the load.{{ println }}Fix: Read the unready pods' events and logs.
            {{- else if eq $reason "VolumeNotShareable" }} All pods mount one volume that only one pod or one node can use at a time.{{ println }}Fix: Give each replica its own claim, or use a ReadWriteMany volume.
            {{- else if eq $reason "Unrecognized" }} The HPA reports a failure that hpa-doctor cannot explain.{{ println }}Fix: Read the HPA's conditions and events with kubectl describe hpa.
            {{- end }}
            {{- $needs := printf "max(hpa_doctor_proposed_replicas{%s} or hpa_doctor_desired_replicas{%s})" $hpa $hpa }}
            {{- range printf "%s > max(hpa_doctor_ready_replicas{%s})" $needs $hpa | query }}
            Pods: needs {{ .Value }}
              {{- $limit := "max" }}{{ if eq $reason "QuotaExceeded" "PodCreationDenied" }}{{ $limit = "current" }}{{ end }}
              {{- range printf "max(hpa_doctor_%s_replicas{%s}) < %s" $limit $hpa $needs | query }}, may run {{ .Value }}{{ end }}
              {{- range printf "max(hpa_doctor_ready_replicas{%s})" $hpa | query }}, has {{ .Value }} ready{{ end }}.
            {{- end }}
            {{- $target := "" }}{{ $info := printf "hpa_doctor_info{%s}" $hpa }}
            {{- range printf "topk(1, %s or on () last_over_time(%s[90m]))" $info $info | query }}{{ $target = .Labels.target_name }}
            Workload: {{ .Labels.target_kind }} {{ $target }}
              {{- if eq .Labels.owner_kind "ScaledObject" }}, scaled by a KEDA ScaledObject. Change that, not the HPA, which may not exist.{{ end }}
            {{- end }}
            {{- $problem := printf "hpa_doctor_problem_since_timestamp_seconds{%s, reason=%q}" $hpa $reason }}
            {{- range printf "topk(1, %s or on () last_over_time(%s[90m]))" $problem $problem | query }}
              {{- if not (eq .Labels.culprit "" $name $target) }}
            Look at: {{ .Labels.culprit }}
              {{- end }}
            {{- end }}
            Check: hpa-doctor check {{ if match "^[a-z0-9][a-z0-9.-]*$" $name }}{{ $name }} -n {{ $labels.namespace }}
              {{- else }}-n {{ $labels.namespace }} -- '{{ reReplaceAll "'" "'\\''" $name }}'{{ end }}
            Runbook: http://localhost:19472/runbooks/{{ $reason }}
          status_url: http://localhost:19472/hpas/{{ $labels.namespace }}/{{ urlquery $labels.horizontalpodautoscaler | reReplaceAll "[+]" "%20" }}
      - alert: HPAWidespreadProblem
        expr: |
          (
            # Each incident that 10 HPAs have been in for 5m.
            count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
              (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
              and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
            )) >= 10
            # Or it was such within 10m, and is back.
            or count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (hpa_doctor_incident_member)) >= 10
              and max_over_time((
                count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                  (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                  and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
                )) >= 10
              )[10m:1m])
            # Or it was such when an exporter went away.
            or max_over_time(timestamp(
              count by (cluster, incident_id) (group by (cluster, namespace, horizontalpodautoscaler, reason, incident_id) (
                (hpa_doctor_incident_member offset 5m or hpa_doctor_incident_member unless on (cluster) hpa_doctor_build_info offset 5m)
                and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - 300
              )) >= 10
            )[90m:1m]) >= on (cluster) group_left () (  # the last moment at which every shard had been loaded for 5m
              max_over_time(timestamp(
                count by (cluster) (group by (cluster, shard_ordinal) (
                  hpa_doctor_total_shards and hpa_doctor_total_shards offset 5m
                  unless on (cluster, job, instance) min_over_time(hpa_doctor_source_up{source=~"horizontalpodautoscalers.autoscaling|pods"}[5m1ms]) == 0
                )) >= min by (cluster) (hpa_doctor_total_shards)
              )[90m:1m]) and on (cluster) max_over_time(hpa_doctor_build_info[1h30s])
            )
          )
          # Its reason. Only a stopped controller has two, and "never" would mislead if it once ran.
          * on (cluster, incident_id) group_left (reason) topk by (cluster, incident_id) (1,
            group by (cluster, incident_id, reason) (last_over_time(hpa_doctor_incident_member{reason!="NeverReconciled"}[90m]))
            or on (cluster, incident_id) group by (cluster, incident_id, reason) (last_over_time(hpa_doctor_incident_member[90m]))
          )
          # Critical once any of its HPAs has been, so that a partial recovery raises no second alert.
          * on (cluster, incident_id) group_left (severity) (
            label_replace(
              group by (cluster, incident_id) (max_over_time((
                hpa_doctor_incident_member
                and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem_since_timestamp_seconds{severity="critical"} <= time() - 300
              )[90m:1m])),
              "severity", "critical", "", ""
            )
            # A warning, unless it is about to be critical.
            or on (cluster, incident_id) label_replace(
              group by (cluster, incident_id) (last_over_time(hpa_doctor_incident_member[90m])) unless on (cluster, incident_id) (
                hpa_doctor_incident_member and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor_problem{severity="critical"}
              ),
              "severity", "warning", "", ""
            )
          )
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: '{{ $labels.severity }}'
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpawidespreadproblem
          summary: |-
            {{- $reason := $labels.reason }}
            {{- $member := printf "hpa_doctor_incident_member{cluster=%q, incident_id=%q%s}" $labels.cluster $labels.incident_id "" }}
            {{- $members := printf "group by (cluster, namespace, horizontalpodautoscaler, reason) (%s or on () last_over_time(%s[90m]))" $member $member }}
            {{- $hpas := query $members | sortByLabel "horizontalpodautoscaler" -}}
            {{ len $hpas }} HPAs{{ with $labels.cluster }} in cluster {{ . }}{{ end }} have one problem: {{ reReplaceAll "(.)([A-Z][a-z])" "$1 $2" $labels.reason | reReplaceAll "([a-z])([A-Z])" "$1 $2" | toLower | reReplaceAll "\\bapi\\b" "API" | reReplaceAll "\\bhpa\\b" "HPA" | reReplaceAll "\\bvpa\\b" "VPA" }}
          description: |-
            {{- $reason := $labels.reason }}
            {{- $member := printf "hpa_doctor_incident_member{cluster=%q, incident_id=%q%s}" $labels.cluster $labels.incident_id "" }}
            {{- $members := printf "group by (cluster, namespace, horizontalpodautoscaler, reason) (%s or on () last_over_time(%s[90m]))" $member $member }}
            {{- $hpas := query $members | sortByLabel "horizontalpodautoscaler" -}}
            {{ len $hpas }} HPAs{{ with $labels.cluster }} in cluster {{ . }}{{ end }} have one problem.
            {{- if eq $reason "NeverReconciled" }} Kubernetes has never acted on this HPA, so it scales nothing.{{ println }}Fix: Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $reason "ControllerStalled" }} Kubernetes has stopped acting on this HPA, so its count no longer follows the load.{{ println }}Fix: Restart kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $reason "ControllerSlow" }} Kubernetes takes minutes to get round to each HPA, so scaling comes late.{{ println }}Fix: Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.
            {{- else if eq $reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.{{ println }}Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.{{ println }}Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.{{ println }}Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.{{ println }}Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.{{ println }}Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.{{ println }}Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $reason "MetricStale" }} The pods' measurements are over ten minutes old, so the HPA scales on past load.{{ println }}Fix: Restart metrics-server, and check the nodes' clocks.
            {{- else if eq $reason "SamplesOvercounted" }} The pods' usage is counted too high, so the HPA runs more pods than the load needs.{{ println }}Fix: Make the adapter's container query leave out the series for the whole pod.
            {{- else if eq $reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.{{ println }}Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.{{ println }}Fix: Repair the pods of KEDA's operator.
            {{- else if eq $reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.{{ println }}Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $reason "PodsUnschedulable" }} The HPA asked for more pods, and no node can take them.{{ println }}Fix: Add nodes, or relax the pods' requests and constraints.
            {{- end }}
            HPAs: {{ range $i, $hpa := $hpas }}
              {{- if lt $i 5 }}{{ if $i }}, {{ end }}{{ $hpa.Labels.namespace }}/{{ $hpa.Labels.horizontalpodautoscaler }}
              {{- else if eq $i 5 }} and more{{ end }}
            {{- end }}
            {{- $culprits := printf "group by (cluster, namespace, horizontalpodautoscaler, reason, culprit) (hpa_doctor_problem_since_timestamp_seconds) and on (cluster, namespace, horizontalpodautoscaler, reason) %s" $members }}
            {{- range printf "topk(1, count by (culprit) (%s)) > %d / 2" $culprits (len $hpas) | query }}{{ with .Labels.culprit }}
            Look at: {{ . }}
            {{- end }}{{ end }}
            Check: hpa-doctor check -A
            Runbook: http://localhost:19472/runbooks/{{ $reason }}
          status_url: http://localhost:19472/?incident={{ $labels.incident_id }}
      - alert: HPADoctorAbsent
        expr: |
          # Each named cluster that had an exporter within a day, or else the one without a name.
          (
            group by (cluster) (max_over_time(hpa_doctor_build_info[1d])) unless on (cluster) vector(1)
            or on () vector(1)
          )
          # Unless one runs there. It does not if it has restarted twice in half an hour, and is not five minutes old.
          unless on (cluster) (
            hpa_doctor_build_info
            unless on (cluster, job, instance) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
          )
          # Or a shard is missing.
          or count by (cluster) (group by (cluster, shard_ordinal) (
            hpa_doctor_total_shards
            unless on (cluster, job, instance) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
          )) < min by (cluster) (hpa_doctor_total_shards)
        for: 15m
        labels:
          namespace: hpa-doctor
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpadoctorabsent
          summary: hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is not being scraped, so broken HPAs go unnoticed.
          description: |-
            Prometheus gets no metrics from hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }}, or from one of its shards.
            Fix: Get its pods running, then look for its target in Prometheus.
            Check: kubectl get pods -A -l app.kubernetes.io/name=hpa-doctor
      - alert: HPADoctorBlind
        expr: |
          # Each source that is down. Failed scrapes change nothing for ten minutes, and a crash loop is HPADoctorAbsent's.
          min by (cluster, source) (
            (
              hpa_doctor_source_up
              or last_over_time(hpa_doctor_source_up[10m30s]) unless on (cluster) (
                count by (cluster) (group by (cluster, shard_ordinal) (hpa_doctor_total_shards)) >= min by (cluster) (hpa_doctor_total_shards)
              )
            )
            unless on (cluster, job, instance) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
          ) == 0
          # The HPAs' source speaks for all the others, which fall with it when the API server is out of reach.
          unless on (cluster, source) (
            last_over_time(hpa_doctor_source_up{source!="horizontalpodautoscalers.autoscaling"}[10m30s])
            and on (cluster) last_over_time(hpa_doctor_source_up{source="horizontalpodautoscalers.autoscaling"}[10m30s]) == 0
          )
          # Pod samples are missed in silence while an HPA's alert blames their API.
          unless on (cluster, source) (
            hpa_doctor_source_up{source="pods.metrics.k8s.io"}
            and on (cluster) hpa_doctor_metrics_api_available{api_group="metrics.k8s.io"} == 0
            and on (cluster) hpa_doctor_problem{reason=~"MetricsAPINotRegistered|MetricsAPIUnavailable", severity!="info"}
          )
        for: 15m
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: '{{ if match "^(horizontalpodautoscalers.autoscaling|pods)$" $labels.source
            }}critical{{ else }}warning{{ end }}'
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpadoctorblind
          summary: hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot read {{ $labels.source }}, so broken HPAs may go unnoticed.
          description: |-
            hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot read {{ $labels.source }}, or its diagnosis has stalled. Its status page says which.
            Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
            Check: kubectl -n hpa-doctor logs -l app.kubernetes.io/name=hpa-doctor
          status_url: http://localhost:19472/
