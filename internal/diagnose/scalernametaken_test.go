package diagnose

import (
	"fmt"
	"testing"
)

// nameTaken has the service's ScaledObject ask for the name of an HPA that scales the given Deployment.
func nameTaken(conditions, target, owner string) func(service) {
	return func(s service) {
		ownedByKEDA(s, fmt.Sprintf(`metadata: {name: worker, creationTimestamp: "2026-03-01T11:00:00Z"},
			spec: {scaleTargetRef: {name: web}, triggers: [%s], advanced: {horizontalPodAutoscalerConfig: {name: main}}},
			status: {conditions: [%s]}`, queueTrigger, conditions))
		s.HPA.Name, s.NoHPA = "keda-hpa-worker", true
		owners := ""
		if owner != "" {
			owners = "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, controller: true, name: " + owner + "}"
		}
		s.Add(fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
			metadata: {name: main, ownerReferences: [%s]},
			spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}}`, owners, target))
	}
}

func TestAScaledObjectWhoseHPANameIsTaken(t *testing.T) {
	table(t, []row{
		{"by another ScaledObject", nameTaken(scalerReady, "api", "other"), "ScalerFailing/critical worker", []string{
			"worker and other both ask for an HPA named main", "Deployment web and Deployment api", "!operator runs",
		}},
		{"by another ScaledObject of the same target", nameTaken(scalerReady, "web", "other"),
			"ScalerFailing/warning worker", []string{"Put all the triggers in one", "!name of its own"}},
		{"by the plain HPA of another workload", nameTaken(scalerReady, "api", ""), "ScalerFailing/critical worker",
			[]string{"Deployment web has no HPA", "horizontalPodAutoscalerConfig.name", "!Its HPA"}},
		{"by the HPA that it is to take over", nameTaken(checkFails, "web", ""), "ScalerFailing/warning worker",
			[]string{"That HPA still scales Deployment web", "no queue name given", "!has to go", "!kubectl delete"}},
	})
}
