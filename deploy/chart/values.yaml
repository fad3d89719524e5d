image:
  # No image is published. Build one, push it, and name it here.
  repository: localhost/hpa-doctor
  # Empty means the chart's appVersion.
  tag: ""
  # A digest (sha256:...) wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""
# Labels for every object. kube-prometheus-stack reads only the ServiceMonitors and
# PrometheusRules that are labelled `release: <the stack's release name>`.
commonLabels: {}

# The namespaces to watch, with a Role in each. Empty means all, with a ClusterRole.
namespaces: []
# Deployments to split the namespaces between.
shards: 1
# Pods of each shard. Each does all of its shard's work; the alerts merge them.
replicas: 1
# HPA and namespace labels to put on hpa_doctor_info.
labelAllowlist: []
# The HPA or namespace label whose value becomes the `team` label of an HPA's alerts.
teamLabel: ""
# More flags, such as --grace-period=5m or --log.format=json.
extraArgs: []
# Where people reach the status page, for the links in alerts and dashboards.
# Empty means the Ingress's host, or else localhost:19472, which works through kubectl port-forward.
externalURL: ""
# For the rules and the dashboards: the label that tells clusters apart in Prometheus.
clusterLabel: cluster
# And the one that holds an HPA's namespace. It is exported_namespace where Prometheus overwrites
# namespace with the exporter's own, as on OpenShift and Google Managed Prometheus.
namespaceLabel: namespace

webConfig:
  # A Secret that turns on TLS or basic auth. It is mounted at /etc/hpa-doctor/web and
  # holds an exporter-toolkit web configuration, with any files that this names.
  # The probes then move to a plain port that serves nothing else.
  existingSecret: ""
  key: web-config.yaml

rbac:
  create: true
  # More rules, such as list and watch on a custom target kind.
  extraRules: []

serviceAccount:
  create: true
  # Empty means the release's full name.
  name: ""
  annotations: {}

service:
  type: ClusterIP
  port: 19472
  annotations: {}

# The status page asks for no password unless webConfig does. Protect it through the annotations.
ingress:
  enabled: false
  host: ""
  # Empty means the cluster's default class.
  className: ""
  annotations: {}
  labels: {}
  tls:
    enabled: false
    # Empty means the ingress controller's own certificate.
    secretName: ""

resources:
  requests:
    cpu: 70m
    memory: 128Mi
  limits:
    memory: 512Mi

# No uid is fixed, since OpenShift assigns its own. Elsewhere the pod runs as the image's, 65534.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []

serviceMonitor:
  enabled: false
  additionalLabels: {}
  # Empty means Prometheus's own setting.
  interval: ""
  scrapeTimeout: ""
  scheme: http
  tlsConfig: {}
  basicAuth: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  additionalLabels: {}
  # Labels for every alert.
  alertLabels: {}
  # The namespaces whose HPAs alert, as regular expressions that match the whole name.
  # An empty include means all. The others still show on the dashboards and the status page.
  namespaces:
    include: []
    exclude: []
  # Empty means /runbooks under externalURL.
  runbookBaseURL: ""
  # How long an alert outlives its problem. Keep it above the exporter's start-up time plus
  # its grace period, so that a restart does not page again. 0s suits Prometheus before 2.42.
  keepFiringFor: 5m
  # Each alert also takes `labels`. An empty severity follows the problem or the source.
  alerts:
    HPABroken:
      enabled: true
      severity: critical
      for: 5m
      # For reasons that often mend themselves as nodes arrive and pods start.
      forWaitingPods: 15m
    HPAImpaired:
      enabled: true
      severity: warning
      for: 30m
    HPAWidespreadProblem:
      enabled: true
      severity: ""
      for: 5m
      # How many HPAs in one incident make it widespread.
      threshold: 10
    HPADoctorAbsent:
      enabled: true
      severity: critical
      for: 15m
    HPADoctorBlind:
      enabled: true
      severity: ""
      for: 15m

dashboards:
  # ConfigMaps for Grafana's sidecar.
  enabled: false
  # Empty means the release's namespace.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

# More manifests, such as a NetworkPolicy or an HTTPRoute. Each is a map or a string, and may use Helm's templates.
extraObjects: []
