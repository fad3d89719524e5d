{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "ingress.enabled is true: set ingress.host to the name that people will open" .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "hpa-doctor.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "hpa-doctor.labels" (list $ .labels) | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if (.tls).enabled }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .tls.secretName }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "hpa-doctor.fullname" $ }}
                port:
                  name: http
{{- end }}
{{- end }}
