# hpa-doctor for kubectl apply. Set the image to one that you have built and pushed.
# Generated from deploy/chart by `go generate ./deploy/...`. Edit a copy, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: hpa-doctor
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hpa-doctor
  namespace: "hpa-doctor"
  labels:
    app.kubernetes.io/instance: hpa-doctor
    app.kubernetes.io/name: hpa-doctor
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hpa-doctor
  labels:
    app.kubernetes.io/instance: hpa-doctor
    app.kubernetes.io/name: hpa-doctor
    app.kubernetes.io/version: 0.1.0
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
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hpa-doctor
  labels:
    app.kubernetes.io/instance: hpa-doctor
    app.kubernetes.io/name: hpa-doctor
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: hpa-doctor
subjects:
  - kind: ServiceAccount
    name: hpa-doctor
    namespace: "hpa-doctor"
---
apiVersion: v1
kind: Service
metadata:
  name: hpa-doctor
  namespace: "hpa-doctor"
  labels:
    app.kubernetes.io/instance: hpa-doctor
    app.kubernetes.io/name: hpa-doctor
    app.kubernetes.io/version: 0.1.0
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: "hpa-doctor"
    app.kubernetes.io/instance: "hpa-doctor"
  ports:
    - name: http
      port: 19472
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hpa-doctor
  namespace: "hpa-doctor"
  labels:
    app.kubernetes.io/instance: hpa-doctor
    app.kubernetes.io/name: hpa-doctor
    app.kubernetes.io/version: 0.1.0
    hpa-doctor/shard: "0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "hpa-doctor"
      app.kubernetes.io/instance: "hpa-doctor"
      hpa-doctor/shard: "0"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: hpa-doctor
        app.kubernetes.io/name: hpa-doctor
        app.kubernetes.io/version: 0.1.0
        hpa-doctor/shard: "0"
    spec:
      serviceAccountName: hpa-doctor
      automountServiceAccountToken: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hpa-doctor
          image: "localhost/hpa-doctor:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --web.listen-address=:19472
          ports:
            - name: http
              containerPort: 19472
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 70m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        kubernetes.io/os: linux
