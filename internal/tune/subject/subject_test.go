package subject_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/subject"
	"hpa-doctor/internal/tune/tunetest"
)

// deployment takes more lines for the pod's spec.
func deployment(cpu, more string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: web, resources: {requests: {cpu: %s}}}]
      %s
---`, cpu, more)
}

// hpa takes more fields for its metadata.
func hpa(metadata string) string {
	return `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, ` + metadata + `}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 8
  maxReplicas: 20
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 40}}}
    - type: External
      external:
        metric: {name: rps, selector: {matchLabels: {app: web}}}
        target: {type: AverageValue, averageValue: "9"}
---`
}

func scaledObject(metadata, triggers string) string {
	return `
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, ` + metadata + `}
spec: {scaleTargetRef: {name: web}, minReplicaCount: 8, maxReplicaCount: 20, triggers: [` + triggers + `]}
---`
}

func read(t *testing.T, manifests string) *subject.Subject {
	t.Helper()
	subjects, _ := tunetest.Read(t, manifests)
	return subjects[0]
}

func TestFix(t *testing.T) {
	const (
		cpu        = `{type: cpu, metricType: Utilization, metadata: {value: "40"}}`
		prometheus = `{type: prometheus, metadata: {serverAddress: "http://p", query: q, threshold: "100"}}`
		byArgo     = `annotations: {argocd.argoproj.io/tracking-id: "a:autoscaling/HorizontalPodAutoscaler:shop/web"}`
		byOperator = `ownerReferences: [{apiVersion: a.io/v1, kind: App, name: shop, uid: "1", controller: true}]`
		window     = `{"scaleDown":{"stabilizationWindowSeconds":900}}`

		scalerPatch = `kubectl patch scaledobject/web --type=merge -p '{"spec":{"advanced":` +
			`{"horizontalPodAutoscalerConfig":{"behavior":` + window + `}},"minReplicaCount":3}}' -n shop`
		triggerPatch = `kubectl patch scaledobject/web --type=json -p ` +
			`'[{"op":"replace","path":"/spec/triggers/%s","value":"%d"}]' -n shop`
	)
	for name, test := range map[string]struct {
		autoscaler string
		words      string
		commands   []string
	}{
		"an HPA keeps its other metrics whole": {
			hpa(""), "Set the CPU target to 20% (now 40%), minReplicas to 3 (now 8) and behavior.scaleDown",
			[]string{`kubectl patch hpa/web --type=merge -p '{"spec":{"behavior":` + window + `,"metrics":[` +
				`{"type":"Resource","resource":{"name":"cpu",` +
				`"target":{"type":"Utilization","averageUtilization":20}}},` +
				`{"type":"External","external":{"metric":{"name":"rps","selector":{"matchLabels":{"app":"web"}}},` +
				`"target":{"type":"AverageValue","averageValue":"9"}}}],"minReplicas":3}}' -n shop`},
		},
		"Argo CD would undo a patch":     {hpa(byArgo), "in Git", nil},
		"an operator would undo a patch": {hpa(byOperator), "App shop owns HPA web", nil},
		"KEDA on CPU": {
			scaledObject("", cpu), "minReplicaCount to 3",
			[]string{scalerPatch, fmt.Sprintf(triggerPatch, "0/metadata/value", 20)},
		},
		"KEDA on a query": {
			scaledObject("", prometheus), "to 50 (now 100)",
			[]string{scalerPatch, fmt.Sprintf(triggerPatch, "0/metadata/threshold", 50)},
		},
		"an operator's ScaledObject": {scaledObject(byOperator, cpu), "App shop owns ScaledObject web", nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := read(t, deployment("1", "")+test.autoscaler)
			advised := *s.HPA
			advised.Min, advised.Metrics = 3, slices.Clone(advised.Metrics)
			advised.Metrics[0].Target /= 2
			advised.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{
				ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(900))},
			}
			fix := s.Fix(&advised)
			var commands []string
			for _, command := range fix.Commands {
				commands = append(commands, command.Line(nil))
			}
			if words := fix.Advice + " " + fix.Lasting; !strings.Contains(words, test.words) {
				t.Errorf("got %q, want %q in it", words, test.words)
			}
			if !slices.Equal(commands, test.commands) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(commands, "\n"), strings.Join(test.commands, "\n"))
			}
		})
	}
}

func TestFloor(t *testing.T) {
	budget := func(app, rule string) string {
		return "\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, " +
			"spec: {selector: {matchLabels: {app: " + app + "}}, " + rule + "}}"
	}
	const zones = "topologySpreadConstraints: " +
		"[{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}]"
	for name, test := range map[string]struct {
		podSpec, other string
		want           int32
	}{
		"nothing":                {want: 2},
		"a count":                {other: budget("web", "minAvailable: 4"), want: 5},
		"a share":                {other: budget("web", "minAvailable: 80%"), want: 5},
		"a most":                 {other: budget("web", "maxUnavailable: 1"), want: 2},
		"another's budget":       {other: budget("db", "minAvailable: 4"), want: 2},
		"more than it has today": {other: budget("web", "minAvailable: 12"), want: 8},
		"zones":                  {podSpec: zones, want: 3},
	} {
		floor := read(t, deployment("1", test.podSpec)+hpa("")+test.other).Floor()
		if floor.Replicas != test.want || (floor.Reason == "") != (test.want == 2) {
			t.Errorf("%s: got %+v, want %d", name, floor, test.want)
		}
	}
}

func TestTrial(t *testing.T) {
	s := read(t, deployment("1", "")+hpa(""))
	roomier := strings.Replace(hpa(""), "maxReplicas: 20", "maxReplicas: 50", 1)
	_, files := tunetest.Read(t, deployment("250m", "")+roomier)
	target, err := subject.ParseTarget("70")
	if err != nil {
		t.Fatal(err)
	}
	tried, err := (&subject.Trial{Files: files, Target: target, Min: 2}).For(s)
	if err != nil {
		t.Fatal(err)
	}
	request := tried.Resize(s.Size([]record.Resource{record.PodCPU})).Requests[record.PodCPU]
	if got := fmt.Sprint(tried.HPA.Metrics[0].Target, tried.HPA.Min, tried.HPA.Max, request); got != "70 2 50 250" {
		t.Errorf("the target, the bounds and the request are %s", got)
	}
	if s.HPA.Metrics[0].Target != 40 {
		t.Error("the trial changed the running HPA")
	}

	amount, _ := subject.ParseTarget("500m")
	for words, trial := range map[string]subject.Trial{
		"above the maximum": {Min: 30},
		"not in the unit":   {Target: amount},
	} {
		if _, err := trial.For(s); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
