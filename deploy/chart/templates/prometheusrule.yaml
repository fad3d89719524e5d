{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "hpa-doctor.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hpa-doctor.labels" (list . .Values.prometheusRule.additionalLabels) | nindent 4 }}
spec:
  groups:
    - name: hpa-doctor
      rules:
        {{- include "hpa-doctor.rules" . | nindent 8 }}
{{- end }}
