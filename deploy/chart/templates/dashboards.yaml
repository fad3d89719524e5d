{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
{{- $name := base $path | trimSuffix ".json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "hpa-doctor.fullname" $ }}-{{ $name }}
  namespace: {{ $.Values.dashboards.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "hpa-doctor.labels" (list $ $.Values.dashboards.labels) | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar puts the files of all ConfigMaps in one folder, hence the prefix. */}}
  hpa-doctor-{{ $name }}.json: |-
    {{- $.Files.Get $path | trim
      | replace "__external_url__" (include "hpa-doctor.externalURL" $)
      | replace "__cluster_label__" (include "hpa-doctor.clusterLabel" $)
      | replace "__namespace_label__" (include "hpa-doctor.namespaceLabel" $)
      | nindent 4 }}
{{- end }}
{{- end }}
