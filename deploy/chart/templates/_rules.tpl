{{/*
The alert rules. Each reads only the exporter's metrics, so that any ruler can run them in any order.
Text in backquotes is for Prometheus to expand, not Helm.
No selector may match on the cluster's label, since Google's operator refuses that.

A word in angle brackets is filled in here:
  <hpa> <problem> <incident> <process>  the labels that identify one
  <cluster> <namespace>                 what Prometheus calls these two labels
  <inScope> <scoped>                    the namespaces that alert, as more matchers and as the only ones
  <quotedScope>                         <inScope> as a string in a Prometheus template
  <keep>                                how long an alert outlives its problem, and an exporter may take to start
  <past> <step>                         how far back the rules look, and in what steps
  <edge>                                keeps the sample at a range's very start, which Prometheus 3 would leave out
*/}}
{{- define "hpa-doctor.rules" -}}
{{- $rules := list }}
{{- range $name := list "HPABroken" "HPAImpaired" "HPAWidespreadProblem" "HPADoctorAbsent" "HPADoctorBlind" }}
{{- if (get $.Values.prometheusRule.alerts $name).enabled }}
{{- $rules = append $rules (include (printf "hpa-doctor.rules.%s" $name) $) }}
{{- end }}
{{- end }}
{{- $scope := list }}
{{- with .Values.prometheusRule.namespaces }}
{{- with .include }}{{ $scope = append $scope (printf "<namespace>=~%q" (join "|" .)) }}{{ end }}
{{- with .exclude }}{{ $scope = append $scope (printf "<namespace>!~%q" (join "|" .)) }}{{ end }}
{{- end }}
{{- $inScope := empty $scope | ternary "" (printf ", %s" (join ", " $scope)) }}
{{- $step := include "hpa-doctor.stepSeconds" . }}
{{- join "\n" $rules | default "[]"
  | replace "<inScope>" $inScope
  | replace "<quotedScope>" (quote $inScope)
  | replace "<scoped>" (empty $scope | ternary "" (printf "{%s}" (join ", " $scope)))
  | replace "<problem>" "<hpa>, reason"
  | replace "<hpa>" "<cluster>, <namespace>, horizontalpodautoscaler"
  | replace "<incident>" "<cluster>, incident_id"
  | replace "<process>" "<cluster>, job, instance"
  | replace "<cluster>" (include "hpa-doctor.clusterLabel" .)
  | replace "<namespace>" (include "hpa-doctor.namespaceLabel" .)
  | replace "<keep>" (include "hpa-doctor.keepSeconds" . | include "hpa-doctor.duration")
  | replace "<past>" (mul $step 90 | include "hpa-doctor.duration")
  | replace "<edge>" "1ms"
  | replace "<step>" (include "hpa-doctor.duration" $step) }}
{{- end }}

{{/* Takes (list $ ALERT LABELS): an alert's keep_firing_for and labels, and its first annotation. */}}
{{- define "hpa-doctor.alertFields" -}}
{{- $root := first . }}
{{- $rules := $root.Values.prometheusRule }}
{{- $name := index . 1 }}
{{- $added := merge (dict) ((get $rules.alerts $name).labels | default dict) ($rules.alertLabels | default dict) }}
{{- range list (include "hpa-doctor.clusterLabel" $root) (include "hpa-doctor.namespaceLabel" $root) }}
{{- if hasKey $added . }}{{ fail (printf "%s cannot be given the label %s, which the rules join on" $name .) }}{{ end }}
{{- end }}
{{- /* An exporter that is back needs no time to warm up before it counts as present. */}}
{{- if and (ne $name "HPADoctorAbsent") (ne (include "hpa-doctor.seconds" $rules.keepFiringFor) "0") -}}
keep_firing_for: {{ $rules.keepFiringFor }}
{{ end -}}
labels:
  {{- merge (dict) (last .) $added | toYaml | nindent 2 }}
annotations:
  runbook_url: {{ include "hpa-doctor.runbookBaseURL" $root }}/{{ lower $name }}
{{- end }}

{{/* Takes (list $ TRAIT): the reasons with that trait in files/reasons.yaml, as a regular expression. */}}
{{- define "hpa-doctor.reasonsWith" -}}
{{- $names := list }}
{{- range (first .).Files.Get "files/reasons.yaml" | fromYamlArray }}
{{- if has (last $) .traits }}{{ $names = append $names .name }}{{ end }}
{{- end }}
{{- join "|" $names }}
{{- end }}

{{/* The sources without which the exporter can say nothing, as a regular expression. */}}
{{- define "hpa-doctor.vitalSources" }}horizontalpodautoscalers.autoscaling|pods{{ end }}

{{/*
Takes a duration, and gives for each cluster the last moment at which every shard had been loaded for that long.
Silence since then is not recovery. A cluster that has been gone for an hour is let go.
*/}}
{{- define "hpa-doctor.lastWatched" -}}
on (<cluster>) group_left () (  # the last moment at which every shard had been loaded for {{ . }}
  max_over_time(timestamp(
    count by (<cluster>) (group by (<cluster>, shard_ordinal) (
      hpa_doctor_total_shards and hpa_doctor_total_shards offset {{ . }}
      unless on (<process>) min_over_time(hpa_doctor_source_up{source=~"{{ include "hpa-doctor.vitalSources" . }}"}[{{ . }}<edge>]) == 0
    )) >= min by (<cluster>) (hpa_doctor_total_shards)
  )[<past>:<step>]) and on (<cluster>) max_over_time(hpa_doctor_build_info[1h30s])
)
{{- end }}

{{/* keepFiringFor, or its default where the ruler lacks that field. */}}
{{- define "hpa-doctor.keepSeconds" -}}
{{ include "hpa-doctor.seconds" .Values.prometheusRule.keepFiringFor | atoi | default 300 }}
{{- end }}

{{/* A minute, unless keepFiringFor is too short for that. */}}
{{- define "hpa-doctor.stepSeconds" -}}
{{- $keep := include "hpa-doctor.keepSeconds" . | atoi }}
{{- ge $keep 60 | ternary 60 (div $keep 4 | max 1) }}
{{- end }}

{{/* Takes a duration such as 1h30m. */}}
{{- define "hpa-doctor.seconds" -}}
{{- $units := dict "s" 1 "m" 60 "h" 3600 "d" 86400 }}
{{- $total := 0 }}
{{- range regexFindAll "[0-9]+[smhd]" . -1 }}
{{- $total = add $total (mul (regexFind "[0-9]+" . | atoi) (regexFind "[smhd]" . | get $units)) }}
{{- end }}
{{- $total }}
{{- end }}

{{/* Takes seconds, and gives at least 1s, since PromQL has no empty range or offset. */}}
{{- define "hpa-doctor.duration" -}}
{{- $seconds := max 1 . }}
{{- if eq (mod $seconds 3600) 0 }}{{ div $seconds 3600 }}h
{{- else if eq (mod $seconds 60) 0 }}{{ div $seconds 60 }}m
{{- else }}{{ $seconds }}s
{{- end }}
{{- end }}
