{{- define "hpa-doctor.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Cut to 53 characters, which leaves room for the suffix of a shard or a dashboard. */}}
{{- define "hpa-doctor.fullname" -}}
{{- $name := include "hpa-doctor.name" . }}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $full | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "hpa-doctor.selectorLabels" -}}
app.kubernetes.io/name: {{ include "hpa-doctor.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes (list $ EXTRA). Merging keeps a label that is given twice from becoming a duplicate key. */}}
{{- define "hpa-doctor.labels" -}}
{{- $root := first . }}
{{- $standard := dict
  "app.kubernetes.io/version" $root.Chart.AppVersion
  "app.kubernetes.io/managed-by" $root.Release.Service
  "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_") }}
{{- $selector := include "hpa-doctor.selectorLabels" $root | fromYaml }}
{{- merge $selector (last . | default dict) ($root.Values.commonLabels | default dict) $standard | toYaml }}
{{- end }}

{{- define "hpa-doctor.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- .Values.serviceAccount.name | default (include "hpa-doctor.fullname" .) }}
{{- else }}
{{- $advice := "serviceAccount.create is false: set serviceAccount.name to the account that exists" }}
{{- required $advice .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "hpa-doctor.image" -}}
{{- with .Values.image }}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "hpa-doctor.externalURL" -}}
{{- $url := printf "%s://localhost:19472" .Values.serviceMonitor.scheme }}
{{- with .Values.ingress }}
{{- if .enabled }}{{ $url = printf "%s://%s" (empty (.tls).enabled | ternary "http" "https") .host }}{{ end }}
{{- end }}
{{- .Values.externalURL | default $url | trimSuffix "/" }}
{{- end }}

{{/* The defaults are here too, for an upgrade with --reuse-values from a release that lacks these two. */}}
{{- define "hpa-doctor.clusterLabel" }}{{ .Values.clusterLabel | default "cluster" }}{{ end }}
{{- define "hpa-doctor.namespaceLabel" }}{{ .Values.namespaceLabel | default "namespace" }}{{ end }}
