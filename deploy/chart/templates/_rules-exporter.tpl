{{/* The alerts on hpa-doctor itself. */}}

{{- define "hpa-doctor.rules.HPADoctorAbsent" -}}
{{- $alert := .Values.prometheusRule.alerts.HPADoctorAbsent -}}
- alert: HPADoctorAbsent
  expr: |
    # Each named cluster that had an exporter within a day, or else the one without a name.
    (
      group by (<cluster>) (max_over_time(hpa_doctor_build_info[1d])) unless on (<cluster>) vector(1)
      or on () vector(1)
    )
    # Unless one runs there. It does not if it has restarted twice in half an hour, and is not five minutes old.
    unless on (<cluster>) (
      hpa_doctor_build_info
      {{- include "hpa-doctor.unlessCrashLooping" . | nindent 6 }}
    )
    # Or a shard is missing.
    or count by (<cluster>) (group by (<cluster>, shard_ordinal) (
      hpa_doctor_total_shards
      {{- include "hpa-doctor.unlessCrashLooping" . | nindent 6 }}
    )) < min by (<cluster>) (hpa_doctor_total_shards)
  for: {{ $alert.for }}
  {{- $labels := dict "severity" $alert.severity "namespace" .Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list . "HPADoctorAbsent" $labels) | nindent 2 }}
    summary: hpa-doctor{{ include "hpa-doctor.inCluster" . }} is not being scraped, so broken HPAs go unnoticed.
    description: |-
      Prometheus gets no metrics from hpa-doctor{{ include "hpa-doctor.inCluster" . }}, or from one of its shards.
      Fix: Get its pods running, then look for its target in Prometheus.
      Check: kubectl get pods -A -l app.kubernetes.io/name={{ include "hpa-doctor.name" . }}
{{- end }}

{{- define "hpa-doctor.rules.HPADoctorBlind" -}}
{{- $alerts := .Values.prometheusRule.alerts }}
{{- $hpas := "horizontalpodautoscalers.autoscaling" -}}
- alert: HPADoctorBlind
  expr: |
    # Each source that is down. Failed scrapes change nothing for ten minutes, and a crash loop is HPADoctorAbsent's.
    min by (<cluster>, source) (
      (
        hpa_doctor_source_up
        or last_over_time(hpa_doctor_source_up[10m30s]) unless on (<cluster>) (
          count by (<cluster>) (group by (<cluster>, shard_ordinal) (hpa_doctor_total_shards)) >= min by (<cluster>) (hpa_doctor_total_shards)
        )
      )
      {{- include "hpa-doctor.unlessCrashLooping" . | nindent 6 }}
    ) == 0
    # The HPAs' source speaks for all the others, which fall with it when the API server is out of reach.
    unless on (<cluster>, source) (
      last_over_time(hpa_doctor_source_up{source!="{{ $hpas }}"}[10m30s])
      and on (<cluster>) last_over_time(hpa_doctor_source_up{source="{{ $hpas }}"}[10m30s]) == 0
    )
    {{- if or $alerts.HPABroken.enabled $alerts.HPAImpaired.enabled $alerts.HPAWidespreadProblem.enabled }}
    # Pod samples are missed in silence while an HPA's alert blames their API.
    unless on (<cluster>, source) (
      hpa_doctor_source_up{source="pods.metrics.k8s.io"}
      and on (<cluster>) hpa_doctor_metrics_api_available{api_group="metrics.k8s.io"} == 0
      and on (<cluster>) hpa_doctor_problem{reason=~"{{ include "hpa-doctor.reasonsWith" (list . "apiDown") }}", severity!="info"<inScope>}
    )
    {{- end }}
  for: {{ $alerts.HPADoctorBlind.for }}
  {{- $vital := printf "^(%s)$" (include "hpa-doctor.vitalSources" .) }}
  {{- $bySource := printf `{{ if match %q $labels.source }}critical{{ else }}warning{{ end }}` $vital }}
  {{- $labels := dict "severity" ($alerts.HPADoctorBlind.severity | default $bySource) "namespace" .Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list . "HPADoctorBlind" $labels) | nindent 2 }}
    summary: hpa-doctor{{ include "hpa-doctor.inCluster" . }} cannot read {{ `{{ $labels.source }}` }}, so broken HPAs may go unnoticed.
    description: |-
      hpa-doctor{{ include "hpa-doctor.inCluster" . }} cannot read {{ `{{ $labels.source }}` }}, or its diagnosis has stalled. Its status page says which.
      Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
      Check: kubectl -n {{ .Release.Namespace }} logs -l app.kubernetes.io/name={{ include "hpa-doctor.name" . }}
    status_url: {{ include "hpa-doctor.externalURL" . }}/
{{- end }}

{{- define "hpa-doctor.unlessCrashLooping" -}}
unless on (<process>) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
{{- end }}
