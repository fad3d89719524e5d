package diagnose

import "testing"

func TestAnIdleCountAboveZero(t *testing.T) {
	idle := func(count, active string) func(service) {
		return func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(2))
			ownedByKEDA(s, `metadata: {name: worker}, spec: {scaleTargetRef: {name: web}, triggers: [{type: rabbitmq}],
				minReplicaCount: 2, maxReplicaCount: 10, idleReplicaCount: `+count+`},
				status: {conditions: [{type: Ready, status: "True"}, {type: Active, status: "`+active+`"}]}`)
		}
	}
	table(t, []row{
		{"while no trigger is active", idle("1", "False"), "ReplicasOverwritten/critical worker",
			[]string{"Remove idleReplicaCount", noCommand}},
		{"while one is", idle("1", "True"), "", nil},
		{"an idle count of zero", idle("0", "False"), "", nil},
	})
}

func TestCountsThatKEDARefuses(t *testing.T) {
	refused := func(counts string) func(service) {
		return func(s service) {
			ownedByKEDA(s, `metadata: {name: worker}, spec: {scaleTargetRef: {name: web}, triggers: [{type: rabbitmq}], `+
				counts+`}, status: {conditions: [{type: Ready, status: "False", reason: ScaledObjectCheckFailed}]}`)
		}
	}
	table(t, []row{
		{"the old HPA goes on", refused("maxReplicaCount: 0"), "ScalerFailing/warning worker", []string{"paused-replicas"}},
		{"KEDA sets more than the old HPA allows", refused("minReplicaCount: 12, maxReplicaCount: 10"),
			"ScalerFailing/critical worker", []string{"minReplicaCount of", "!credentials"}},
	})
}
