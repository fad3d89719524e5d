{{/* The alert on what hpa-doctor cannot read. */}}
{{- define "hpa-doctor.rules.sources" -}}
{{- with $alert := .Values.prometheusRule.alerts.HPADoctorBlind }}
{{- if .enabled }}
{{- $hpas := "horizontalpodautoscalers.autoscaling" }}
{{- $apiDown := include "hpa-doctor.reasonsWith" (list $ "apiDown") -}}
# The HPAs' source speaks for all the others, which fall with it when the API server is
# out of reach. Pod samples are missed in silence while an alert blames their API.
# Failed scrapes change nothing for ten minutes, and a crash loop is left to HPADoctorAbsent.
- record: hpa_doctor:unexplained_source:up
  expr: |
    min by (<cluster>, source) (hpa_doctor_source_up unless on (<process>) hpa_doctor:exporter:crash_looping) == 0
    unless on (<cluster>, source) (
      hpa_doctor_source_up{source!="{{ $hpas }}"}
      and on (<cluster>) hpa_doctor_source_up{source="{{ $hpas }}"} == 0
    )
    unless on (<cluster>, source) (
      hpa_doctor_source_up{source="pods.metrics.k8s.io"}
      and on (<cluster>) hpa_doctor_metrics_api_available{api_group="metrics.k8s.io"} == 0
      and on (<cluster>) ALERTS{alertname=~"HPABroken|HPAImpaired|HPAWidespreadProblem", reason=~"{{ $apiDown }}"}
    )
    or on (<cluster>, source) (
      hpa_doctor:unexplained_source:up
      and on (<cluster>) hpa_doctor:cluster:unwatched
      and on (<cluster>, source) min_over_time(hpa_doctor_source_up[10m30s]) == 0
      unless on (<cluster>) hpa_doctor:exporter:crash_looping
    )
{{- $vital := `"horizontalpodautoscalers\\.autoscaling|pods"` }}
{{- $bySource := dict "critical" (printf "{source=~%s}" $vital) "warning" (printf "{source!~%s}" $vital) }}
{{- range $severity, $sources := empty .severity | ternary $bySource (dict .severity "") }}
- alert: HPADoctorBlind
  expr: |
    hpa_doctor:unexplained_source:up{{ $sources }}
  {{- $labels := dict "severity" $severity "namespace" $.Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list $ "HPADoctorBlind" $alert.for $labels) | nindent 2 }}
    summary: hpa-doctor cannot read something that it needs, so problems may go unnoticed.
    description: |-
      hpa-doctor{{ include "hpa-doctor.inCluster" $ }} cannot read {{ `{{ $labels.source }}` }}.
      Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
      Check: kubectl -n {{ $.Release.Namespace }} logs -l app.kubernetes.io/name={{ include "hpa-doctor.name" $ }}
    status_url: {{ include "hpa-doctor.externalURL" $ }}/
{{- end }}
{{- end }}
{{- end }}
{{- end }}
