package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// TestSecretsStayUnserved plants a password wherever people put one, in objects that have a problem to explain.
func TestSecretsStayUnserved(t *testing.T) {
	r := newRig(t)
	o := observe(t, "the exporter", r.exporter(t, "--log.level=debug"))
	instances := r.play(t, "secrets", "k3s", "keda-bad-trigger", "keda-trigger-failing")
	plant := func(object testbed.Object, patch string) {
		patch = strings.ReplaceAll(patch, "SECRET", scenario.Password)
		testbed.Check(t, r.Patch(t.Context(), "testbed", object, patch))
	}

	pods, trigger := instances[0], instances[1]
	plant(pods.Targets[0], `
metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"password": "SECRET"}'}}
spec:
  template:
    metadata: {annotations: {vault.example.com/token: SECRET}}
    spec:
      containers:
      - name: planted
        image: "app:1"
        command: [login, SECRET]
        args: [--password=SECRET]
        env: [{name: PASSWORD, value: SECRET}]
        readinessProbe: {httpGet: {port: 80, httpHeaders: [{name: Authorization, value: SECRET}]}}
`)
	pods.Names, pods.Gauges = []string{"planted"}, nil
	plant(trigger.HPAs[0], `
metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"host": "SECRET"}'}}
spec:
  triggers:
  - {type: rabbitmq, metadata: {host: "amqp://app:SECRET@rabbitmq:port/", value: "5"}}
status:
  conditions:
  - type: Ready
    status: "False"
    reason: ScaledObjectCheckFailed
    message: |-
      parse "amqp://app:SECRET": invalid port ":SECRET" after host
      dial tcp: address app:SECRET@redis.svc:6379: too many colons in address
      cannot parse "host=db password=SECRET sslmode=on": sslmode is invalid
`)
	trigger.Names = []string{"invalid port", "redis.svc:6379", "sslmode is invalid"}

	for _, instance := range instances {
		explained := func(v view) error { return v.explains(instance.Scenario) }
		eventually(t, func() error { return errors.Join(o.shows(instance), o.sees(explained)) })
		one := fmt.Sprintf("/hpas/%s/%s", instance.Name, instance.HPANames()[0])
		for _, path := range []string{"/", "/metrics", "/api/v1/hpas", "/api/v1" + one, one} {
			_, body, err := o.Get(t.Context(), path)
			if err != nil || !strings.Contains(body, instance.Name) {
				t.Errorf("%s does not show %s: %v", path, instance.Name, err)
			}
			if strings.Contains(body, scenario.Password) {
				t.Errorf("%s repeats a password", path)
			}
		}
	}
	if strings.Contains(o.Log(), scenario.Password) {
		t.Error("the log repeats a password")
	}
}
