{{/* The alerts on one HPA. The culprit is no label of theirs, since a new culprit would page again. */}}

{{- define "hpa-doctor.rules.HPABroken" -}}
{{- $alert := .Values.prometheusRule.alerts.HPABroken }}
{{- $waiting := include "hpa-doctor.reasonsWith" (list . "waits") -}}
# The wait is in the query: `for` would start again with each new reason, and at each restart of Prometheus.
- alert: HPABroken
  expr: |
    label_replace(
      (
        {{- include "hpa-doctor.knownProblems" "critical" | nindent 8 }}
      )
      {{- include "hpa-doctor.withTeam" . | nindent 6 }}
      and on (<problem>) (
        {{- include "hpa-doctor.hasLasted" (list $alert.for (printf "reason!~%q" $waiting)) | nindent 8 }}
      or  # The same with a longer wait, for reasons that often mend themselves as nodes arrive and pods start.
        {{- include "hpa-doctor.hasLasted" (list $alert.forWaitingPods (printf "reason=~%q" $waiting)) | nindent 8 }}
      )
      {{- include "hpa-doctor.unlessWidespread" . | nindent 6 }},
      "waiting_for", "pods", "reason", "{{ $waiting }}"
    )
  {{- include "hpa-doctor.hpaAlertFields" (list . "HPABroken") | nindent 2 }}
    {{- include "hpa-doctor.describeProblem" (list . "cannot scale up" "breaks") | nindent 4 }}
{{- end }}

{{- define "hpa-doctor.rules.HPAImpaired" -}}
{{- $alerts := .Values.prometheusRule.alerts }}
{{- $spell := include "hpa-doctor.seconds" $alerts.HPABroken.for | max 60 | include "hpa-doctor.duration" -}}
- alert: HPAImpaired
  expr: |
    (
      {{- include "hpa-doctor.knownProblems" "warning" | nindent 6 }}
      # Short critical spells count too, or a problem that swings between the two severities would raise no alert.
      or group by (<problem>) (
        hpa_doctor_problem{severity="critical"<inScope>}
        and on (<problem>) max_over_time(hpa_doctor_problem{severity="warning"}[{{ $spell }}<edge>])
      )
    )
    {{- include "hpa-doctor.withTeam" . | nindent 4 }}
    {{- if $alerts.HPABroken.enabled }}
    # Not while HPABroken fires for it.
    unless on (<problem>) (
      {{- include "hpa-doctor.hasPaged" (list $alerts.HPABroken.for "") | nindent 6 }}
      and on (<problem>) max_over_time(hpa_doctor_problem{severity="critical"}[<keep>])
    )
    {{- end }}
    {{- include "hpa-doctor.unlessWidespread" . | nindent 4 }}
  for: {{ $alerts.HPAImpaired.for }}
  {{- include "hpa-doctor.hpaAlertFields" (list . "HPAImpaired") | nindent 2 }}
    {{- include "hpa-doctor.describeProblem" (list . "is impaired" "warns") | nindent 4 }}
{{- end }}

{{/* Takes (list $ ALERT). Routes and silences find the HPA's namespace under its usual name. */}}
{{- define "hpa-doctor.hpaAlertFields" -}}
{{- $root := first . }}
{{- $labels := dict "severity" (get $root.Values.prometheusRule.alerts (last .)).severity }}
{{- if ne (include "hpa-doctor.namespaceLabel" $root) "namespace" }}
{{- $_ := set $labels "namespace" "{{ $labels.<namespace> }}" }}
{{- end }}
{{- include "hpa-doctor.alertFields" (list $root (last .) $labels) }}
{{- end }}

{{/* Takes a severity: one series for each such problem, however many replicas report it. */}}
{{- define "hpa-doctor.knownProblems" -}}
{{- $showing := printf "group by (<problem>) (hpa_doctor_problem{severity=%q<inScope>})" . -}}
# Each {{ . }} problem that shows, or still showed when its exporter went away.
{{ $showing }}
or (
  max_over_time(timestamp({{ $showing }})[<past>:<step>])
  >= {{ include "hpa-doctor.lastWatched" "<keep>" | indent 2 | trim }}
  unless on (<hpa>) hpa_doctor_broken
)
{{- end }}

{{- define "hpa-doctor.withTeam" -}}
{{- with .Values.teamLabel }}
{{- $label := printf "label_%s" (regexReplaceAll "[^a-zA-Z0-9_]" . "_") -}}
# Its team, if the HPA has or last had one.
* on (<hpa>) group_left (team) topk by (<hpa>) (1, label_replace(group by (<hpa>, {{ $label }}) (
  hpa_doctor_info
  or on (<hpa>) last_over_time(hpa_doctor_info{ {{- $label }}!=""}[<past>])
  or on (<hpa>) last_over_time(hpa_doctor_problem[<past>])
), "team", "$1", "{{ $label }}", "(.*)"))
{{- end }}
{{- end }}

{{/* Takes (list WAIT MATCHER): the critical problems that have waited long enough. */}}
{{- define "hpa-doctor.hasLasted" -}}
{{- $seconds := include "hpa-doctor.seconds" (first .) }}
{{- $wait := include "hpa-doctor.duration" $seconds }}
{{- $critical := printf `{severity="critical", %s}` (last .) -}}
# It is {{ $wait }} old, and no scrape in that time said that the HPA was not broken.
min_over_time(hpa_doctor_problem_since_timestamp_seconds{{ $critical }}[{{ $wait }}]) <= time() - {{ $seconds }}
  unless on (<hpa>) min_over_time(hpa_doctor_broken[{{ $wait }}<edge>]) == 0
# Or it took over from another problem that showed {{ $wait }} ago. Its own grace period may lie between them.
or hpa_doctor_problem{{ $critical }}
  and on (<hpa>) (
    hpa_doctor_problem{severity="critical"} offset {{ $wait }}
    unless on (<problem>) hpa_doctor_problem{severity="critical"}
  )
  and on (<hpa>) avg_over_time(hpa_doctor_broken[{{ $wait }}<edge>]) > 0.5
# Or it has waited once already, and a restart or a dip does not make it wait again. <keep> of health does.
or {{ include "hpa-doctor.hasPaged" (list (first .) (printf ", %s" (last .))) }}
  unless on (<hpa>) max by (<hpa>) (min_over_time(
    (max_over_time(hpa_doctor_broken[<keep>]) + hpa_doctor_broken offset <keep>)[{{ $wait }}:<step>]
  )) == 0
{{- end }}

{{/* Takes (list WAIT MATCHERS): the problems that were at some time critical for that long without a break. */}}
{{- define "hpa-doctor.hasPaged" -}}
{{- $wait := include "hpa-doctor.seconds" (first .) | include "hpa-doctor.duration" -}}
max_over_time((
    min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"{{ last . }}})
    == min without (culprit) (hpa_doctor_problem_since_timestamp_seconds{severity="critical"} offset {{ $wait }})
    unless ignoring (severity) max_over_time(hpa_doctor_problem{severity="warning"}[{{ $wait }}<edge>])
  )[<past>:<step>])
{{- end }}
