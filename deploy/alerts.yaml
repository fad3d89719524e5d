# Prometheus rules for hpa-doctor. They need Prometheus 2.42 or later, and a scrape that
# keeps the exporter's own namespace label (honor_labels: true). The alerts that are about
# no single HPA carry namespace: hpa-doctor; change that if the exporter runs elsewhere.
# Generated from deploy/chart by `go generate ./deploy/...`. Edit a copy, not this file.
groups:
  # One group, because each rule reads the results of those above it.
  - name: hpa-doctor
    rules:
      # Restarted at least twice within half an hour, and not yet five minutes old.
      - record: hpa_doctor:exporter:crash_looping
        expr: |
          group by (cluster, job, instance) (hpa_doctor_build_info)
          and on (cluster, job, instance) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
      - record: hpa_doctor:exporter:running
        expr: |
          group by (cluster, job, instance) (hpa_doctor_build_info) unless on (cluster, job, instance) hpa_doctor:exporter:crash_looping
      # An exporter with no HPA to show may be loading. It is believed once it has read the pods and is five minutes old.
      - record: hpa_doctor:exporter:loaded
        expr: |
          group by (cluster, job, instance) (hpa_doctor_source_up{source="horizontalpodautoscalers.autoscaling"} == 1)
          unless on (cluster, job, instance) (
            (hpa_doctor_source_up{source="pods"} == 0 or process_start_time_seconds > time() - 300)
            unless on (cluster, job, instance) hpa_doctor_broken
          )
      # Gone from a named cluster that had it within a day, gone altogether, or short of a shard.
      # vector(1) has no labels, so it matches the series that name no cluster.
      - record: hpa_doctor:cluster:unwatched
        expr: |
          group by (cluster) (max_over_time(hpa_doctor_build_info[1d]))
            unless on (cluster) vector(1)
            unless on (cluster) hpa_doctor:exporter:running
          or
          absent(group(hpa_doctor:exporter:running))
            unless on () (max_over_time(hpa_doctor_build_info[1d]) unless on (cluster) vector(1))
          or
          count by (cluster) (
            group by (cluster, shard_ordinal) (hpa_doctor_total_shards and on (cluster, job, instance) hpa_doctor:exporter:running)
          ) < min by (cluster) (hpa_doctor_total_shards)
      - alert: HPADoctorAbsent
        expr: |
          hpa_doctor:cluster:unwatched
        for: 15m
        labels:
          namespace: hpa-doctor
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpadoctorabsent
          summary: hpa-doctor is not being scraped, so broken HPAs go unnoticed.
          description: |-
            Prometheus gets no metrics from hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }}, or from one of its shards.
            Fix: Get its pods running, then look for its target in Prometheus.
            Check: kubectl get pods -A -l app.kubernetes.io/name=hpa-doctor
      # One series for each problem that may alert, however many replicas report it: the worst
      # severity wins, then the oldest start. Add a namespace matcher to both selectors to choose who alerts.
      - record: hpa_doctor:reported_problem:since
        expr: |
          bottomk by (cluster, namespace, horizontalpodautoscaler, reason) (1,
            min by (cluster, namespace, horizontalpodautoscaler, reason, severity, culprit) (
              hpa_doctor_problem_since_timestamp_seconds{severity="critical"}
              or on (cluster, namespace, horizontalpodautoscaler, reason)
              hpa_doctor_problem_since_timestamp_seconds{severity="warning"}
            )
          )
      # Silence is not recovery. To the reported problems this adds the last known ones of HPAs whose
      # exporter is away or loading, and those that a new process may need half an hour to see again.
      - record: hpa_doctor:problem:since
        expr: |
          hpa_doctor:reported_problem:since * on (cluster, namespace, horizontalpodautoscaler) group_left (team)
            topk by (cluster, namespace, horizontalpodautoscaler) (1,
              label_replace(hpa_doctor_info{label_team!=""}, "team", "$1", "label_team", "(.*)")
            )
          or on (cluster, namespace, horizontalpodautoscaler, reason)
          hpa_doctor:reported_problem:since
          or on (cluster, namespace, horizontalpodautoscaler, reason) (
            hpa_doctor:problem:since unless on (cluster, namespace, horizontalpodautoscaler) hpa_doctor_broken
            and on (cluster) (
              max_over_time(hpa_doctor_build_info[1h30s]) unless on (cluster) hpa_doctor:exporter:loaded
              or
              count by (cluster) (
                group by (cluster, shard_ordinal) (hpa_doctor_total_shards and on (cluster, job, instance) hpa_doctor:exporter:loaded)
              ) < min by (cluster) (hpa_doctor_total_shards)
            )
          )
          or on (cluster, namespace, horizontalpodautoscaler, reason) (
            hpa_doctor:problem:since{reason=~"ReplicasOverwritten|Flapping"}
            < on (cluster) group_left max by (cluster) (
              process_start_time_seconds > time() - 1800 and on (cluster, job, instance) hpa_doctor_build_info
            )
            and on (cluster, namespace, horizontalpodautoscaler) hpa_doctor_broken
          )
      - record: hpa_doctor:ungrouped_problem:since
        expr: |
          min by (cluster, namespace, horizontalpodautoscaler, reason, culprit) (
            hpa_doctor:problem:since{reason=~"NeverReconciled|ControllerStalled|ControllerSlow|MetricsAPINotRegistered|MetricsAPIUnavailable|MetricsAPIForbidden|PodMetricsMissing|MetricNotFound|MetricQueryFailed|MetricStale|SamplesOvercounted|ScalerFailing|ScalerOperatorDown|WrongAdapter|PodsUnschedulable", reason!~"NeverReconciled|ControllerStalled"}
          )
          unless on (cluster, namespace, horizontalpodautoscaler, reason) last_over_time(hpa_doctor:incident_member:since[390s])
      # The newest of those, and the ones that began within five minutes of it. Older ones wait for the next evaluation.
      - record: hpa_doctor:latest_problem:since
        expr: |
          hpa_doctor:ungrouped_problem:since
          > on (cluster, reason) group_left max by (cluster, reason) (hpa_doctor:ungrouped_problem:since) - 300
      # Their incident: that of a problem which began within five minutes of them, or else a new one.
      # Its name holds a rounded time, so that two Prometheus replicas choose the same.
      - record: hpa_doctor:latest_incident:info
        expr: |
          group by (cluster, reason, incident_id) (
            bottomk by (cluster, reason) (1,
              abs(
                last_over_time(hpa_doctor:incident_member:since[390s])
                - on (cluster, reason) group_left min by (cluster, reason) (hpa_doctor:latest_problem:since)
              ) < 300
            )
          )
          or on (cluster, reason) label_join(
            count_values without () ("incident_id",
              floor(min by (cluster, reason) (hpa_doctor:latest_problem:since) / 300) * 300
            ),
            "incident_id", "-", "reason", "incident_id"
          )
      # A stopped controller is one incident under several reasons. Any other problem stays where it was, or
      # joins those with its culprit if that is a component of the whole cluster, or those that began with it.
      - record: hpa_doctor:incident_member:since
        expr: |
          label_replace(
            min by (cluster, namespace, horizontalpodautoscaler, reason) (hpa_doctor:problem:since{reason=~"NeverReconciled|ControllerStalled"}),
            "incident_id", "controller", "", ""
          )
          or on (cluster, namespace, horizontalpodautoscaler, reason)
          last_over_time(hpa_doctor:incident_member:since[390s])
            and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor:problem:since
          or on (cluster, namespace, horizontalpodautoscaler, reason)
          hpa_doctor:ungrouped_problem:since{reason=~"NeverReconciled|ControllerStalled|ControllerSlow|MetricsAPINotRegistered|MetricsAPIUnavailable|MetricsAPIForbidden|ScalerOperatorDown|WrongAdapter"}
            * on (cluster, reason, culprit) group_left (incident_id) group by (cluster, reason, culprit, incident_id) (
              topk by (cluster, reason, culprit) (1, last_over_time(hpa_doctor:incident_member:since[390s]))
            )
          or on (cluster, namespace, horizontalpodautoscaler, reason)
          hpa_doctor:latest_problem:since * on (cluster, reason) group_left (incident_id) hpa_doctor:latest_incident:info
      # The HPAs in each incident, under the reason that is alerting already, or else the most common.
      - record: hpa_doctor:incident_member:count
        expr: |
          count by (cluster, incident_id) (hpa_doctor:incident_member:since)
          * on (cluster, incident_id) group_left (reason) group by (cluster, incident_id, reason) (
            topk by (cluster, incident_id) (1,
              ALERTS{alertname="HPAWidespreadProblem"}
              or on (cluster, incident_id) count by (cluster, incident_id, reason) (hpa_doctor:incident_member:since)
            )
          )
      # Critical when any of the HPAs is, and from then on, so that a partial recovery raises no second alert.
      - alert: HPAWidespreadProblem
        expr: |
          hpa_doctor:incident_member:count >= 10
          and on (cluster, incident_id) (
            hpa_doctor:incident_member:since and on (cluster, namespace, horizontalpodautoscaler, reason) hpa_doctor:problem:since{severity="critical"}
            or ALERTS{alertname="HPAWidespreadProblem", severity="critical", alertstate="firing"}
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpawidespreadproblem
          summary: One cause keeps many HPAs from scaling as they should.
          description: |-
            {{ $value }} HPAs{{ with $labels.cluster }} in cluster {{ . }}{{ end }} have {{ $labels.reason }}.
            {{- if eq $labels.reason "NeverReconciled" }} Kubernetes has never acted on this HPA, so it scales nothing.
            Fix: Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "ControllerStalled" }} Kubernetes has stopped acting on this HPA, so its count no longer follows the load.
            Fix: Restart kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "ControllerSlow" }} Kubernetes takes minutes to get round to each HPA, so scaling comes late.
            Fix: Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.
            {{- else if eq $labels.reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.
            Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $labels.reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.
            Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $labels.reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.
            Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $labels.reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.
            Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $labels.reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.
            Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $labels.reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.
            Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $labels.reason "MetricStale" }} The pods' measurements are over ten minutes old, so the HPA scales on past load.
            Fix: Restart metrics-server, and check the nodes' clocks.
            {{- else if eq $labels.reason "SamplesOvercounted" }} The pods' usage is counted too high, so the HPA runs more pods than the load needs.
            Fix: Make the adapter's container query leave out the series for the whole pod.
            {{- else if eq $labels.reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.
            Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $labels.reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.
            Fix: Repair the pods of KEDA's operator.
            {{- else if eq $labels.reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.
            Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $labels.reason "PodsUnschedulable" }} The HPA asked for more pods, and no node can take them.
            Fix: Add nodes, or relax the pods' requests and constraints.
            {{- end }}
            {{- $incident := printf "cluster=%q, incident_id=%q" $labels.cluster $labels.incident_id }}
            {{- $members := printf "hpa_doctor:incident_member:since{%s}" $incident }}
            {{- $problems := printf "hpa_doctor:problem:since and on (cluster, namespace, horizontalpodautoscaler, reason) %s" $members }}
            {{- range printf "topk(1, count by (culprit) (%s))" $problems | query }}
            Most common culprit: {{ .Labels.culprit }} ({{ .Value }} of them)
            {{- end }}
            Check: hpa-doctor check -A
            Runbook: http://localhost:19472/runbooks/{{ $labels.reason }}
      - alert: HPAWidespreadProblem
        expr: |
          hpa_doctor:incident_member:count >= 10
          unless on (cluster, incident_id) ALERTS{alertname="HPAWidespreadProblem", severity="critical"}
        for: 5m
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: warning
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpawidespreadproblem
          summary: One cause keeps many HPAs from scaling as they should.
          description: |-
            {{ $value }} HPAs{{ with $labels.cluster }} in cluster {{ . }}{{ end }} have {{ $labels.reason }}.
            {{- if eq $labels.reason "NeverReconciled" }} Kubernetes has never acted on this HPA, so it scales nothing.
            Fix: Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "ControllerStalled" }} Kubernetes has stopped acting on this HPA, so its count no longer follows the load.
            Fix: Restart kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "ControllerSlow" }} Kubernetes takes minutes to get round to each HPA, so scaling comes late.
            Fix: Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.
            {{- else if eq $labels.reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.
            Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $labels.reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.
            Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $labels.reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.
            Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $labels.reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.
            Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $labels.reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.
            Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $labels.reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.
            Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $labels.reason "MetricStale" }} The pods' measurements are over ten minutes old, so the HPA scales on past load.
            Fix: Restart metrics-server, and check the nodes' clocks.
            {{- else if eq $labels.reason "SamplesOvercounted" }} The pods' usage is counted too high, so the HPA runs more pods than the load needs.
            Fix: Make the adapter's container query leave out the series for the whole pod.
            {{- else if eq $labels.reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.
            Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $labels.reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.
            Fix: Repair the pods of KEDA's operator.
            {{- else if eq $labels.reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.
            Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $labels.reason "PodsUnschedulable" }} The HPA asked for more pods, and no node can take them.
            Fix: Add nodes, or relax the pods' requests and constraints.
            {{- end }}
            {{- $incident := printf "cluster=%q, incident_id=%q" $labels.cluster $labels.incident_id }}
            {{- $members := printf "hpa_doctor:incident_member:since{%s}" $incident }}
            {{- $problems := printf "hpa_doctor:problem:since and on (cluster, namespace, horizontalpodautoscaler, reason) %s" $members }}
            {{- range printf "topk(1, count by (culprit) (%s))" $problems | query }}
            Most common culprit: {{ .Labels.culprit }} ({{ .Value }} of them)
            {{- end }}
            Check: hpa-doctor check -A
            Runbook: http://localhost:19472/runbooks/{{ $labels.reason }}
      # The problems that no widespread alert stands in for. A pending one holds back only young
      # problems: a count that hovers at the threshold never fires it, and must not silence them for ever.
      - record: hpa_doctor:own_problem:since
        expr: |
          min without (culprit) (hpa_doctor:problem:since)
          unless on (cluster, namespace, horizontalpodautoscaler, reason) (
            hpa_doctor:incident_member:since
            and on (cluster, incident_id) ALERTS{alertname="HPAWidespreadProblem", alertstate="firing"}
          )
          unless on (cluster, namespace, horizontalpodautoscaler, reason) (
            hpa_doctor:incident_member:since unless hpa_doctor:incident_member:since offset 900s
            and on (cluster, incident_id) ALERTS{alertname="HPAWidespreadProblem", alertstate="pending"}
          )
      - alert: HPABroken
        expr: |
          hpa_doctor:own_problem:since{severity="critical", reason!~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpabroken
          summary: An HPA cannot add the capacity that load asks for.
          description: |-
            {{- $place := printf "cluster=%q, namespace=%q" $labels.cluster $labels.namespace }}
            {{- $hpa := printf "%s, horizontalpodautoscaler=%q" $place $labels.horizontalpodautoscaler -}}
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is broken: {{ $labels.reason }}
            {{- range printf "hpa_doctor:problem:since{%s, reason=%q}" $hpa $labels.reason | query }}
            {{- with .Labels.culprit }} (culprit: {{ . }}){{ end }}
            {{- end }}.
            {{- if eq $labels.reason "NeverReconciled" }} Kubernetes has never acted on this HPA, so it scales nothing.
            Fix: Start the HPA controller in kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "ControllerStalled" }} Kubernetes has stopped acting on this HPA, so its count no longer follows the load.
            Fix: Restart kube-controller-manager, or ask the cluster's provider to.
            {{- else if eq $labels.reason "TargetKindUnknown" }} The HPA is set to scale a kind of workload that the cluster does not know.
            Fix: Correct apiVersion and kind in scaleTargetRef, or install the CRD.
            {{- else if eq $labels.reason "TargetNotScalable" }} The HPA is set to scale a kind of object that cannot be scaled.
            Fix: Target a kind that can be scaled, or add the scale subresource to the CRD.
            {{- else if eq $labels.reason "TargetNotFound" }} The workload that the HPA should scale does not exist.
            Fix: Point scaleTargetRef at the workload that exists, or delete the autoscaler.
            {{- else if eq $labels.reason "ScaleReplicasUnset" }} The workload has no replica count yet, and the HPA cannot start without one.
            Fix: Set the workload's replicas once, with kubectl scale.
            {{- else if eq $labels.reason "TargetStuckAtZero" }} The workload is at zero replicas, and what should start it is gone or does not act.
            Fix: Give the workload a replica, or lift what keeps KEDA from doing so.
            {{- else if eq $labels.reason "ScaleSelectorInvalid" }} The workload does not say which pods are its own, so the HPA cannot measure them.
            Fix: Set labelSelectorPath in the CRD and have the operator fill that field.
            {{- else if eq $labels.reason "DuplicateHPA" }} More than one HPA scales the same workload, and they block or undo each other.
            Fix: Merge the metrics into one HPA and delete the other.
            {{- else if eq $labels.reason "SelectorOverlap" }} The workload's selector also matches other pods, so the HPA measures the wrong ones or stops.
            Fix: Give each workload a selector that matches only its own pods.
            {{- else if eq $labels.reason "MissingRequests" }} The HPA scales on a percentage of a CPU or memory request, and a container has no such request.
            Fix: Set the request on every container of the workload's pods, sidecars included.
            {{- else if eq $labels.reason "ContainerNotFound" }} The HPA scales on a container that the pods do not have.
            Fix: Correct the container name in the metric.
            {{- else if eq $labels.reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.
            Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $labels.reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.
            Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $labels.reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.
            Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $labels.reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.
            Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $labels.reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.
            Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $labels.reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.
            Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $labels.reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.
            Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $labels.reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.
            Fix: Repair the pods of KEDA's operator.
            {{- else if eq $labels.reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.
            Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $labels.reason "ScaleUpdateRejected" }} The HPA tries to change the replica count, and the cluster refuses.
            Fix: Exempt the HPA controller from the policy or webhook that refuses it.
            {{- else if eq $labels.reason "ReplicasOverwritten" }} Something else keeps undoing the replica count that the HPA sets.
            Fix: Stop the other tool from setting spec.replicas.
            {{- else if eq $labels.reason "MaxedOut" }} The load needs more pods than maxReplicas allows.
            Fix: Raise maxReplicas, or lower the load.
            {{- else if eq $labels.reason "QuotaExceeded" }} The HPA asked for more pods, and the namespace's quota has no room for them.
            Fix: Raise the quota, or free some of it.
            {{- else if eq $labels.reason "PodCreationDenied" }} The HPA asked for more pods, and a policy of the cluster refuses them.
            Fix: Change the pod template so that the policy accepts it.
            {{- else if eq $labels.reason "Unrecognized" }} The HPA reports a failure that hpa-doctor cannot explain.
            Fix: Read the HPA's conditions and events with kubectl describe hpa.
            {{- end }}
            {{- if printf "hpa_doctor_info{%s, owner_kind='ScaledObject'}" $hpa | query }}
            Owner: A KEDA ScaledObject. The HPA may not exist, and any change to it belongs in the ScaledObject.
            {{- end }}
            Check: hpa-doctor check {{ $labels.horizontalpodautoscaler }} -n {{ $labels.namespace }}
            Runbook: http://localhost:19472/runbooks/{{ $labels.reason }}
          status_url: http://localhost:19472/hpas/{{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}
      # These often mend themselves as nodes arrive and pods start.
      - alert: HPABroken
        expr: |
          hpa_doctor:own_problem:since{severity="critical", reason=~"NoReadyPods|PodsUnschedulable|ReplicasNotFollowing"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: critical
          waiting_for: pods
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpabroken
          summary: An HPA cannot add the capacity that load asks for.
          description: |-
            {{- $place := printf "cluster=%q, namespace=%q" $labels.cluster $labels.namespace }}
            {{- $hpa := printf "%s, horizontalpodautoscaler=%q" $place $labels.horizontalpodautoscaler -}}
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is broken: {{ $labels.reason }}
            {{- range printf "hpa_doctor:problem:since{%s, reason=%q}" $hpa $labels.reason | query }}
            {{- with .Labels.culprit }} (culprit: {{ . }}){{ end }}
            {{- end }}.
            {{- if eq $labels.reason "NoReadyPods" }} No pod is ready, so the HPA has nothing to measure.
            Fix: Repair the application so that its pods become ready.
            {{- else if eq $labels.reason "PodsUnschedulable" }} The HPA asked for more pods, and no node can take them.
            Fix: Add nodes, or relax the pods' requests and constraints.
            {{- else if eq $labels.reason "ReplicasNotFollowing" }} The HPA raised the replica count, and no new pods appear.
            Fix: Repair the controller or operator that manages the workload.
            {{- end }}
            {{- if printf "hpa_doctor_info{%s, owner_kind='ScaledObject'}" $hpa | query }}
            Owner: A KEDA ScaledObject. The HPA may not exist, and any change to it belongs in the ScaledObject.
            {{- end }}
            Check: hpa-doctor check {{ $labels.horizontalpodautoscaler }} -n {{ $labels.namespace }}
            Runbook: http://localhost:19472/runbooks/{{ $labels.reason }}
          status_url: http://localhost:19472/hpas/{{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}
      # Critical spells too short for HPABroken count towards this alert, or a problem that
      # swings between the two severities would raise neither.
      - alert: HPAImpaired
        expr: |
          min without (severity) (hpa_doctor:own_problem:since)
          and ignoring (severity) max_over_time(hpa_doctor:own_problem:since{severity="warning"}[300s])
          unless on (cluster, namespace, horizontalpodautoscaler, reason) ALERTS{alertname="HPABroken", alertstate="firing"}
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpaimpaired
          summary: An HPA works, but is impaired or at risk.
          description: |-
            {{- $place := printf "cluster=%q, namespace=%q" $labels.cluster $labels.namespace }}
            {{- $hpa := printf "%s, horizontalpodautoscaler=%q" $place $labels.horizontalpodautoscaler -}}
            HPA {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }} is impaired: {{ $labels.reason }}
            {{- range printf "hpa_doctor:problem:since{%s, reason=%q}" $hpa $labels.reason | query }}
            {{- with .Labels.culprit }} (culprit: {{ . }}){{ end }}
            {{- end }}.
            {{- if eq $labels.reason "ControllerSlow" }} Kubernetes takes minutes to get round to each HPA, so scaling comes late.
            Fix: Raise the HPA controller's rate limit, or repair the slow metrics API that it waits for.
            {{- else if eq $labels.reason "SelectorOverlap" }} The workload's selector also matches other pods, so the HPA measures the wrong ones or stops.
            Fix: Give each workload a selector that matches only its own pods.
            {{- else if eq $labels.reason "MissingRequests" }} The HPA scales on a percentage of a CPU or memory request, and a container has no such request.
            Fix: Set the request on every container of the workload's pods, sidecars included.
            {{- else if eq $labels.reason "ContainerNotFound" }} The HPA scales on a container that the pods do not have.
            Fix: Correct the container name in the metric.
            {{- else if eq $labels.reason "MetricsAPINotRegistered" }} Nothing is installed in the cluster to provide the kind of metric that the HPA needs.
            Fix: Install metrics-server, or an adapter for custom or external metrics.
            {{- else if eq $labels.reason "MetricsAPIUnavailable" }} The service that provides the HPA's metric, such as metrics-server, is down.
            Fix: Repair the pods and the Service behind the APIService.
            {{- else if eq $labels.reason "MetricsAPIForbidden" }} Kubernetes' HPA controller lacks the permission to read the HPA's metric.
            Fix: Grant the HPA controller get and list on that metrics API group.
            {{- else if eq $labels.reason "PodMetricsMissing" }} Pods are ready, but no measurements arrive for them, which holds back scaling.
            Fix: Read metrics-server's log for failed kubelet scrapes.
            {{- else if eq $labels.reason "MetricNotFound" }} The metrics adapter has no value for the metric that the HPA asks for.
            Fix: Correct the metric's name and selector, or the adapter's rule for it.
            {{- else if eq $labels.reason "MetricQueryFailed" }} The metrics adapter answers with an error when the HPA asks for its metric.
            Fix: Read the adapter's log, and repair its query or its source.
            {{- else if eq $labels.reason "MetricStale" }} The pods' measurements are over ten minutes old, so the HPA scales on past load.
            Fix: Restart metrics-server, and check the nodes' clocks.
            {{- else if eq $labels.reason "SamplesOvercounted" }} The pods' usage is counted too high, so the HPA runs more pods than the load needs.
            Fix: Make the adapter's container query leave out the series for the whole pod.
            {{- else if eq $labels.reason "MetricValueInvalid" }} A metric has an absurd value, such as a division by zero gives.
            Fix: Guard the adapter's query against division by zero.
            {{- else if eq $labels.reason "ScalerFailing" }} KEDA cannot read a trigger of the ScaledObject, or rejects its settings.
            Fix: Repair the trigger's source, address or credentials.
            {{- else if eq $labels.reason "ScalerOperatorDown" }} KEDA's operator is down, so no trigger is read and nothing starts from zero replicas.
            Fix: Repair the pods of KEDA's operator.
            {{- else if eq $labels.reason "WrongAdapter" }} The HPA's requests for KEDA's metric go to another product, which cannot answer them.
            Fix: Give the external metrics APIService to KEDA, and read the other product through a trigger.
            {{- else if eq $labels.reason "ScalerOutOfSync" }} KEDA has not applied what the ScaledObject asks for.
            Fix: Have KEDA make the HPA anew, and read its operator's log.
            {{- else if eq $labels.reason "MaxedOut" }} The load needs more pods than maxReplicas allows.
            Fix: Raise maxReplicas, or lower the load.
            {{- else if eq $labels.reason "ScaleUpDisabled" }} The load needs more pods, and the HPA's settings forbid adding any.
            Fix: Remove selectPolicy: Disabled from behavior.scaleUp.
            {{- else if eq $labels.reason "ScaleUpThrottled" }} The HPA's settings add pods so slowly that it takes over half an hour to meet the load.
            Fix: Let the policies of behavior.scaleUp add more pods in each period.
            {{- else if eq $labels.reason "MemoryHoldsReplicas" }} Memory use stays the same however many pods run, which keeps the count high.
            Fix: Scale on another metric, or raise the memory request or target above idle use.
            {{- else if eq $labels.reason "FinishedPodsHoldReplicas" }} Pods that have finished count as fully used, which keeps the HPA from scaling down.
            Fix: Delete the pods whose phase is Succeeded.
            {{- else if eq $labels.reason "LoadUneven" }} Some pods are at their CPU limit while others idle, and the HPA sees only the average.
            Fix: Spread the load over the pods, or raise their CPU limit.
            {{- else if eq $labels.reason "ContainerSaturated" }} One container is at its CPU limit in most pods, and the HPA sees only each pod's total.
            Fix: Scale on that container, with a ContainerResource metric.
            {{- else if eq $labels.reason "RolloutInflatesCount" }} A rollout's extra pods make the HPA add more, though the load does not need them.
            Fix: Finish the rollout, or keep its extra pods out of the count that the HPA reads.
            {{- else if eq $labels.reason "Flapping" }} The replica count keeps going up and down.
            Fix: Make the HPA wait longer before it removes pods: raise behavior.scaleDown.stabilizationWindowSeconds.
            {{- else if eq $labels.reason "ThresholdUnitSuspect" }} A metric's target is almost surely in the wrong unit, such as m for Mi.
            Fix: Correct the unit of the target.
            {{- else if eq $labels.reason "ThresholdUnreachable" }} The pods' limits keep usage below the HPA's target, so this metric never adds pods.
            Fix: Lower the target, or raise the limits.
            {{- else if eq $labels.reason "VPAConflict" }} A VerticalPodAutoscaler changes the request that the HPA's percentage is based on.
            Fix: Take that resource out of the VPA's control.
            {{- else if eq $labels.reason "PodsNotReady" }} The pods that the HPA added do not become ready, so the others carry the load.
            Fix: Read the unready pods' events and logs.
            {{- else if eq $labels.reason "VolumeNotShareable" }} All pods mount one volume that only one pod or one node can use at a time.
            Fix: Give each replica its own claim, or use a ReadWriteMany volume.
            {{- else if eq $labels.reason "Unrecognized" }} The HPA reports a failure that hpa-doctor cannot explain.
            Fix: Read the HPA's conditions and events with kubectl describe hpa.
            {{- end }}
            {{- if printf "hpa_doctor_info{%s, owner_kind='ScaledObject'}" $hpa | query }}
            Owner: A KEDA ScaledObject. The HPA may not exist, and any change to it belongs in the ScaledObject.
            {{- end }}
            Check: hpa-doctor check {{ $labels.horizontalpodautoscaler }} -n {{ $labels.namespace }}
            Runbook: http://localhost:19472/runbooks/{{ $labels.reason }}
          status_url: http://localhost:19472/hpas/{{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }}
      # The HPAs' source speaks for all the others, which fall with it when the API server is
      # out of reach. Pod samples are missed in silence while an alert blames their API.
      # Failed scrapes change nothing for ten minutes, and a crash loop is left to HPADoctorAbsent.
      - record: hpa_doctor:unexplained_source:up
        expr: |
          min by (cluster, source) (hpa_doctor_source_up unless on (cluster, job, instance) hpa_doctor:exporter:crash_looping) == 0
          unless on (cluster, source) (
            hpa_doctor_source_up{source!="horizontalpodautoscalers.autoscaling"}
            and on (cluster) hpa_doctor_source_up{source="horizontalpodautoscalers.autoscaling"} == 0
          )
          unless on (cluster, source) (
            hpa_doctor_source_up{source="pods.metrics.k8s.io"}
            and on (cluster) hpa_doctor_metrics_api_available{api_group="metrics.k8s.io"} == 0
            and on (cluster) ALERTS{alertname=~"HPABroken|HPAImpaired|HPAWidespreadProblem", reason=~"MetricsAPINotRegistered|MetricsAPIUnavailable"}
          )
          or on (cluster, source) (
            hpa_doctor:unexplained_source:up
            and on (cluster) hpa_doctor:cluster:unwatched
            and on (cluster, source) min_over_time(hpa_doctor_source_up[10m30s]) == 0
            unless on (cluster) hpa_doctor:exporter:crash_looping
          )
      - alert: HPADoctorBlind
        expr: |
          hpa_doctor:unexplained_source:up{source=~"horizontalpodautoscalers\\.autoscaling|pods"}
        for: 15m
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: critical
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpadoctorblind
          summary: hpa-doctor cannot read something that it needs, so problems may go unnoticed.
          description: |-
            hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot read {{ $labels.source }}.
            Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
            Check: kubectl -n hpa-doctor logs -l app.kubernetes.io/name=hpa-doctor
          status_url: http://localhost:19472/
      - alert: HPADoctorBlind
        expr: |
          hpa_doctor:unexplained_source:up{source!~"horizontalpodautoscalers\\.autoscaling|pods"}
        for: 15m
        keep_firing_for: 5m
        labels:
          namespace: hpa-doctor
          severity: warning
        annotations:
          runbook_url: http://localhost:19472/runbooks/hpadoctorblind
          summary: hpa-doctor cannot read something that it needs, so problems may go unnoticed.
          description: |-
            hpa-doctor{{ with $labels.cluster }} in cluster {{ . }}{{ end }} cannot read {{ $labels.source }}.
            Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
            Check: kubectl -n hpa-doctor logs -l app.kubernetes.io/name=hpa-doctor
          status_url: http://localhost:19472/
