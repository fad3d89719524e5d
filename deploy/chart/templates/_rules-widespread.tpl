{{/* Each problem with a shared reason joins one incident, and stays in it. A large incident is one alert. */}}
{{- define "hpa-doctor.rules.widespread" -}}
{{- $alert := .Values.prometheusRule.alerts.HPAWidespreadProblem }}
{{- $controller := include "hpa-doctor.reasonsWith" (list . "controller") }}
{{- $shared := include "hpa-doctor.reasonsWith" (list . "shared") }}
{{- /* Membership outlives a problem as its alert does, so a restart or a relapse opens no new incident. */}}
{{- $memory := include "hpa-doctor.seconds" .Values.prometheusRule.keepFiringFor | max 300 | add 90 }}
{{- $members := printf "last_over_time(hpa_doctor:incident_member:since[%ds])" $memory }}
{{- if $alert.enabled -}}
- record: hpa_doctor:ungrouped_problem:since
  expr: |
    min by (<problem>, culprit) (
      hpa_doctor:problem:since{reason=~"{{ $shared }}", reason!~"{{ $controller }}"}
    )
    unless on (<problem>) {{ $members }}
# The newest of those, and the ones that began within five minutes of it. Older ones wait for the next evaluation.
- record: hpa_doctor:latest_problem:since
  expr: |
    hpa_doctor:ungrouped_problem:since
    > on (<cluster>, reason) group_left max by (<cluster>, reason) (hpa_doctor:ungrouped_problem:since) - 300
# Their incident: that of a problem which began within five minutes of them, or else a new one.
# Its name holds a rounded time, so that two Prometheus replicas choose the same.
- record: hpa_doctor:latest_incident:info
  expr: |
    group by (<cluster>, reason, incident_id) (
      bottomk by (<cluster>, reason) (1,
        abs(
          {{ $members }}
          - on (<cluster>, reason) group_left min by (<cluster>, reason) (hpa_doctor:latest_problem:since)
        ) < 300
      )
    )
    or on (<cluster>, reason) label_join(
      count_values without () ("incident_id",
        floor(min by (<cluster>, reason) (hpa_doctor:latest_problem:since) / 300) * 300
      ),
      "incident_id", "-", "reason", "incident_id"
    )
# A stopped controller is one incident under several reasons. Any other problem stays where it was, or
# joins those with its culprit if that is a component of the whole cluster, or those that began with it.
- record: hpa_doctor:incident_member:since
  expr: |
    label_replace(
      min by (<problem>) (hpa_doctor:problem:since{reason=~"{{ $controller }}"}),
      "incident_id", "controller", "", ""
    )
    or on (<problem>)
    {{ $members }}
      and on (<problem>) hpa_doctor:problem:since
    or on (<problem>)
    hpa_doctor:ungrouped_problem:since{reason=~"{{ include "hpa-doctor.reasonsWith" (list . "sharedCulprit") }}"}
      * on (<cluster>, reason, culprit) group_left (incident_id) group by (<cluster>, reason, culprit, incident_id) (
        topk by (<cluster>, reason, culprit) (1, {{ $members }})
      )
    or on (<problem>)
    hpa_doctor:latest_problem:since * on (<cluster>, reason) group_left (incident_id) hpa_doctor:latest_incident:info
# The HPAs in each incident, under the reason that is alerting already, or else the most common.
- record: hpa_doctor:incident_member:count
  expr: |
    count by (<incident>) (hpa_doctor:incident_member:since)
    * on (<incident>) group_left (reason) group by (<incident>, reason) (
      topk by (<incident>) (1,
        ALERTS{alertname="HPAWidespreadProblem"}
        or on (<incident>) count by (<incident>, reason) (hpa_doctor:incident_member:since)
      )
    )
{{- range $severity := empty $alert.severity | ternary (list "critical" "warning") (list $alert.severity) }}
{{- if and (not $alert.severity) (eq $severity "critical") }}
# Critical when any of the HPAs is, and from then on, so that a partial recovery raises no second alert.
{{- end }}
- alert: HPAWidespreadProblem
  expr: |
    hpa_doctor:incident_member:count >= {{ int $alert.threshold }}
    {{- if $alert.severity }}
    {{- else if eq $severity "critical" }}
    and on (<incident>) (
      hpa_doctor:incident_member:since and on (<problem>) hpa_doctor:problem:since{severity="critical"}
      or ALERTS{alertname="HPAWidespreadProblem", severity="critical", alertstate="firing"}
    )
    {{- else }}
    unless on (<incident>) ALERTS{alertname="HPAWidespreadProblem", severity="critical"}
    {{- end }}
  {{- $labels := dict "severity" $severity "namespace" $.Release.Namespace }}
  {{- include "hpa-doctor.alertFields" (list $ "HPAWidespreadProblem" $alert.for $labels) | nindent 2 }}
    summary: One cause keeps many HPAs from scaling as they should.
    description: |-
      {{ `{{ $value }} HPAs` }}{{ include "hpa-doctor.inCluster" $ }} have {{ `{{ $labels.reason }}` }}.
      {{- include "hpa-doctor.explainReason" (list $ "shared") | nindent 6 }}
      {{ `{{- $incident := printf "<cluster>=%q, incident_id=%q" $labels.<cluster> $labels.incident_id }}` }}
      {{ `{{- $members := printf "hpa_doctor:incident_member:since{%s}" $incident }}` }}
      {{ `{{- $problems := printf "hpa_doctor:problem:since and on (<problem>) %s" $members }}` }}
      {{ `{{- range printf "topk(1, count by (culprit) (%s))" $problems | query }}` }}
      {{ `Most common culprit: {{ .Labels.culprit }} ({{ .Value }} of them)` }}
      {{ `{{- end }}` }}
      Check: hpa-doctor check -A
      Runbook: {{ include "hpa-doctor.runbookBaseURL" $ }}/{{ `{{ $labels.reason }}` }}
{{- end }}
{{- end }}
{{- end }}
