apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: same-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: higher-target-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 70, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: lower-target-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 45, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: lower-min-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: higher-max-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: lower-max-1}
spec:
  maxReplicas: 6
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: short-window-1}
spec:
  behavior:
    scaleDown: {stabilizationWindowSeconds: 60}
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: up-window-1}
spec:
  behavior:
    scaleUp: {stabilizationWindowSeconds: 90}
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: slow-down-1}
spec:
  behavior:
    scaleDown:
      policies:
      - {periodSeconds: 90, type: Percent, value: 10}
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: slow-up-1}
spec:
  behavior:
    scaleUp:
      policies:
      - {periodSeconds: 120, type: Pods, value: 1}
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: more-load-1}
spec:
  maxReplicas: 24
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: average-cpu-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageValue: 153m, type: AverageValue}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: per-pod-1}
spec:
  maxReplicas: 20
  metrics:
  - pods:
      metric: {name: rps}
      target: {averageValue: '159', type: AverageValue}
    type: Pods
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: total-1}
spec:
  maxReplicas: 20
  metrics:
  - external:
      metric: {name: rps}
      target: {averageValue: '114', type: AverageValue}
    type: External
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: flat-memory-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 70, type: Utilization}
    type: Resource
  - resource:
      name: memory
      target: {averageUtilization: 80, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: released-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 75, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: retuned-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: other-request-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 75, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: other-request-1}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: app:1
        resources:
          requests: {cpu: 120m, memory: 256Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: warm-up-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 70, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: resized-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 75, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: throttled-1}
spec:
  maxReplicas: 20
  metrics:
  - resource:
      name: cpu
      target: {averageUtilization: 55, type: Utilization}
    type: Resource
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: queue-1}
spec:
  maxReplicas: 20
  metrics:
  - external:
      metric: {name: queue}
      target: {averageValue: '20', type: AverageValue}
    type: External
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: latency-1}
spec:
  maxReplicas: 20
  metrics:
  - external:
      metric: {name: latency}
      target: {type: Value, value: '400'}
    type: External
  minReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
