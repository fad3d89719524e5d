# An Alertmanager configuration for hpa-doctor's alerts. Replace the webhooks with your
# own receivers, or copy the routes into the configuration that you have.
# It needs no inhibition: the rules already fold a shared cause into one alert.
route:
  receiver: tickets
  # One notification for one reason in one namespace, such as two HPAs on the same target.
  # If you set the chart's clusterLabel, put it here in place of cluster.
  group_by: [cluster, alertname, namespace, reason, incident_id]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 24h
  routes:
    # A team is paged for its own HPAs. Alerts on a shared cause carry no team.
    - matchers: [severity="critical", team="payments"]
      receiver: payments-on-call
      repeat_interval: 4h
    - matchers: [severity="critical"]
      receiver: on-call
      repeat_interval: 4h

receivers:
  - name: on-call
    webhook_configs:
      - url: http://localhost:5001/on-call
        send_resolved: true
  - name: payments-on-call
    webhook_configs:
      - url: http://localhost:5001/payments-on-call
        send_resolved: true
  - name: tickets
    webhook_configs:
      - url: http://localhost:5001/tickets
        send_resolved: true
