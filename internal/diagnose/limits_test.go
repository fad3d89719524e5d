package diagnose

import (
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
)

func TestMaxedOutAdvice(t *testing.T) {
	const (
		maxed     = "MaxedOut/warning web"
		short     = "MaxedOut/critical web"
		noCommand = "!kubectl patch"
		memory    = `{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}`
		tenEach   = `{type: External, external: {metric: {name: queue}, target: {averageValue: "10"}}}`
	)
	at := func(most int32, metric, value string) func(service) {
		return func(s service) {
			s.Metrics(metric)
			s.HPA.Spec.MaxReplicas = most
			syncsWith(s, most, value, replicas.TooManyReplicas)
		}
	}
	cpuAt := func(target string) string { return `{type: Resource, resource: {name: cpu, target: {` + target + `}}}` }
	table(t, []row{
		{"a total of 50 over 10", at(3, tenEach, "16667m"), maxed, []string{"needs 5 replicas", "!16667m"}},
		{"under KEDA", func(s service) {
			ownedByKEDA(s, `metadata: {name: worker}, spec: {maxReplicaCount: 3, scaleTargetRef: {name: web},
				triggers: [{type: rabbitmq}]}`)
			at(3, tenEach, "16667m")(s)
		}, maxed, []string{"maxReplicaCount to 5", "!maxReplicas"}},
		{"many pods that each do little", at(6, fixture.CPUTarget, "78"), maxed,
			[]string{`"maxReplicas":10`, "Once the load has passed", "78m of CPU each", "160m", "!too small"}},
		{"as many that work hard", func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 500m}}}]`)
			at(6, fixture.CPUTarget, "78")(s)
		}, maxed, []string{`"maxReplicas":10`}},
		{"a few pods with a token request", func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 5m}}}]`)
			at(3, fixture.CPUTarget, "300")(s)
		}, maxed, []string{"request is too small", "15m each", "30m", noCommand}},
		{"a utilization that idle pods pass", at(4, cpuAt(`averageUtilization: 5`), "20"), maxed,
			[]string{"threshold of 5% leaves each pod 5m", noCommand}},
		{"an average that idle pods pass", at(4, cpuAt(`averageValue: 5m`), "20m"), maxed,
			[]string{"threshold of 5m", noCommand}},
		{"a low utilization of a large request", func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 2}}}]`)
			at(4, cpuAt(`averageUtilization: 10`), "20")(s)
		}, short, []string{`"maxReplicas":8`}},
		{"a Value target", at(4, latencyTarget, "18"), maxed, []string{"threshold", "AverageValue", noCommand}},
		{"a threshold that no maximum would meet", at(4, tenEach, "90k"), maxed, []string{"threshold", noCommand}},
		{"memory that was not seen to fall", func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {memory: 128Mi}}}]`)
			at(4, memory, "160")(s)
		}, maxed + "; MemoryHoldsReplicas/info memory", []string{"only if memory", noCommand}},
		{"a quota that would not hold the new maximum", func(s service) {
			s.Add(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {pods: "6"}},
				status: {used: {pods: "4"}}}`)
			at(4, fixture.CPUTarget, "100")(s)
		}, short, []string{"budget holds only 6 pods", `"pods":"10"`, `"maxReplicas":8`}},
		{"a sound metric beside a doubtful one", func(s service) {
			at(4, fixture.CPUTarget, "100")(s)
			s.Metrics(fixture.CPUTarget, latencyTarget)
			s.Syncs("100", "18")
			s.Condition(limited, true, replicas.TooManyReplicas, "")
		}, short, []string{"maxReplicas to 8", noCommand}},
		{"a surge pod within the tolerance", func(s service) {
			at(4, tenEach, "10500m")(s)
			s.AddPod(fixture.Ready)
		}, "", nil},
	})
}

func TestPaceOfScalingUp(t *testing.T) {
	paced := func(rules, value string) func(service) {
		return func(s service) {
			s.HPA.Spec.MaxReplicas = 50
			s.Behaves(`scaleUp: {` + rules + `}`)
			syncsWith(s, 2, value, replicas.ScaleUpLimit)
		}
	}
	fromZero := func(rules string) func(service) {
		return func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(0))
			s.Metrics(fixture.QueueTarget)
			s.Behaves(`scaleUp: {` + rules + `}`)
			s.Syncs("5")
		}
	}
	const percentOnly = `policies: [{type: Percent, value: 100, periodSeconds: 15}]`
	table(t, []row{
		{"hours to reach the load", paced(onePodAtATime, "1000"), "ScaleUpThrottled/warning web",
			[]string{"1 pod every 10 minutes", "from 2 to 40 takes about 6 hours", "!kubectl patch"}},
		{"the same pace for a small step", paced(onePodAtATime, "100"), "", nil},
		{"the maximum is near", func(s service) {
			paced(onePodAtATime, "1000")(s)
			s.HPA.Spec.MaxReplicas = 4
		}, "", nil},
		{"a brisk policy", paced(`policies: [{type: Pods, value: 1, periodSeconds: 10}]`, "1000"), "", nil},
		{"the default policies", paced(``, "1000"), "", nil},
		{"percentages cannot leave zero", fromZero(percentOnly), "ScaleUpDisabled/warning web", []string{"type Pods"}},
		{"nor can the lesser of the defaults", fromZero(`selectPolicy: Min`), "ScaleUpDisabled/warning web", nil},
		{"the defaults can", fromZero(``), "", nil},
		{"percentages above zero", func(s service) { s.Behaves(`scaleUp: {` + percentOnly + `}`) }, "", nil},
	})
}

func TestPodsThatCancelAScaleUp(t *testing.T) {
	const unsampled = "PodMetricsMissing/warning monitoring/adapter"
	// Of four pods, the first two have samples.
	halfSampled := func(s service, millicores int64, value string) {
		s.Uses(millicores)
		syncsWith(s, 4, value)
	}
	// Of three pods, two have turned unready.
	busy := func(s service, metric, value string) {
		s.Metrics(metric)
		s.HPA.Spec.MinReplicas = new(int32(3))
		syncsWith(s, 3, value, replicas.TooFewReplicas)
		s.SetState(s.Pods[1], fixture.Unready)
		s.SetState(s.Pods[2], fixture.Unready)
	}
	table(t, []row{
		{"on one node", func(s service) {
			halfSampled(s, 90, "90")
			s.Pods[2].Spec.NodeName, s.Pods[3].Spec.NodeName = "node-3", "node-3"
		}, unsampled, []string{"should add pods", "2 ready pods", "node-3", "timeout"}},
		{"the others are on target", func(s service) { halfSampled(s, 52, "52") }, "", nil},
		{"they cancel only a step down", func(s service) { halfSampled(s, 10, "10") }, "", nil},
		{"it could not grow anyway", func(s service) { halfSampled(s, 90, "90"); s.HPA.Spec.MaxReplicas = 4 }, "", nil},
		{"it grows all the same", func(s service) {
			s.Behaves(`scaleUp: {stabilizationWindowSeconds: 3600}`)
			halfSampled(s, 150, "150")
			s.Condition(able, true, replicas.ScaleUpStabilized, "")
		}, "", nil},
		{"they are too new to have one", func(s service) {
			s.Uses(90)
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
			s.Now = s.Now.Add(90 * time.Second)
			syncsWith(s, 4, "90")
		}, "", nil},
		{"every pod on a node with no samples", func(s service) {
			s.Pods[0].Spec.NodeName, s.Pods[1].Spec.NodeName = "node-3", "node-3"
			s.Uses()
			s.Fails(cpuFailure, noSamples)
		}, "PodMetricsMissing/critical monitoring/adapter", []string{"all run on node node-3"}},
		{"busy pods under a Value target", func(s service) { busy(s, latencyTarget, "700m") },
			"PodsNotReady/warning web", []string{"should add pods", "1 of 3", "AverageValue"}},
		{"with the value below its target", func(s service) { busy(s, latencyTarget, "300m") }, "", nil},
		{"under an AverageValue target", func(s service) { busy(s, fixture.QueueTarget, "1") }, "", nil},
	})
}
