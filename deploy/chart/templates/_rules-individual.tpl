{{/* The alerts on one HPA. The culprit is no label of theirs, since a new culprit would page again. */}}
{{- define "hpa-doctor.rules.individual" -}}
{{- $alerts := .Values.prometheusRule.alerts }}
{{- $waiting := include "hpa-doctor.reasonsWith" (list . "waits") }}
{{- $young := add 600 (include "hpa-doctor.seconds" $alerts.HPAWidespreadProblem.for) }}
{{- /* Routes and silences find the HPA's namespace under its usual name. */}}
{{- $labels := dict }}
{{- if ne (include "hpa-doctor.namespaceLabel" .) "namespace" }}
{{- $labels = dict "namespace" "{{ $labels.<namespace> }}" }}
{{- end -}}
# The problems that no widespread alert stands in for. A pending one holds back only young
# problems: a count that hovers at the threshold never fires it, and must not silence them for ever.
- record: hpa_doctor:own_problem:since
  expr: |
    min without (culprit) (hpa_doctor:problem:since)
    unless on (<problem>) (
      hpa_doctor:incident_member:since
      and on (<incident>) ALERTS{alertname="HPAWidespreadProblem", alertstate="firing"}
    )
    unless on (<problem>) (
      hpa_doctor:incident_member:since unless hpa_doctor:incident_member:since offset {{ $young }}s
      and on (<incident>) ALERTS{alertname="HPAWidespreadProblem", alertstate="pending"}
    )
{{- with $alerts.HPABroken }}
{{- if .enabled }}
{{- $labels := merge (dict "severity" .severity) $labels }}
- alert: HPABroken
  expr: |
    hpa_doctor:own_problem:since{severity="critical", reason!~"{{ $waiting }}"}
  {{- include "hpa-doctor.alertFields" (list $ "HPABroken" .for $labels) | nindent 2 }}
    summary: An HPA cannot add the capacity that load asks for.
    {{- include "hpa-doctor.describeProblem" (list $ "broken" "breaks") | nindent 4 }}
{{- $labels = merge (dict "waiting_for" "pods") $labels }}
# These often mend themselves as nodes arrive and pods start.
- alert: HPABroken
  expr: |
    hpa_doctor:own_problem:since{severity="critical", reason=~"{{ $waiting }}"}
  {{- include "hpa-doctor.alertFields" (list $ "HPABroken" .forWaitingPods $labels) | nindent 2 }}
    summary: An HPA cannot add the capacity that load asks for.
    {{- include "hpa-doctor.describeProblem" (list $ "broken" "waits") | nindent 4 }}
{{- end }}
{{- end }}
{{- with $alerts.HPAImpaired }}
{{- if .enabled }}
{{- $labels := merge (dict "severity" .severity) $labels }}
{{- $spell := max 60 (include "hpa-doctor.seconds" $alerts.HPABroken.for) }}
# Critical spells too short for HPABroken count towards this alert, or a problem that
# swings between the two severities would raise neither.
- alert: HPAImpaired
  expr: |
    min without (severity) (hpa_doctor:own_problem:since)
    and ignoring (severity) max_over_time(hpa_doctor:own_problem:since{severity="warning"}[{{ $spell }}s])
    unless on (<problem>) ALERTS{alertname="HPABroken", alertstate="firing"}
  {{- include "hpa-doctor.alertFields" (list $ "HPAImpaired" .for $labels) | nindent 2 }}
    summary: An HPA works, but is impaired or at risk.
    {{- include "hpa-doctor.describeProblem" (list $ "impaired" "warns") | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ STATE TRAIT). Only names that the API server validates reach the command. */}}
{{- define "hpa-doctor.describeProblem" -}}
{{- $root := first . }}
{{- $namespace := "{{ $labels.<namespace> }}" }}
{{- $name := "{{ $labels.horizontalpodautoscaler }}" }}
{{- $reason := "{{ $labels.reason }}" -}}
description: |-
  {{ `{{- $place := printf "<cluster>=%q, <namespace>=%q" $labels.<cluster> $labels.<namespace> }}` }}
  {{ `{{- $hpa := printf "%s, horizontalpodautoscaler=%q" $place $labels.horizontalpodautoscaler -}}` }}
  HPA {{ $namespace }}/{{ $name }}{{ include "hpa-doctor.inCluster" $root }} is {{ index . 1 }}: {{ $reason }}
  {{ `{{- range printf "hpa_doctor:problem:since{%s, reason=%q}" $hpa $labels.reason | query }}` }}
  {{ `{{- with .Labels.culprit }} (culprit: {{ . }}){{ end }}` }}
  {{ `{{- end }}` }}.
  {{- include "hpa-doctor.explainReason" (list $root (last .)) | nindent 2 }}
  {{ `{{- if printf "hpa_doctor_info{%s, owner_kind='ScaledObject'}" $hpa | query }}` }}
  Owner: A KEDA ScaledObject. The HPA may not exist, and any change to it belongs in the ScaledObject.
  {{ `{{- end }}` }}
  Check: hpa-doctor check {{ $name }} -n {{ $namespace }}
  Runbook: {{ include "hpa-doctor.runbookBaseURL" $root }}/{{ $reason }}
{{- /* The Service spans all shards, and only one of them knows this HPA. */}}
{{- if eq (int $root.Values.shards) 1 }}
status_url: {{ include "hpa-doctor.externalURL" $root }}/hpas/{{ $namespace }}/{{ $name }}
{{- end }}
{{- end }}
