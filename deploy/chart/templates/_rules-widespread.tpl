{{/* The exporter says which problems are one incident. A large incident is one alert, in place of its HPAs' own. */}}

{{- define "hpa-doctor.rules.HPAWidespreadProblem" -}}
{{- $alert := .Values.prometheusRule.alerts.HPAWidespreadProblem }}
{{- $seconds := include "hpa-doctor.seconds" $alert.for }}
{{- $wait := include "hpa-doctor.duration" $seconds }}
{{- $relapse := include "hpa-doctor.keepSeconds" . | add $seconds | include "hpa-doctor.duration" }}
{{- $lasting := include "hpa-doctor.lastingIncidents" . -}}
- alert: HPAWidespreadProblem
  expr: |
    (
      # Each incident that {{ int $alert.threshold }} HPAs have been in for {{ $wait }}.
      {{- $lasting | nindent 6 }}
      # Or it was such within {{ $relapse }}, and is back.
      or count by (<incident>) (group by (<problem>, incident_id) (hpa_doctor_incident_member<scoped>)) >= {{ int $alert.threshold }}
        and max_over_time((
          {{- $lasting | nindent 10 }}
        )[{{ $relapse }}:<step>])
      # Or it was such when an exporter went away.
      or max_over_time(timestamp(
        {{- $lasting | nindent 8 }}
      )[<past>:<step>]) >= {{ include "hpa-doctor.lastWatched" "<keep>" | indent 6 | trim }}
    )
    # Its reason. Only a stopped controller has two, and "never" would mislead if it once ran.
    * on (<incident>) group_left (reason) topk by (<incident>) (1,
      group by (<incident>, reason) (last_over_time(hpa_doctor_incident_member{reason!="NeverReconciled"}[<past>]))
      or on (<incident>) group by (<incident>, reason) (last_over_time(hpa_doctor_incident_member[<past>]))
    )
    {{- if not $alert.severity }}
    # Critical once any of its HPAs has been, so that a partial recovery raises no second alert.
    * on (<incident>) group_left (severity) (
      label_replace(
        group by (<incident>) (max_over_time((
          hpa_doctor_incident_member<scoped>
          and on (<problem>) hpa_doctor_problem_since_timestamp_seconds{severity="critical"} <= time() - {{ $seconds }}
        )[<past>:<step>])),
        "severity", "critical", "", ""
      )
      # A warning, unless it is about to be critical.
      or on (<incident>) label_replace(
        group by (<incident>) (last_over_time(hpa_doctor_incident_member[<past>])) unless on (<incident>) (
          hpa_doctor_incident_member<scoped> and on (<problem>) hpa_doctor_problem{severity="critical"}
        ),
        "severity", "warning", "", ""
      )
    )
    {{- end }}
  {{- $labels := dict "severity" ($alert.severity | default "{{ $labels.severity }}") "namespace" .Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list . "HPAWidespreadProblem" $labels) | nindent 2 }}
    {{- include "hpa-doctor.describeIncident" . | nindent 4 }}
{{- end }}

{{/* The incidents that are large and old enough to alert. Where Prometheus was not scraping, timestamps alone tell. */}}
{{- define "hpa-doctor.lastingIncidents" -}}
{{- $alert := .Values.prometheusRule.alerts.HPAWidespreadProblem }}
{{- $seconds := include "hpa-doctor.seconds" $alert.for }}
{{- $wait := include "hpa-doctor.duration" $seconds -}}
count by (<incident>) (group by (<problem>, incident_id) (
  (hpa_doctor_incident_member<scoped> offset {{ $wait }} or hpa_doctor_incident_member<scoped> unless on (<cluster>) hpa_doctor_build_info offset {{ $wait }})
  and on (<problem>) hpa_doctor_problem_since_timestamp_seconds{severity!="info"} <= time() - {{ $seconds }}
)) >= {{ int $alert.threshold }}
{{- end }}

{{/*
Takes out the problems that HPAWidespreadProblem stands in for. An incident that is not yet old enough holds
back only young problems: a count that hovers at the threshold never fires, and must not silence them for ever.
*/}}
{{- define "hpa-doctor.unlessWidespread" -}}
{{- $alert := .Values.prometheusRule.alerts.HPAWidespreadProblem }}
{{- if $alert.enabled }}
{{- $seconds := include "hpa-doctor.seconds" $alert.for }}
{{- $wait := include "hpa-doctor.duration" $seconds }}
{{- $afterwards := include "hpa-doctor.keepSeconds" . | add $seconds }}
{{- $lasting := include "hpa-doctor.lastingIncidents" . -}}
# Not if HPAWidespreadProblem stands in for it: its incident is widespread, or was within {{ include "hpa-doctor.duration" $afterwards }}.
unless on (<problem>) (
  (hpa_doctor_incident_member or on (<problem>) last_over_time(hpa_doctor_incident_member[<past>])) and on (<incident>) (
    {{- $lasting | nindent 4 }}
    or max_over_time(timestamp(
      {{- $lasting | nindent 6 }}
    )[<past>:<step>]) + {{ $afterwards }} >= {{ include "hpa-doctor.lastWatched" (include "hpa-doctor.duration" $afterwards) | indent 4 | trim }}
  )
  # Or the problem is young, and its incident large and about to be old enough.
  or last_over_time(hpa_doctor_incident_member[{{ $wait }}]) unless hpa_doctor_incident_member offset {{ add $seconds 600 | include "hpa-doctor.duration" }}
    and on (<incident>) count by (<incident>) (
      group by (<problem>, incident_id) (last_over_time(hpa_doctor_incident_member<scoped>[{{ $wait }}]))
    ) >= {{ int $alert.threshold }}
)
{{- end }}
{{- end }}
