# Objects as kube-apiserver 1.34 stored them (kubectl get -o yaml --show-managed-fields). The controllers were real,
# and the pods' statuses were written in the kubelet's place. Each field in keptfields.go has to make a difference to
# one of them: to keep another field, give it a value here.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations: {meta.helm.sh/release-name: shop}
  creationTimestamp: '2026-12-29T17:24:25Z'
  labels: {app.kubernetes.io/managed-by: Helm}
  managedFields:
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1: {'f:metadata': {'f:annotations': {'f:meta.helm.sh/release-name': {}}, 'f:labels': {'f:app.kubernetes.io/managed-by': {}}},
      'f:spec': {'f:maxReplicas': {}, 'f:metrics': {}, 'f:scaleTargetRef': {'f:apiVersion': {}, 'f:kind': {}, 'f:name': {}}}}
    manager: helm
    operation: Apply
    time: '2026-12-29T17:24:25Z'
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:conditions': {.: {}, 'k:{"type":"AbleToScale"}': {.: {}, 'f:lastTransitionTime': {}, 'f:message': {},
            'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"ScalingActive"}': {.: {}, 'f:lastTransitionTime': {},
            'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"ScalingLimited"}': {.: {}, 'f:lastTransitionTime': {},
            'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:currentMetrics': {}, 'f:currentReplicas': {},
        'f:desiredReplicas': {}}}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:27Z'
  name: web
  namespace: shop
  resourceVersion: '252'
  uid: 8a6bb961-3cfd-4450-8254-ab460a21346d
spec:
  maxReplicas: 1
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 60, type: Utilization}
    type: Resource
  minReplicas: 1
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
status:
  conditions:
  - {lastTransitionTime: '2026-12-29T17:24:27Z', message: recommended size matches current size, reason: ReadyForNewScale,
    status: 'True', type: AbleToScale}
  - {lastTransitionTime: '2026-12-29T17:24:27Z', message: the HPA was able to successfully calculate a replica count from
      cpu resource utilization (percentage of request), reason: ValidMetricFound, status: 'True', type: ScalingActive}
  - {lastTransitionTime: '2026-12-29T17:24:27Z', message: the desired replica count is more than the maximum replica count,
    reason: TooManyReplicas, status: 'True', type: ScalingLimited}
  currentMetrics:
  - resource:
      current: {averageUtilization: 83, averageValue: 100m}
      name: cpu
    type: Resource
  currentReplicas: 1
  desiredReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations: {deployment.kubernetes.io/revision: '1', meta.helm.sh/release-name: shop}
  creationTimestamp: '2026-12-29T17:24:25Z'
  generation: 1
  labels: {app: web}
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:metadata': {'f:annotations': {'f:meta.helm.sh/release-name': {}}, 'f:labels': {'f:app': {}}}, 'f:spec': {
        'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:annotations': {'f:prometheus.io/scrape': {}},
            'f:labels': {'f:app': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:env': {'k:{"name":"MODE"}': {
                    .: {}, 'f:name': {}, 'f:value': {}}}, 'f:image': {}, 'f:name': {}, 'f:resources': {'f:limits': {'f:memory': {}},
                  'f:requests': {'f:cpu': {}}}}}, 'f:initContainers': {'k:{"name":"proxy"}': {.: {}, 'f:image': {}, 'f:name': {},
                'f:resources': {'f:requests': {'f:cpu': {}}}, 'f:restartPolicy': {}}}, 'f:nodeSelector': {}, 'f:priorityClassName': {},
            'f:volumes': {'k:{"name":"data"}': {.: {}, 'f:name': {}, 'f:persistentVolumeClaim': {'f:claimName': {}}}}}}}}
    manager: helm
    operation: Apply
    time: '2026-12-29T17:24:25Z'
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:metadata': {'f:annotations': {'f:deployment.kubernetes.io/revision': {}}}, 'f:status': {'f:availableReplicas': {},
        'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {},
            'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {},
            'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {},
        'f:readyReplicas': {}, 'f:replicas': {}, 'f:updatedReplicas': {}}}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:25Z'
  name: web
  namespace: shop
  resourceVersion: '251'
  uid: 3a7426bd-b86e-4c23-9aa1-94265f78093d
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: web}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    type: RollingUpdate
  template:
    metadata:
      annotations: {prometheus.io/scrape: 'true'}
      labels: {app: web}
    spec:
      containers:
      - env:
        - {name: MODE, value: live}
        image: web
        imagePullPolicy: Always
        name: app
        resources:
          limits: {memory: 1Gi}
          requests: {cpu: 100m}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      initContainers:
      - image: proxy
        imagePullPolicy: Always
        name: proxy
        resources:
          requests: {cpu: 20m}
        restartPolicy: Always
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      nodeSelector: {kubernetes.io/hostname: node-1}
      priorityClassName: storefront
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: uploads}
status:
  availableReplicas: 1
  conditions:
  - {lastTransitionTime: '2026-12-29T17:24:25Z', lastUpdateTime: '2026-12-29T17:24:25Z', message: Deployment has minimum
      availability., reason: MinimumReplicasAvailable, status: 'True', type: Available}
  - {lastTransitionTime: '2026-12-29T17:24:25Z', lastUpdateTime: '2026-12-29T17:24:25Z', message: ReplicaSet "web-dd58f996c"
      has successfully progressed., reason: NewReplicaSetAvailable, status: 'True', type: Progressing}
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  creationTimestamp: '2026-12-29T17:24:25Z'
  generation: 1
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {'f:app': {}}},
          'f:spec': {'f:affinity': {'f:podAffinity': {'f:requiredDuringSchedulingIgnoredDuringExecution': {}}}, 'f:containers': {
              'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}, 'f:volumes': {'k:{"name":"data"}': {.: {}, 'f:name': {},
                'f:persistentVolumeClaim': {'f:claimName': {}}}}}}}}
    manager: helm
    operation: Apply
    time: '2026-12-29T17:24:25Z'
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:collisionCount': {}, 'f:currentRevision': {}, 'f:observedGeneration': {}, 'f:updateRevision': {}}}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:25Z'
  name: queue
  namespace: shop
  resourceVersion: '243'
  uid: bd0a3e50-caf4-4c5c-b1c9-372f4d461664
spec:
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  podManagementPolicy: OrderedReady
  replicas: 0
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: queue}
  serviceName: ''
  template:
    metadata:
      labels: {app: queue}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels: {app: queue}
            topologyKey: kubernetes.io/hostname
      containers:
      - image: queue
        imagePullPolicy: Always
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: spool}
  updateStrategy:
    rollingUpdate: {partition: 0}
    type: RollingUpdate
status: {availableReplicas: 0, collisionCount: 0, currentRevision: queue-5f7fb5f88, observedGeneration: 1, replicas: 0,
  updateRevision: queue-5f7fb5f88}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  creationTimestamp: '2026-12-29T17:24:25Z'
  generation: 1
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {'f:app': {}}},
          'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}, 'f:nodeName': {}, 'f:volumes': {
              'k:{"name":"data"}': {.: {}, 'f:name': {}, 'f:persistentVolumeClaim': {'f:claimName': {}}}}}}}}
    manager: helm
    operation: Apply
    time: '2026-12-29T17:24:25Z'
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:observedGeneration': {}}}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:25Z'
  name: cache
  namespace: shop
  resourceVersion: '241'
  uid: b32fad37-ad5b-4a15-877d-d5b031f213b4
spec:
  replicas: 0
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
      - image: cache
        imagePullPolicy: Always
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      nodeName: node-2
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: pages}
status: {observedGeneration: 1, replicas: 0}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations: {deployment.kubernetes.io/desired-replicas: '1', deployment.kubernetes.io/max-replicas: '2', deployment.kubernetes.io/revision: '1',
    meta.helm.sh/release-name: shop}
  creationTimestamp: '2026-12-29T17:24:25Z'
  generation: 1
  labels: {app: web, pod-template-hash: dd58f996c}
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {},
          'f:deployment.kubernetes.io/revision': {}, 'f:meta.helm.sh/release-name': {}}, 'f:labels': {.: {}, 'f:app': {},
          'f:pod-template-hash': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"3a7426bd-b86e-4c23-9aa1-94265f78093d"}': {}}},
      'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:annotations': {.: {}, 'f:prometheus.io/scrape': {}},
            'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {
                .: {}, 'f:env': {.: {}, 'k:{"name":"MODE"}': {.: {}, 'f:name': {}, 'f:value': {}}}, 'f:image': {}, 'f:imagePullPolicy': {},
                'f:name': {}, 'f:resources': {.: {}, 'f:limits': {.: {}, 'f:memory': {}}, 'f:requests': {.: {}, 'f:cpu': {}}},
                'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:initContainers': {
              .: {}, 'k:{"name":"proxy"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {
                  .: {}, 'f:requests': {.: {}, 'f:cpu': {}}}, 'f:restartPolicy': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
            'f:nodeSelector': {}, 'f:priorityClassName': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {},
            'f:terminationGracePeriodSeconds': {}, 'f:volumes': {.: {}, 'k:{"name":"data"}': {.: {}, 'f:name': {}, 'f:persistentVolumeClaim': {
                  .: {}, 'f:claimName': {}}}}}}}}
    manager: kube-controller-manager
    operation: Update
    time: '2026-12-29T17:24:25Z'
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {},
        'f:replicas': {}}}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:25Z'
  name: web-dd58f996c
  namespace: shop
  ownerReferences:
  - {apiVersion: apps/v1, blockOwnerDeletion: true, controller: true, kind: Deployment, name: web, uid: 3a7426bd-b86e-4c23-9aa1-94265f78093d}
  resourceVersion: '249'
  uid: 8658c786-0248-467a-8694-b59980844ad7
spec:
  replicas: 1
  selector:
    matchLabels: {app: web, pod-template-hash: dd58f996c}
  template:
    metadata:
      annotations: {prometheus.io/scrape: 'true'}
      labels: {app: web, pod-template-hash: dd58f996c}
    spec:
      containers:
      - env:
        - {name: MODE, value: live}
        image: web
        imagePullPolicy: Always
        name: app
        resources:
          limits: {memory: 1Gi}
          requests: {cpu: 100m}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      initContainers:
      - image: proxy
        imagePullPolicy: Always
        name: proxy
        resources:
          requests: {cpu: 20m}
        restartPolicy: Always
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      nodeSelector: {kubernetes.io/hostname: node-1}
      priorityClassName: storefront
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: uploads}
status: {availableReplicas: 1, fullyLabeledReplicas: 1, observedGeneration: 1, readyReplicas: 1, replicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-29T17:24:34Z'
  generation: 1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:automountServiceAccountToken': {}, 'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {},
            'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
        'f:dnsPolicy': {}, 'f:enableServiceLinks': {}, 'f:nodeName': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {},
        'f:terminationGracePeriodSeconds': {}}}
    manager: kubectl-create
    operation: Update
    time: '2026-12-29T17:24:34Z'
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:message': {}, 'f:phase': {}, 'f:reason': {}, 'f:startTime': {}}}
    manager: kubelet
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:35Z'
  name: evicted
  namespace: shop
  resourceVersion: '261'
  uid: 1bbf5de9-643e-47ea-88f6-4c39d83e2db4
spec:
  automountServiceAccountToken: false
  containers:
  - image: web
    imagePullPolicy: Always
    name: app
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: node-1
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
status: {message: 'The node was low on resource: memory.', phase: Failed, qosClass: BestEffort, reason: Evicted, startTime: '2026-12-29T17:24:34Z'}
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-29T17:24:34Z'
  generation: 1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:automountServiceAccountToken': {}, 'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {},
            'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
        'f:dnsPolicy': {}, 'f:enableServiceLinks': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:schedulingGates': {
          .: {}, 'k:{"name":"kueue.x-k8s.io/admission"}': {.: {}, 'f:name': {}}}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}
    manager: kubectl-create
    operation: Update
    time: '2026-12-29T17:24:34Z'
  name: gated
  namespace: shop
  resourceVersion: '256'
  uid: e760feaf-2701-42ec-a712-bfc8fe2818c2
spec:
  automountServiceAccountToken: false
  containers:
  - image: web
    imagePullPolicy: Always
    name: app
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  schedulingGates:
  - {name: kueue.x-k8s.io/admission}
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:34Z', message: Scheduling is blocked due to non-empty scheduling
      gates, reason: SchedulingGated, status: 'False', type: PodScheduled}
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-29T17:24:34Z'
  generation: 1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:automountServiceAccountToken': {}, 'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {},
            'f:imagePullPolicy': {}, 'f:name': {}, 'f:readinessProbe': {.: {}, 'f:failureThreshold': {}, 'f:httpGet': {
                .: {}, 'f:path': {}, 'f:port': {}, 'f:scheme': {}}, 'f:initialDelaySeconds': {}, 'f:periodSeconds': {},
              'f:successThreshold': {}, 'f:timeoutSeconds': {}}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
        'f:dnsPolicy': {}, 'f:enableServiceLinks': {}, 'f:initContainers': {.: {}, 'k:{"name":"migrate"}': {.: {}, 'f:image': {},
            'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {.: {}, 'f:requests': {.: {}, 'f:cpu': {}}}, 'f:terminationMessagePath': {},
            'f:terminationMessagePolicy': {}}}, 'f:nodeName': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {},
        'f:terminationGracePeriodSeconds': {}}}
    manager: kubectl-create
    operation: Update
    time: '2026-12-29T17:24:34Z'
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:conditions': {.: {}, 'k:{"type":"PodScheduled"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:status': {}, 'f:type': {}}, 'k:{"type":"Ready"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:containerStatuses': {}, 'f:initContainerStatuses': {}, 'f:startTime': {}}}
    manager: kubelet
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:34Z'
  name: migrating
  namespace: shop
  resourceVersion: '260'
  uid: 20e1576c-c57a-447c-9d76-d38e737d00ce
spec:
  automountServiceAccountToken: false
  containers:
  - image: web
    imagePullPolicy: Always
    name: app
    readinessProbe:
      failureThreshold: 3
      httpGet: {path: /, port: 80, scheme: HTTP}
      initialDelaySeconds: 45
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  initContainers:
  - image: migrate
    imagePullPolicy: Always
    name: migrate
    resources:
      requests: {cpu: '1'}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  nodeName: node-1
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:34Z', status: 'True', type: PodScheduled}
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:34Z', reason: ContainersNotReady, status: 'False', type: Ready}
  containerStatuses:
  - image: web
    imageID: ''
    lastState: {}
    name: app
    ready: false
    restartCount: 0
    state:
      waiting: {reason: PodInitializing}
  initContainerStatuses:
  - image: migrate
    imageID: ''
    lastState: {}
    name: migrate
    ready: false
    restartCount: 4
    state:
      waiting: {reason: CrashLoopBackOff}
  phase: Pending
  qosClass: Burstable
  startTime: '2026-12-29T17:24:34Z'
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-29T17:24:34Z'
  generation: 2
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:automountServiceAccountToken': {}, 'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {},
            'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:startupProbe': {.: {}, 'f:failureThreshold': {},
              'f:httpGet': {.: {}, 'f:path': {}, 'f:port': {}, 'f:scheme': {}}, 'f:periodSeconds': {}, 'f:successThreshold': {},
              'f:timeoutSeconds': {}}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}, 'k:{"name":"logs"}': {
            .: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:readinessProbe': {.: {}, 'f:failureThreshold': {},
              'f:initialDelaySeconds': {}, 'f:periodSeconds': {}, 'f:successThreshold': {}, 'f:tcpSocket': {.: {}, 'f:port': {}},
              'f:timeoutSeconds': {}}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
        'f:dnsPolicy': {}, 'f:enableServiceLinks': {}, 'f:nodeName': {}, 'f:resources': {.: {}, 'f:requests': {.: {}, 'f:cpu': {}}},
        'f:restartPolicy': {}, 'f:runtimeClassName': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}
    manager: kubectl-create
    operation: Update
    time: '2026-12-29T17:24:34Z'
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:spec': {'f:ephemeralContainers': {.: {}, 'k:{"name":"debugger"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {},
            'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}}}
    manager: kubectl-patch
    operation: Update
    subresource: ephemeralcontainers
    time: '2026-12-29T17:24:34Z'
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:conditions': {.: {}, 'k:{"type":"PodScheduled"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:status': {}, 'f:type': {}}, 'k:{"type":"Ready"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:containerStatuses': {}, 'f:phase': {}, 'f:startTime': {}}}
    manager: kubelet
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:34Z'
  name: restarted
  namespace: shop
  resourceVersion: '259'
  uid: a1ba3115-1a7f-410e-8455-c7576a61273a
spec:
  automountServiceAccountToken: false
  containers:
  - image: logs
    imagePullPolicy: Always
    name: logs
    readinessProbe:
      failureThreshold: 3
      initialDelaySeconds: 20
      periodSeconds: 10
      successThreshold: 1
      tcpSocket: {port: 81}
      timeoutSeconds: 1
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  - image: web
    imagePullPolicy: Always
    name: app
    resources: {}
    startupProbe:
      failureThreshold: 30
      httpGet: {path: /, port: 80, scheme: HTTP}
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  ephemeralContainers:
  - image: busybox
    imagePullPolicy: Always
    name: debugger
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  nodeName: node-1
  overhead: {cpu: 50m, memory: 64Mi}
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  resources:
    requests: {cpu: 500m}
  restartPolicy: Always
  runtimeClassName: sandbox
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:34Z', status: 'True', type: PodScheduled}
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:34Z', reason: ContainersNotReady, status: 'False', type: Ready}
  containerStatuses:
  - image: logs
    imageID: ''
    lastState: {}
    name: logs
    ready: true
    restartCount: 7
    state:
      running: {startedAt: '2026-12-29T17:24:34Z'}
  - image: web
    imageID: ''
    lastState:
      terminated: {exitCode: 137, finishedAt: null, reason: OOMKilled, startedAt: null}
    name: app
    ready: false
    restartCount: 2
    state:
      running: {startedAt: '2026-12-29T17:24:34Z'}
  phase: Running
  qosClass: Burstable
  startTime: '2026-12-29T17:24:34Z'
---
apiVersion: v1
kind: Pod
metadata:
  annotations: {prometheus.io/scrape: 'true'}
  creationTimestamp: '2026-12-29T17:24:25Z'
  generateName: web-dd58f996c-
  generation: 1
  labels: {app: web, pod-template-hash: dd58f996c}
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:prometheus.io/scrape': {}}, 'f:generateName': {}, 'f:labels': {
          .: {}, 'f:app': {}, 'f:pod-template-hash': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"8658c786-0248-467a-8694-b59980844ad7"}': {}}},
      'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:env': {.: {}, 'k:{"name":"MODE"}': {.: {}, 'f:name': {},
                'f:value': {}}}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {.: {}, 'f:limits': {
                .: {}, 'f:memory': {}}, 'f:requests': {.: {}, 'f:cpu': {}, 'f:memory': {}}}, 'f:terminationMessagePath': {},
            'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:enableServiceLinks': {}, 'f:initContainers': {.: {},
          'k:{"name":"proxy"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {.: {}, 'f:requests': {
                .: {}, 'f:cpu': {}}}, 'f:restartPolicy': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}},
        'f:nodeSelector': {}, 'f:priorityClassName': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {},
        'f:terminationGracePeriodSeconds': {}, 'f:volumes': {.: {}, 'k:{"name":"data"}': {.: {}, 'f:name': {}, 'f:persistentVolumeClaim': {
              .: {}, 'f:claimName': {}}}}}}
    manager: kube-controller-manager
    operation: Update
    time: '2026-12-29T17:24:25Z'
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1: {'f:status': {'f:conditions': {.: {}, 'k:{"type":"ContainersReady"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:status': {}, 'f:type': {}}, 'k:{"type":"PodScheduled"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:status': {}, 'f:type': {}}, 'k:{"type":"Ready"}': {.: {}, 'f:lastProbeTime': {}, 'f:lastTransitionTime': {},
            'f:status': {}, 'f:type': {}}}, 'f:containerStatuses': {}, 'f:phase': {}, 'f:startTime': {}}}
    manager: kubelet
    operation: Update
    subresource: status
    time: '2026-12-29T17:24:25Z'
  name: web-dd58f996c-lfbf7
  namespace: shop
  ownerReferences:
  - {apiVersion: apps/v1, blockOwnerDeletion: true, controller: true, kind: ReplicaSet, name: web-dd58f996c, uid: 8658c786-0248-467a-8694-b59980844ad7}
  resourceVersion: '248'
  uid: 613b7f50-82cc-4d3e-a3e5-6c697046f0f7
spec:
  containers:
  - env:
    - {name: MODE, value: live}
    image: web
    imagePullPolicy: Always
    name: app
    resources:
      limits: {memory: 1Gi}
      requests: {cpu: 100m, memory: 1Gi}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - {mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-9zvmj, readOnly: true}
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  initContainers:
  - image: proxy
    imagePullPolicy: Always
    name: proxy
    resources:
      requests: {cpu: 20m}
    restartPolicy: Always
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - {mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-9zvmj, readOnly: true}
  nodeSelector: {kubernetes.io/hostname: node-1}
  preemptionPolicy: PreemptLowerPriority
  priority: 100
  priorityClassName: storefront
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: uploads}
  - name: kube-api-access-9zvmj
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken: {expirationSeconds: 3607, path: token}
      - configMap:
          items:
          - {key: ca.crt, path: ca.crt}
          name: kube-root-ca.crt
      - downwardAPI:
          items:
          - fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
            path: namespace
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:25Z', status: 'True', type: Ready}
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:25Z', status: 'True', type: ContainersReady}
  - {lastProbeTime: null, lastTransitionTime: '2026-12-29T17:24:25Z', status: 'True', type: PodScheduled}
  containerStatuses:
  - image: web
    imageID: ''
    lastState: {}
    name: app
    ready: true
    restartCount: 0
    state:
      running: {startedAt: '2026-12-29T17:24:25Z'}
  phase: Running
  qosClass: Burstable
  startTime: '2026-12-29T17:24:25Z'
