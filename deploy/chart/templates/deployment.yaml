{{- $shards := int .Values.shards }}
{{- $secret := .Values.webConfig.existingSecret }}
{{- $probePort := empty $secret | ternary "http" "probes" }}
{{- range $shard := until $shards }}
{{- $shardLabel := dict "hpa-doctor/shard" (toString $shard) }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "hpa-doctor.fullname" . }}{{ if gt $shards 1 }}-{{ $shard }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hpa-doctor.labels" (list . $shardLabel) | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "hpa-doctor.selectorLabels" . | nindent 6 }}
      {{- toYaml $shardLabel | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $podLabels := merge (dict) $shardLabel (.Values.podLabels | default dict) }}
        {{- include "hpa-doctor.labels" (list . $podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "hpa-doctor.serviceAccountName" . }}
      automountServiceAccountToken: true
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: hpa-doctor
          image: {{ include "hpa-doctor.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --web.listen-address=:19472
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- if gt $shards 1 }}
            - --shard={{ $shard }}
            - --total-shards={{ $shards }}
            {{- end }}
            {{- with append (.Values.labelAllowlist | default list) .Values.teamLabel | compact | uniq }}
            - --label-allowlist={{ join "," . }}
            {{- end }}
            {{- if $secret }}
            - --web.config.file=/etc/hpa-doctor/web/{{ .Values.webConfig.key }}
            - --probe.listen-address=:19473
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: http
              containerPort: 19472
            {{- if $secret }}
            - name: probes
              containerPort: 19473
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: {{ $probePort }}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: {{ $probePort }}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if $secret }}
          volumeMounts:
            - name: web-config
              mountPath: /etc/hpa-doctor/web
              readOnly: true
      volumes:
        - name: web-config
          secret:
            secretName: {{ quote $secret }}
      {{- end }}
      nodeSelector:
        {{- $linux := dict "kubernetes.io/os" "linux" }}
        {{- merge (dict) (.Values.nodeSelector | default dict) $linux | toYaml | nindent 8 }}
      {{- $placement := pick .Values "affinity" "priorityClassName" "tolerations" "topologySpreadConstraints" }}
      {{- range $key, $value := set $placement "imagePullSecrets" .Values.imagePullSecrets }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
{{- end }}
