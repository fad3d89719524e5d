package diagnose

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

const (
	queueTrigger = `{type: rabbitmq, name: orders, metadata: {value: "5"}}`
	cpuTrigger   = `{type: cpu, metricType: Utilization, metadata: {value: "50"}}`

	scalerReady  = `{type: Ready, status: "True"}`
	triggerFails = `{type: Ready, status: "False", reason: TriggerError, message: Triggers are not working correctly}`
	checkFails   = `{type: Ready, status: "False", reason: ScaledObjectCheckFailed, message: no queue name given}`

	kedaQueue = `{type: External, external: {metric: {name: s0-rabbitmq}, target: {type: AverageValue, ` +
		`averageValue: "5"}}}`
	kedaFails = "unable to get external metric shop/s0-rabbitmq/nil: " +
		"unable to fetch metrics from external metrics API: "
)

// scaledObject holds YAML for the parts of a ScaledObject that a test changes.
type scaledObject struct{ annotations, spec, target, triggers, conditions string }

// owns makes the service's HPA the one that KEDA keeps for the ScaledObject.
func (o scaledObject) owns(s service) {
	ownedByKEDA(s, fmt.Sprintf(`metadata: {name: worker, creationTimestamp: "2026-03-01T11:00:00Z", annotations: {%s}},
		spec: {%sscaleTargetRef: {name: %s}, maxReplicaCount: 10, triggers: [%s]}, status: {conditions: [%s]}`,
		o.annotations, o.spec, cmp.Or(o.target, "web"), cmp.Or(o.triggers, queueTrigger), cmp.Or(o.conditions, scalerReady)))
	s.HPA.Name = "keda-hpa-worker"
	s.Metrics(kedaQueue)
	s.Syncs("5")
}

func (o scaledObject) lacksHPA(s service) {
	o.owns(s)
	s.NoHPA = true
}

func operatorPod(s service, namespace, ready string) {
	s.Add(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: operator-%s, labels: {app: keda-operator}},
		status: {phase: Running, conditions: [{type: Ready, status: "%s"}]}}`, namespace, ready, ready))
}

func TestAScaledObjectWithNoHPA(t *testing.T) {
	table(t, []row{
		{"a trigger does not parse", scaledObject{conditions: checkFails}.lacksHPA,
			"ScalerFailing/critical worker", []string{"no queue name given", "has made no HPA", "!hpa/"}},
		{"the HPA that it is to replace still works, and must not be deleted", func(s service) {
			scaledObject{conditions: checkFails}.lacksHPA(s)
			s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: old},
				spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
		}, "ScalerFailing/critical worker", []string{"Only HPA old scales Deployment web", "!kubectl delete"}},
		{"its target is misspelt", scaledObject{target: "wbe", conditions: checkFails}.lacksHPA,
			"TargetNotFound/critical wbe", []string{"patch scaledobject/worker", `"name":"web"`}},
		{"KEDA has not acted on it", scaledObject{conditions: `{type: Ready, status: Unknown}`}.lacksHPA,
			"ScalerFailing/critical worker", []string{"watches namespace shop"}},
		{"it is paused", scaledObject{annotations: `autoscaling.keda.sh/paused: "true"`}.lacksHPA,
			"ScalerPaused/info worker", []string{"annotate scaledobject/worker autoscaling.keda.sh/paused-"}},
		{"a pause hides what cannot matter", func(s service) {
			scaledObject{annotations: `autoscaling.keda.sh/paused-replicas: "0"`, conditions: triggerFails}.lacksHPA(s)
			parks(s)
			operatorPod(s, "keda", "False")
		}, "ScalerPaused/info worker", []string{"at 0 replicas"}},
		{"a pause that is switched off is none", scaledObject{
			annotations: `autoscaling.keda.sh/paused: "false"`, conditions: checkFails,
		}.lacksHPA, "ScalerFailing/critical worker", nil},
		{"its reasons can be ignored", scaledObject{
			annotations: `hpa-doctor/ignore: ScalerFailing`, conditions: checkFails,
		}.lacksHPA, "ScalerFailing/info worker", nil},
		{"it is no rival to the HPA that stands in during its pause", func(s service) {
			s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: web}}, metadata: {name: worker,
				creationTimestamp: "2026-03-01T11:00:00Z", annotations: {autoscaling.keda.sh/paused: "true"}}}`)
		}, "", nil},
	})
}

func TestAFailingScaledObject(t *testing.T) {
	besideCPU := func(s service, conditions string) {
		scaledObject{triggers: queueTrigger + ", " + cpuTrigger, conditions: conditions}.owns(s)
		s.Metrics(kedaQueue, fixture.CPUTarget)
		s.Syncs("", "50")
	}
	table(t, []row{
		{"healthy", scaledObject{}.owns, "", nil},
		{"idle at zero", func(s service) { scaledObject{}.owns(s); parks(s) },
			"ScaledToZero/info web", []string{"KEDA wakes it", "!kubectl scale"}},
		{"at zero, under a Paused condition that is left over", func(s service) {
			scaledObject{conditions: triggerFails + `, {type: Paused, status: "True"}`}.owns(s)
			parks(s)
			s.Warns("ScaledObject", "worker", "KEDAScalerFailed",
				`dial "amqp://app:SECRET@broker/?token=SECRET": unreachable`)
		}, "ScalerFailing/critical worker", []string{"unreachable", "broker", "nothing will wake it", "!SECRET"}},
		{"its failure stands in for the metric's", func(s service) {
			scaledObject{conditions: triggerFails}.owns(s)
			s.Fails(externalFailure, kedaFails+"encountered error")
		}, "ScalerFailing/critical worker", []string{"Trigger orders (s0-rabbitmq)"}},
		{"a value that is left over is no other trigger", scaledObject{conditions: triggerFails}.owns,
			"ScalerFailing/critical worker", nil},
		{"on its fallback", scaledObject{conditions: scalerReady + `, {type: Fallback, status: "True"}`}.owns,
			"ScalerFailing/warning worker", []string{"fallback"}},
		{"a CPU trigger still scales", func(s service) { besideCPU(s, triggerFails) },
			"ScalerFailing/warning worker", []string{"Trigger orders", "!Some triggers"}},
		{"an edit that KEDA refuses leaves the old HPA, which is one problem", func(s service) {
			besideCPU(s, checkFails)
			s.HPA.Spec.MaxReplicas = 4
		}, "ScalerFailing/warning worker", []string{"last accepted"}},
		{"KEDA only echoes its HPA", func(s service) {
			scaledObject{triggers: cpuTrigger,
				conditions: `{type: Ready, status: "False", reason: HPAMetricsUnavailable}`}.owns(s)
			s.Metrics(fixture.CPUTarget)
			s.PodSpec(`containers: [{name: app}]`)
			s.Fails(cpuFailure, "failed to get cpu utilization: missing request for cpu")
		}, "MissingRequests/critical app", nil},
	})
}

func TestKEDAsOwnParts(t *testing.T) {
	asleep := func(more func(s service)) func(service) {
		return func(s service) { scaledObject{}.owns(s); parks(s); more(s) }
	}
	const sleeping, down = "ScaledToZero/info web", "ScalerOperatorDown/critical keda/keda-operator"
	vendorSays := func(message string) func(service) {
		return func(s service) {
			scaledObject{}.owns(s)
			s.Adapter = snapshot.Key{Namespace: "vendor", Name: "custom-metrics-apiserver"}
			s.Fails(externalFailure, kedaFails+message)
		}
	}
	table(t, []row{
		{"the operator is not ready", asleep(func(s service) {
			operatorPod(s, "keda", "False")
		}), down, []string{"wakes"}},
		{"the operator is scaled to zero", asleep(func(s service) {
			s.Add(`{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0, selector: {matchLabels: {app: keda-operator}}},
				metadata: {namespace: keda, name: keda-operator, creationTimestamp: "2026-03-01T11:00:00Z"}}`)
		}), down, []string{"has no pod"}},
		{"one of two is ready", asleep(func(s service) {
			operatorPod(s, "keda", "False")
			operatorPod(s, "keda", "True")
		}),
			sleeping, nil},
		{"a dead one is not beside the adapter", asleep(func(s service) {
			operatorPod(s, "old", "False")
		}), sleeping, nil},
		{"pods cannot be read", asleep(func(s service) { operatorPod(s, "keda", "False"); s.Unread = snapshot.Pods }),
			sleeping, nil},
		{"it stands in for the failing query", func(s service) {
			scaledObject{}.owns(s)
			operatorPod(s, "keda", "False")
			s.Fails(externalFailure, kedaFails+"timeout")
		}, down, nil},
		{"a CPU trigger needs no operator", func(s service) {
			scaledObject{triggers: cpuTrigger}.owns(s)
			s.Metrics(fixture.CPUTarget)
			s.Syncs("50")
			operatorPod(s, "keda", "False")
		}, "", nil},
		{"the adapter is down under a sleeping target", asleep(func(s service) {
			s.APIs["external.metrics.k8s.io"] = "False"
		}),
			sleeping + "; MetricsAPIUnavailable/critical v1beta1.external.metrics.k8s.io", nil},
		{"a plain HPA at zero needs no adapter", func(s service) { parks(s); s.APIs["metrics.k8s.io"] = "False" },
			sleeping, nil},
		{"another product has the API", vendorSays("no such query"),
			"WrongAdapter/critical vendor/custom-metrics-apiserver", nil},
		{"KEDA answers under another name", vendorSays("encountered error"), "MetricQueryFailed/critical s0-rabbitmq",
			nil},
	})
}

func TestAnHPAThatIsNotItsScaledObjects(t *testing.T) {
	const outOfSync = "ScalerOutOfSync/warning worker"
	pinned := func(o scaledObject) func(service) {
		return func(s service) { o.owns(s); s.HPA.Spec.MinReplicas, s.HPA.Spec.MaxReplicas = new(int32(2)), 2 }
	}
	onCPU := func(trigger string) func(service) {
		return func(s service) { scaledObject{triggers: trigger}.owns(s); s.Metrics(fixture.CPUTarget); s.Syncs("50") }
	}
	table(t, []row{
		{"a pause is stuck", pinned(scaledObject{}), outOfSync, []string{"1 to 10", "2 to 2"}},
		{"a pause is meant", pinned(scaledObject{annotations: `autoscaling.keda.sh/paused-replicas: "2"`}),
			"ScalerPaused/info worker", nil},
		{"a trigger is missing", scaledObject{triggers: queueTrigger + ", {type: kafka}"}.owns, outOfSync,
			[]string{"s1-kafka"}},
		{"another CPU target", onCPU(`{type: cpu, metricType: Utilization, metadata: {value: "70"}}`),
			outOfSync, []string{"cpu at 70%", "cpu at 50%"}},
		{"the same target in the older form", onCPU(`{type: cpu, metadata: {type: Utilization, value: "50"}}`), "",
			nil},
		{"an external scaler brings two metrics", func(s service) {
			scaledObject{triggers: `{type: external-push}`}.owns(s)
			s.Metrics(kedaQueue, fixture.QueueTarget)
			s.Syncs("5", "5")
		}, "", nil},
		{"a fix speaks in the trigger's fields", func(s service) {
			onCPU(`{type: cpu, metricType: Utilization, metadata: {value: "50"}}`)(s)
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 50m}}}]`)
		}, "ThresholdUnreachable/warning cpu", []string{`"path":"/spec/triggers/0/metadata/value","value":"40"`}},
	})
}

func TestAFailureIsAsOldAsItsUnbrokenRunOfEvents(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	scaledObject{conditions: triggerFails}.owns(s)
	for _, minutesAgo := range []int{40, 8, 4, 0} {
		s.Now = fixture.Epoch.Add(-time.Duration(minutesAgo) * time.Minute)
		s.Warns("ScaledObject", "worker", "KEDAScalerFailed", fmt.Sprint("refused from port ", minutesAgo))
	}
	found := examine(s).Candidates
	if want := fixture.Epoch.Add(-8 * time.Minute); len(found) != 1 || !found[0].Timing.Since.Equal(want) {
		t.Errorf("found %+v, want one since %s", found, want)
	}
}
