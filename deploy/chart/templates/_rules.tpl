{{/*
What the rule templates share. Text in backquotes is for Prometheus to expand, not Helm.
files/reasons.yaml is generated from the catalogue of reasons.
The odd 30s in a range keeps samples off its edge, which Prometheus 2 includes and 3 does not.
No selector may match on the cluster's label, since Google's operator refuses that.
*/}}

{{/* All rules, each after those that it reads. A word in angle brackets stands for the labels that identify it. */}}
{{- define "hpa-doctor.rules" -}}
{{- $parts := list }}
{{- range list "exporter" "problems" "widespread" "individual" "sources" }}
{{- $parts = append $parts (include (printf "hpa-doctor.rules.%s" .) $) }}
{{- end }}
{{- compact $parts | join "\n"
  | replace "<problem>" "<hpa>, reason"
  | replace "<hpa>" "<cluster>, <namespace>, horizontalpodautoscaler"
  | replace "<incident>" "<cluster>, incident_id"
  | replace "<process>" "<cluster>, job, instance"
  | replace "<cluster>" (include "hpa-doctor.clusterLabel" .)
  | replace "<namespace>" (include "hpa-doctor.namespaceLabel" .) }}
{{- end }}

{{/* Takes (list $ TRAIT): the reasons with that trait, as a regular expression. */}}
{{- define "hpa-doctor.reasonsWith" -}}
{{- $names := list }}
{{- range (first .).Files.Get "files/reasons.yaml" | fromYamlArray }}
{{- if has (last $) .traits }}{{ $names = append $names .name }}{{ end }}
{{- end }}
{{- join "|" $names }}
{{- end }}

{{/* Takes (list $ TRAIT): a Prometheus template that explains each reason with that trait. */}}
{{- define "hpa-doctor.explainReason" -}}
{{- $keyword := "if" }}
{{- range (first .).Files.Get "files/reasons.yaml" | fromYamlArray }}
{{- if has (last $) .traits }}
{{- printf "{{- %s eq $labels.reason %q }} %s\nFix: %s\n" $keyword .name .meaning .remedy }}
{{- $keyword = "else if" }}
{{- end }}
{{- end }}
{{- `{{- end }}` }}
{{- end }}

{{- define "hpa-doctor.inCluster" -}}
{{ `{{ with $labels.<cluster> }} in cluster {{ . }}{{ end }}` }}
{{- end }}

{{- define "hpa-doctor.runbookBaseURL" -}}
{{- $served := printf "%s/runbooks" (include "hpa-doctor.externalURL" .) }}
{{- .Values.prometheusRule.runbookBaseURL | default $served | trimSuffix "/" }}
{{- end }}

{{/* Takes (list $ ALERT FOR LABELS): an alert's timing and labels, and its first annotation. */}}
{{- define "hpa-doctor.alertFields" -}}
{{- $root := first . }}
{{- $rules := $root.Values.prometheusRule }}
{{- $name := index . 1 }}
{{- $added := merge (dict) ((get $rules.alerts $name).labels | default dict) ($rules.alertLabels | default dict) }}
{{- range list (include "hpa-doctor.clusterLabel" $root) (include "hpa-doctor.namespaceLabel" $root) }}
{{- if hasKey $added . }}{{ fail (printf "%s cannot be given the label %s, which the rules join on" $name .) }}{{ end }}
{{- end -}}
for: {{ index . 2 }}
{{- /* An exporter that is back needs no time to warm up before it counts as present. */}}
{{- if and (ne $name "HPADoctorAbsent") (ne (include "hpa-doctor.seconds" $rules.keepFiringFor) "0") }}
keep_firing_for: {{ $rules.keepFiringFor }}
{{- end }}
labels:
  {{- merge (dict) (index . 3) $added | toYaml | nindent 2 }}
annotations:
  runbook_url: {{ include "hpa-doctor.runbookBaseURL" $root }}/{{ lower $name }}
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
