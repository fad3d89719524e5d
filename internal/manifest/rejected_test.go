package manifest_test

import (
	"slices"
	"testing"
)

func TestWhatTheAPIServerWouldReject(t *testing.T) {
	const target = "{type: Utilization, averageUtilization: 50}"
	others := named("other", join(deployment, hpa))
	for _, c := range [][2]string{
		{edit(hpa, target, "{type: AverageValue, averageValue: 50ms}"), `13 averageValue: "50ms" is not a quantity`},
		{edit(hpa, target, `{type: AverageValue, averageValue: "1e-999999999"}`), "13 not a quantity"},
		{edit(hpa, "minReplicas: 2", "minReplicas: 11"), "7 11 is above maxReplicas"},
		{edit(hpa, "minReplicas: 2", "minReplicas: 0"), "7 needs an Object or External metric"},
		{edit(hpa, "  maxReplicas: 10\n", ""), "5 spec.maxReplicas: is required"},
		{edit(hpa, "  maxReplicas", "\tmaxReplicas"), "8 a tab"},
		{edit(hpa, "maxReplicas", "maxReplica"), "8 did you mean maxReplicas?"},
		{edit(hpa, "maxReplicas", "maxreplicas"), "8 did you mean maxReplicas?"},
		{hpa + "  behaviour: {}", "14 did you mean behavior?"},
		{hpa + "  cooldown: 5", "14 the fields here are scaleTargetRef, minReplicas"},
		{hpa + "  maxReplicas: 20", "14 set twice"},
		{hpa + "  targetCPUUtilizationPercentage: 50", "14 in autoscaling/v2 the fields here are"},
		{edit(hpa, "autoscaling/v2", "autoscaling/v1"), "9 in autoscaling/v1 the fields here are"},
		{edit(hpa, "10", `"10"`), "8 with no quotes"},
		{edit(hpa, "10", "2.5"), "8 expected a whole number"},
		{edit(hpa, "10", "99999999999"), "8 32 bits"},
		{edit(hpa, "50}", "50%}"), "13 no quotes or unit"},
		{edit(hpa, "10", "{{ .Values.max }}"), "8 unrendered"},
		{edit(hpa, "10", "${MAX}"), "8 unsubstituted variable"},
		{edit(hpa, "  name: web", `  name: "{{ .Release.Name }}"`), "4 unrendered"},
		{edit(hpa, "name: web}", `name: "{{ .Release.Name }}"}`), "6 unrendered"},
		{edit(hpa, "  name: web", "  name: Web_1"), `4 "Web_1" is not valid`},
		{edit(hpa, "  name: web", "  labels: {}"), "3 metadata.name: is required"},
		{edit(hpa, "  name: web", "  name: web\n  labels: {canary: no}"), "5 labels.canary: expected a string"},
		{edit(hpa, "- type: Resource", "  type: Resource"), `9 begin each item with "- "`},
		{edit(hpa, "type: Resource", "type: resource"), `10 "resource" is not one of`},
		{edit(hpa, target, "{type: Utilization}"), "13 needs exactly one of"},
		{hpa + "  behavior: {scaleDown: {stabilizationWindowSeconds: 7200}}", "14 from 0 to 3600"},
		{edit(hpa, "autoscaling/v2", "autoscaling/v3"), "1 use autoscaling/v2"},
		{edit(hpa, "autoscaling/v2", "apps/v1"), "1 use autoscaling/v2"},
		{edit(hpa, "Autoscaler", "AutoScaler"), "2 did you mean HorizontalPodAutoscaler?"},
		{edit(hpa, "HorizontalPodAutoscaler", "HPA"), "2 did you mean HorizontalPodAutoscaler?"},
		{edit(hpa, "apiVersion", "apiversion"), `1 apiVersion "" does not`},
		{edit(hpa, "kind: HorizontalPodAutoscaler\n", ""), "1 kind is missing"},
		{deployment + hpa, "15 put a --- line above it"},
		{edit(deployment, "100m", "100ms"), `14 requests.cpu: "100ms" is not a quantity`},
		{edit(deployment, "{cpu: 100m}", "{memory: 1GB}"), `14 requests.memory: "1GB" is not a quantity`},
		{edit(deployment, "{cpu: 100m}", "{CPU: 100m}"), `14 "CPU" is not one of cpu`},
		{edit(deployment, "{cpu: 100m}", "{cpu: 2}, limits: {cpu: 1}"), "14 2 is above the limit"},
		{edit(deployment, "image: app:1", "env: [{name: PORT, value: 8080}]"), "13 env[0].value: expected a string"},
		{edit(deployment, "labels: {app: web}", "labels: {app: shop}"), "6 does not match the template's labels"},
		{edit(deployment, "  selector: {matchLabels: {app: web}}\n", ""), "5 spec.selector: is required"},
		{edit(deployment, "apps/v1", "v1"), "1 use apps/v1"},
		{vpa + "  updatePolicy: {updateMode: Off}", `6 write "Off" in quotes`},
		{edit(hpa, "kind: H", "kind:\u00a0H"), "2 no-break space"},
		{hpa + "```", "14 Markdown fence"},
		{edit(deployment, "Deployment", "Ｄｅｐｌｏｙｍｅｎｔ"), "2 did you mean Deployment?"},
		{" " + hpa, "1 check its indentation"},
		{edit(hpa, "  minReplicas", " minReplicas"), "7 did not find expected key"},
		{edit(hpa, "  name: web", "  name: web: 1"), "4 mapping values are not allowed"},
		{"{{- if .Values.on }}\n" + hpa + "{{- end }}", "1 unrendered"},
		{edit(scaledObject, "Ref: {name: web}", "Ref: {}"), "5 scaleTargetRef.name: is required"},
		{edit(scaledObject, "Count: 1", "Count: 9"), "9 9 is above maxReplicaCount"},
		{edit(scaledObject, "8", "8\n  idleReplicaCount: 1"), "7 below minReplicaCount"},
		{edit(scaledObject, "maxReplicaCount", "maxReplicasCount"), "6 did you mean maxReplicaCount?"},
		{edit(scaledObject, `"60"`, "60"), "8 metadata.value: expected a string"},
		{edit(scaledObject, "type: cpu, ", ""), "8 type: is required"},
		{edit(scaledObject, "Count: 1", "Count: 0"), "9 cannot start a workload that has no pods"},
		{edit(scaledObject, "  minReplicaCount: 1\n", ""), "4 minReplicaCount: has to be set to at least 1"},
		{edit(scaledObject, `"60"`, "60%"), `8 "60%" is not valid`},
		{edit(scaledObject, "Utilization", "AverageValue", `"60"`, "1GB"), `8 "1GB" is not valid`},
		{edit(scaledObject, "metricType: Utilization, ", ""), "8 metricType: is required"},
		{edit(scaledObject, "{value", "{type: Utilization, value"), "8 KEDA 2.18"},
		{edit(scaledObject, "type: cpu", "type: kafka"), "8 Utilization is only for cpu and memory"},
		{edit(scaledObject, "type: cpu", "useCachedMetrics: true, type: cpu"), "8 not allowed for a cpu trigger"},
		{edit(scaledObject, "{type: cpu", "{type: cron, name: a}\n  - {name: a, type: cpu"), "9 another"},
		{scaledObject + "  fallback: {failureThreshold: 3, replicas: 2}", "10 needs a trigger other than cpu"},
		{scaledObject + "  advanced: {scalingModifiers: {formula: a}}", "10 target: is required"},
		{scaledObject + "  advanced: {scalingModifiers: {formula: a, target: '0'}}", "10 above 0"},
		{
			scaledObject + "  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {policies: []}}}}",
			"10 one policy",
		},
		{edit(scaledObject, "ScaledObject", "Scaledobject"), "2 did you mean ScaledObject?"},
		{edit(scaledObject, "v1alpha1", "v1"), "1 use keda.sh/v1alpha1"},
	} {
		t.Run(c[1], func(t *testing.T) {
			in := read(join(c[0], others))
			wantRemarks(t, in.Errors, c[1])
			wantVerdicts(t, in, "other:")
		})
	}
}

func TestATargetWithNoGroupIsBothRejectedAndDiagnosed(t *testing.T) {
	in := read(join(edit(hpa, "apiVersion: apps/v1, ", ""), deployment))
	wantRemarks(t, in.Errors, "6 from Kubernetes 1.34")
	wantVerdicts(t, in, "web: TargetKindUnknown@6")
}

func TestWhatIsWorthANote(t *testing.T) {
	old := edit(deployment, "apps/v1", "extensions/v1beta1", "  selector: {matchLabels: {app: web}}\n", "")
	for _, c := range []struct{ target, note, verdict string }{
		{edit(deployment, "requests", "request"), "14 did you mean requests?", "web: MissingRequests@12"},
		{deployment + "        resources: {}", "15 set twice", "web: MissingRequests@12"},
		{old, "1 no longer serve", "web:"},
		{edit(deployment, "web\n", "web\n  namespace: shop\n"), "22 is in shop", "web: TargetNotInInput@22"},
		{join(bareDeployment, deployment), "16 defined again", "web:"},
		{join(deployment, edit(hpa, "10", "20")), "30 defined again", "web:"},
	} {
		t.Run(c.note, func(t *testing.T) {
			in := read(join(c.target, hpa))
			wantRemarks(t, in.Errors)
			wantRemarks(t, in.Notes, c.note)
			wantVerdicts(t, in, c.verdict)
		})
	}
}

func TestWhatChangesNoAnswerIsNotTold(t *testing.T) {
	for name, text := range map[string]string{
		"a repeated label":        join(edit(hpa, "  name: web", "  name: web\n  labels: {a: b, a: c}"), deployment),
		"a newer server's field":  join(edit(hpa, "  name: web", "  name: web\n  uid: u")+"  newField: 1", deployment),
		"a stray document":        join(hpa, deployment, "spec: {stray: true}"),
		"a field of no interest":  join(hpa, deployment+"        colour: red"),
		"another workload's slip": join(hpa, deployment, edit(named("api", deployment), "requests", "request")),
		"a hash like a number":    join(hpa, deployment+`        args: ["1e999999999"]`),
		"copies":                  join(hpa, hpa, deployment, deployment),
	} {
		t.Run(name, func(t *testing.T) {
			in := read(text)
			wantRemarks(t, append(in.Errors, in.Notes...))
			wantVerdicts(t, in, "web:")
		})
	}
}

func TestErrorsAreBounded(t *testing.T) {
	in := read(join(slices.Repeat([]string{"a: ["}, 500)...))
	if len(in.Errors) != 101 || in.Errors[100].Message != "and 400 more errors" {
		t.Errorf("%d errors, the last %v", len(in.Errors), in.Errors[len(in.Errors)-1])
	}
}
