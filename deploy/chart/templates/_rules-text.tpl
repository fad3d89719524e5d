{{/*
What the alerts on HPAs say. The exporter makes each label one line with no control character.
A ScaledObject may give its HPA any name, so that name is quoted in the command and escaped in the link.
*/}}

{{/* Takes (list $ STATE TRAIT). */}}
{{- define "hpa-doctor.describeProblem" -}}
{{- $root := first . }}
{{- $hpa := printf "HPA {{ $labels.<namespace> }}/{{ $labels.horizontalpodautoscaler }}%s" (include "hpa-doctor.inCluster" $root) -}}
summary: |-
  {{ $hpa }} {{ index . 1 }}: {{ include "hpa-doctor.reasonInWords" $root }}
description: |-
  {{ `{{- $name := $labels.horizontalpodautoscaler }}{{ $reason := $labels.reason }}
  {{- $hpa := printf "<cluster>=%q, <namespace>=%q, horizontalpodautoscaler=%q" $labels.<cluster> $labels.<namespace> $name -}}` }}
  {{ $hpa }} {{ index . 1 }}.
  {{- include "hpa-doctor.explainReason" (list $root (last .)) | nindent 2 }}
  {{ `{{- $needs := printf "max(hpa_doctor_proposed_replicas{%s} or hpa_doctor_desired_replicas{%s})" $hpa $hpa }}
  {{- range printf "%s > max(hpa_doctor_ready_replicas{%s})" $needs $hpa | query }}
  Pods: needs {{ .Value }}
    {{- $limit := "max" }}{{ if eq $reason "QuotaExceeded" "PodCreationDenied" }}{{ $limit = "current" }}{{ end }}
    {{- range printf "max(hpa_doctor_%s_replicas{%s}) < %s" $limit $hpa $needs | query }}, may run {{ .Value }}{{ end }}
    {{- range printf "max(hpa_doctor_ready_replicas{%s})" $hpa | query }}, has {{ .Value }} ready{{ end }}.
  {{- end }}
  {{- $target := "" }}{{ $info := printf "hpa_doctor_info{%s}" $hpa }}
  {{- range printf "topk(1, %s or on () last_over_time(%s[<past>]))" $info $info | query }}{{ $target = .Labels.target_name }}
  Workload: {{ .Labels.target_kind }} {{ $target }}
    {{- if eq .Labels.owner_kind "ScaledObject" }}, scaled by a KEDA ScaledObject. Change that, not the HPA, which may not exist.{{ end }}
  {{- end }}
  {{- $problem := printf "hpa_doctor_problem_since_timestamp_seconds{%s, reason=%q}" $hpa $reason }}
  {{- range printf "topk(1, %s or on () last_over_time(%s[<past>]))" $problem $problem | query }}
    {{- if not (eq .Labels.culprit "" $name $target) }}
  Look at: {{ .Labels.culprit }}
    {{- end }}
  {{- end }}
  Check: hpa-doctor check {{ if match "^[a-z0-9][a-z0-9.-]*$" $name }}{{ $name }} -n {{ $labels.<namespace> }}
    {{- else }}-n {{ $labels.<namespace> }} -- '{{ reReplaceAll "'" "'\\''" $name }}'{{ end }}` }}
  Runbook: {{ include "hpa-doctor.runbookBaseURL" $root }}/{{ `{{ $reason }}` }}
{{- /* The Service spans all shards, and only one of them knows this HPA. */}}
{{- if eq (int $root.Values.shards) 1 }}
status_url: {{ include "hpa-doctor.externalURL" $root }}/hpas/
  {{- `{{ $labels.<namespace> }}/{{ urlquery $labels.horizontalpodautoscaler | reReplaceAll "[+]" "%20" }}` }}
{{- end }}
{{- end }}

{{/* While an exporter is away, the members are those that it last had. */}}
{{- define "hpa-doctor.describeIncident" -}}
{{- $members := `{{- $reason := $labels.reason }}
{{- $member := printf "hpa_doctor_incident_member{<cluster>=%q, incident_id=%q%s}" $labels.<cluster> $labels.incident_id <quotedScope> }}
{{- $members := printf "group by (<problem>) (%s or on () last_over_time(%s[<past>]))" $member $member }}
{{- $hpas := query $members | sortByLabel "horizontalpodautoscaler" -}}` -}}
summary: |-
  {{- $members | nindent 2 }}
  {{ `{{ len $hpas }}` }} HPAs{{ include "hpa-doctor.inCluster" . }} have one problem: {{ include "hpa-doctor.reasonInWords" . }}
description: |-
  {{- $members | nindent 2 }}
  {{ `{{ len $hpas }}` }} HPAs{{ include "hpa-doctor.inCluster" . }} have one problem.
  {{- include "hpa-doctor.explainReason" (list . "shared") | nindent 2 }}
  {{ `HPAs: {{ range $i, $hpa := $hpas }}
    {{- if lt $i 5 }}{{ if $i }}, {{ end }}{{ $hpa.Labels.<namespace> }}/{{ $hpa.Labels.horizontalpodautoscaler }}
    {{- else if eq $i 5 }} and more{{ end }}
  {{- end }}
  {{- $culprits := printf "group by (<problem>, culprit) (hpa_doctor_problem_since_timestamp_seconds) and on (<problem>) %s" $members }}
  {{- range printf "topk(1, count by (culprit) (%s)) > %d / 2" $culprits (len $hpas) | query }}{{ with .Labels.culprit }}
  Look at: {{ . }}
  {{- end }}{{ end }}` }}
  Check: hpa-doctor check -A
  Runbook: {{ include "hpa-doctor.runbookBaseURL" . }}/{{ `{{ $reason }}` }}
{{- if eq (int .Values.shards) 1 }}
status_url: {{ include "hpa-doctor.externalURL" . }}/?incident={{ `{{ $labels.incident_id }}` }}
{{- end }}
{{- end }}

{{/* Takes (list $ TRAIT): a Prometheus template that explains each reason with that trait, one to a line. */}}
{{- define "hpa-doctor.explainReason" -}}
{{- $keyword := "if" }}
{{- range (first .).Files.Get "files/reasons.yaml" | fromYamlArray }}
{{- if has (last $) .traits }}
{{- printf "{{- %s eq $reason %q }} %s{{ println }}Fix: %s\n" $keyword .name .meaning .remedy }}
{{- $keyword = "else if" }}
{{- end }}
{{- end }}
{{- `{{- end }}` }}
{{- end }}

{{/* Gives "metrics API unavailable" for MetricsAPIUnavailable. */}}
{{- define "hpa-doctor.reasonInWords" -}}
{{ `{{ reReplaceAll "(.)([A-Z][a-z])" "$1 $2" $labels.reason | reReplaceAll "([a-z])([A-Z])" "$1 $2" | toLower | reReplaceAll "\\bapi\\b" "API" | reReplaceAll "\\bhpa\\b" "HPA" | reReplaceAll "\\bvpa\\b" "VPA" }}` }}
{{- end }}

{{- define "hpa-doctor.inCluster" -}}
{{ `{{ with $labels.<cluster> }} in cluster {{ . }}{{ end }}` }}
{{- end }}

{{- define "hpa-doctor.runbookBaseURL" -}}
{{- $served := printf "%s/runbooks" (include "hpa-doctor.externalURL" .) }}
{{- .Values.prometheusRule.runbookBaseURL | default $served | trimSuffix "/" }}
{{- end }}
