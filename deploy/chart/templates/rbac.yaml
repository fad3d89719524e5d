{{- if .Values.rbac.create }}
{{- $name := include "hpa-doctor.fullname" . }}
{{- /* The empty name stands for the whole cluster. */}}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "hpa-doctor.labels" (list $ nil) | nindent 4 }}
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, replicationcontrollers, events, resourcequotas, persistentvolumeclaims]
    verbs: [list, watch]
  # A namespace's ignore annotation and labels.
  - apiGroups: [""]
    resources: [namespaces]
    {{- if $namespace }}
    resourceNames: [{{ quote $namespace }}]
    verbs: [get]
    {{- else }}
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
    {{- end }}
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  # The replica count and selector of any kind of target, and nothing else of it.
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [list, watch]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [list, watch]
  {{- with $.Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "hpa-doctor.labels" (list $ nil) | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "hpa-doctor.serviceAccountName" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
