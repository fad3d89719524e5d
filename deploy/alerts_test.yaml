# Each alert's words, firing and not: promtool test rules deploy/alerts_test.yaml
# pages_test.go has those of every reason, and of HPAWidespreadProblem, which takes many series.
# incidents_test.go plays whole incidents through promtool, and counts the pages.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: HPABroken
    interval: 1m
    input_series:
      - series: >-
          hpa_doctor_problem{cluster="eu", namespace="shop", horizontalpodautoscaler="web",
          reason="MissingRequests", severity="critical"}
        values: 1x30
      - series: >-
          hpa_doctor_problem_since_timestamp_seconds{cluster="eu", namespace="shop", horizontalpodautoscaler="web",
          reason="MissingRequests", severity="critical", culprit="proxy"}
        values: 0x30
      - series: >-
          hpa_doctor_info{cluster="eu", namespace="shop", horizontalpodautoscaler="web",
          target_kind="Deployment", target_name="web", label_team="payments"}
        values: 1x30
    alert_rule_test:
      - {alertname: HPABroken, eval_time: 4m}
      - alertname: HPABroken
        eval_time: 5m
        exp_alerts:
          - exp_labels:
              {cluster: eu, namespace: shop, horizontalpodautoscaler: web,
               reason: MissingRequests, severity: critical, team: payments}
            exp_annotations:
              summary: "HPA shop/web in cluster eu cannot scale up: missing requests"
              description: |-
                HPA shop/web in cluster eu cannot scale up. The HPA scales on a percentage of a CPU or memory request, and a container has no such request.
                Fix: Set the request on every container of the workload's pods, sidecars included.
                Workload: Deployment web
                Look at: proxy
                Check: hpa-doctor check web -n shop
                Runbook: http://localhost:19472/runbooks/MissingRequests
              runbook_url: http://localhost:19472/runbooks/hpabroken
              status_url: http://localhost:19472/hpas/shop/web

  - name: HPAImpaired, for a ScaledObject with a culprit that has to stay text
    interval: 1m
    input_series:
      - series: >-
          hpa_doctor_problem{namespace="shop", horizontalpodautoscaler="keda-hpa-mail",
          reason="MetricNotFound", severity="warning"}
        values: 1x40
      - series: >-
          hpa_doctor_problem_since_timestamp_seconds{namespace="shop", horizontalpodautoscaler="keda-hpa-mail",
          reason="MetricNotFound", severity="warning", culprit="queue \"{{ $value }}\"; $(date)"}
        values: 0x40
      - series: >-
          hpa_doctor_info{namespace="shop", horizontalpodautoscaler="keda-hpa-mail",
          target_kind="Deployment", target_name="mail", owner_kind="ScaledObject"}
        values: 1x40
    alert_rule_test:
      - {alertname: HPAImpaired, eval_time: 29m}
      - {alertname: HPABroken, eval_time: 30m}
      - alertname: HPAImpaired
        eval_time: 30m
        exp_alerts:
          - exp_labels:
              {namespace: shop, horizontalpodautoscaler: keda-hpa-mail, reason: MetricNotFound, severity: warning}
            exp_annotations:
              summary: "HPA shop/keda-hpa-mail is impaired: metric not found"
              description: |-
                HPA shop/keda-hpa-mail is impaired. The metrics adapter has no value for the metric that the HPA asks for.
                Fix: Correct the metric's name and selector, or the adapter's rule for it.
                Workload: Deployment mail, scaled by a KEDA ScaledObject. Change that, not the HPA, which may not exist.
                Look at: queue "{{ $value }}"; $(date)
                Check: hpa-doctor check keda-hpa-mail -n shop
                Runbook: http://localhost:19472/runbooks/MetricNotFound
              runbook_url: http://localhost:19472/runbooks/hpaimpaired
              status_url: http://localhost:19472/hpas/shop/keda-hpa-mail

  - name: HPADoctorAbsent
    interval: 1m
    input_series:
      - series: hpa_doctor_build_info{instance="a"}
        values: 1x19 stale
    alert_rule_test:
      - {alertname: HPADoctorAbsent, eval_time: 19m}
      - {alertname: HPADoctorAbsent, eval_time: 34m}
      - alertname: HPADoctorAbsent
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: hpa-doctor, severity: critical}
            exp_annotations:
              summary: hpa-doctor is not being scraped, so broken HPAs go unnoticed.
              description: |-
                Prometheus gets no metrics from hpa-doctor, or from one of its shards.
                Fix: Get its pods running, then look for its target in Prometheus.
                Check: kubectl get pods -A -l app.kubernetes.io/name=hpa-doctor
              runbook_url: http://localhost:19472/runbooks/hpadoctorabsent

  - name: HPADoctorBlind
    interval: 1m
    input_series:
      - series: hpa_doctor_source_up{source="pods"}
        values: 0x30
      - series: hpa_doctor_source_up{source="events"}
        values: 1x30
    alert_rule_test:
      - {alertname: HPADoctorBlind, eval_time: 14m}
      - alertname: HPADoctorBlind
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: hpa-doctor, source: pods, severity: critical}
            exp_annotations:
              summary: hpa-doctor cannot read pods, so broken HPAs may go unnoticed.
              description: |-
                hpa-doctor cannot read pods, or its diagnosis has stalled. Its status page says which.
                Fix: Grant the RBAC rule that its log names, or restore its way to the API server.
                Check: kubectl -n hpa-doctor logs -l app.kubernetes.io/name=hpa-doctor
              runbook_url: http://localhost:19472/runbooks/hpadoctorblind
              status_url: http://localhost:19472/
