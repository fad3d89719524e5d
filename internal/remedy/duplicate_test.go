package remedy

import (
	"cmp"
	"fmt"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

func keepOne(p *Planner) Fix { return p.KeepOne(append([]*snapshot.HPA{p.HPA}, p.Duplicates...)) }

// addTwin adds a younger HPA on the same target. It has web's bounds and metric, unless others are given.
func addTwin(s service, metadata, metrics, spec string) {
	s.Add(fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
		metadata: {%s, creationTimestamp: "2026-03-01T11:30:00Z"},
		spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, metrics: [%s], %s}}`,
		metadata, cmp.Or(metrics, fixture.CPUTarget), cmp.Or(spec, "maxReplicas: 10")))
}

func TestADuplicateIsDeletedOnlyIfNothingIsLost(t *testing.T) {
	const (
		other        = "name: other"
		delivered    = "name: other, labels: {argocd.argoproj.io/instance: shop}"
		deletesOther = "$ kubectl delete hpa/other"
		onlyGrows    = "{scaleDown: {selectPolicy: Disabled}}"
		onlyShrinks  = "{scaleUp: {selectPolicy: Disabled}}"
		patient      = "{scaleDown: {stabilizationWindowSeconds: 900}}"
		ofIngress    = `{type: Object, object: {describedObject: {kind: Ingress, name: %s}, metric: {name: hits},
			target: {type: Value, value: "5"}}}`
	)
	twin := func(metadata, metrics, spec string) func(service) {
		return func(s service) { addTwin(s, metadata, metrics, spec) }
	}
	behaving := func(older, younger string) func(service) {
		return func(s service) {
			fixture.Decode(&s.HPA.Spec.Behavior, older)
			addTwin(s, other, "", "maxReplicas: 10, behavior: "+younger)
		}
	}
	table(t, keepOne, []row{
		{"twins", twin(other, "", ""), []string{deletesOther}},
		{"the delivered one stays", twin(delivered, "", "maxReplicas: 50"),
			[]string{"$ kubectl delete hpa/web", "1 to 50", "!" + deletesOther}},
		{"a higher ceiling", twin(other, "", "maxReplicas: 50"), []string{"bounds differ", noCommand}},
		{"a higher floor", twin(other, "", "minReplicas: 2, maxReplicas: 10"), []string{"bounds differ", noCommand}},
		{"the survivor would cut the count", func(s service) {
			s.HPA.Spec.MaxReplicas = 1
			addTwin(s, other, "", "maxReplicas: 1")
		}, []string{"cut the 2 replicas", noCommand}},
		{"another metric", twin(other, fixture.QueueTarget, ""), []string{"External metric queue at 5", noCommand}},
		{"another threshold", twin(other, `{type: Resource, resource: {name: cpu, target: {averageUtilization: 30}}}`, ""),
			[]string{"cpu at 30%", noCommand}},
		{"the younger has both metrics", twin(other, fixture.QueueTarget+","+fixture.CPUTarget, ""),
			[]string{"$ kubectl delete hpa/web"}},
		{"one metric of two objects", func(s service) {
			s.Metrics(fmt.Sprintf(ofIngress, "east"))
			addTwin(s, other, fmt.Sprintf(ofIngress, "west"), "")
		}, []string{noCommand}},
		{"the survivor could not grow", behaving(onlyShrinks, onlyGrows), []string{"scaleUp.selectPolicy", noCommand}},
		{"the survivor could not shrink", behaving(onlyGrows, "null"), []string{"scaleDown.selectPolicy", noCommand}},
		{"the other has rules of its own", behaving("null", patient), []string{"under behavior", noCommand}},
		{"only the survivor has", behaving(patient, "null"), []string{deletesOther}},
		{"both have the same", behaving(patient, patient), []string{deletesOther}},
		{"KEDA lacks the other's metric", func(s service) {
			underScaler(s, "", "")
			s.Metrics(fixture.QueueTarget)
			addTwin(s, other, "", "")
		}, []string{"into ScaledObject worker", "a trigger for cpu at 50%", noCommand}},
	})
}

func TestACopyIsRetargeted(t *testing.T) {
	beside := func(original, copied string) func(service) {
		return func(s service) {
			s.HPA.Name = original
			s.Add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart}}`)
			addTwin(s, "name: "+copied, "", "")
		}
	}
	retargeted := []string{"kind Deployment, name cart", "!elete", noCommand}
	table(t, keepOne, []row{
		{"it has a workload's name", beside("web", "cart"), retargeted},
		{"with a usual suffix", beside("web", "cart-hpa"), retargeted},
		{"named as the original is", beside("shop-web-cpu", "shop-cart-cpu"), retargeted},
		{"its name only holds a workload's", beside("web", "web-cart"), []string{"$ kubectl delete hpa/web-cart"}},
		{"that workload has an autoscaler", func(s service) {
			beside("web", "cart")(s)
			s.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: basket},
				spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cart}}}`)
		}, []string{"$ kubectl delete hpa/cart"}},
	})
}
