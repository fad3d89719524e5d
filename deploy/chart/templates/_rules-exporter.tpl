{{/* Which exporters work, and the alert when none does. */}}
{{- define "hpa-doctor.rules.exporter" -}}
# Restarted at least twice within half an hour, and not yet five minutes old.
- record: hpa_doctor:exporter:crash_looping
  expr: |
    group by (<process>) (hpa_doctor_build_info)
    and on (<process>) (process_start_time_seconds > time() - 300 and changes(process_start_time_seconds[30m]) > 1)
- record: hpa_doctor:exporter:running
  expr: |
    group by (<process>) (hpa_doctor_build_info) unless on (<process>) hpa_doctor:exporter:crash_looping
# An exporter with no HPA to show may be loading. It is believed once it has read the pods and is five minutes old.
- record: hpa_doctor:exporter:loaded
  expr: |
    group by (<process>) (hpa_doctor_source_up{source="horizontalpodautoscalers.autoscaling"} == 1)
    unless on (<process>) (
      (hpa_doctor_source_up{source="pods"} == 0 or process_start_time_seconds > time() - 300)
      unless on (<process>) hpa_doctor_broken
    )
# Gone from a named cluster that had it within a day, gone altogether, or short of a shard.
# vector(1) has no labels, so it matches the series that name no cluster.
- record: hpa_doctor:cluster:unwatched
  expr: |
    group by (<cluster>) (max_over_time(hpa_doctor_build_info[1d]))
      unless on (<cluster>) vector(1)
      unless on (<cluster>) hpa_doctor:exporter:running
    or
    absent(group(hpa_doctor:exporter:running))
      unless on () (max_over_time(hpa_doctor_build_info[1d]) unless on (<cluster>) vector(1))
    or
    {{- include "hpa-doctor.shardMissing" "hpa_doctor:exporter:running" | nindent 4 }}
{{- with .Values.prometheusRule.alerts.HPADoctorAbsent }}
{{- if .enabled }}
- alert: HPADoctorAbsent
  expr: |
    hpa_doctor:cluster:unwatched
  {{- $labels := dict "severity" .severity "namespace" $.Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list $ "HPADoctorAbsent" .for $labels) | nindent 2 }}
    summary: hpa-doctor is not being scraped, so broken HPAs go unnoticed.
    description: |-
      Prometheus gets no metrics from hpa-doctor{{ include "hpa-doctor.inCluster" $ }}, or from one of its shards.
      Fix: Get its pods running, then look for its target in Prometheus.
      Check: kubectl get pods -A -l app.kubernetes.io/name={{ include "hpa-doctor.name" $ }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a series of exporters, and gives the clusters in which some shard has none of them. */}}
{{- define "hpa-doctor.shardMissing" -}}
count by (<cluster>) (
  group by (<cluster>, shard_ordinal) (hpa_doctor_total_shards and on (<process>) {{ . }})
) < min by (<cluster>) (hpa_doctor_total_shards)
{{- end }}
