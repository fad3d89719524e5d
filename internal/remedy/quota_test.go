package remedy

import (
	"testing"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
)

const smallPod = `containers: [{name: app, resources: {requests: {cpu: 100m, memory: 100Mi}}}]`

// refuses has quota team refuse the pods of a ReplicaSet.
func refuses(s service, requested, metadata string) {
	s.Add(`{apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2},
		metadata: {name: web-new, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web}], ` + metadata + `},
		status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate,
			message: "pods x is forbidden: exceeded quota: team, requested: ` + requested + `, used: and so on"}]}}`)
}

func TestRoomInAQuota(t *testing.T) {
	full := func(strategy, metadata string) func(service) {
		return func(s service) {
			fixture.Decode(&s.Deployment.Spec.Strategy, strategy)
			refuses(s, "pods=1", "")
			addQuota(s, "name: team, "+metadata, "pods: 3", "pods: 3")
		}
	}
	rollsTo := func(resources, requested string) func(service) {
		return func(s service) {
			s.PodSpec(smallPod)
			fixture.Decode(&s.Deployment.Spec.Template.Spec, `containers: [{name: app, resources: `+resources+`}]`)
			refuses(s, requested, "")
			addQuota(s, "name: team", "requests.cpu: 300m, requests.memory: 1000Mi", "requests.cpu: 300m, requests.memory: 200Mi")
		}
	}
	const retry = "$ kubectl annotate --overwrite replicaset/web-new hpa-doctor/retry="
	raise := func(p *Planner) Fix {
		refused, _ := p.Refusal()
		return p.RaiseQuota("team", refused)
	}
	table(t, raise, []row{
		{"another's pod, the maximum and its surge", full("{}", ""), []string{`"pods":"14"`, "3 more during a rollout", retry + "1"}},
		{"a surge of its own", full("rollingUpdate: {maxSurge: 100%}", ""), []string{`"pods":"21"`}},
		{"no surge", full("type: Recreate", ""), []string{`"pods":"11"`, "!rollout"}},
		{"a quota of Helm 4", full("{}", helmRelease+", managedFields: ["+writtenBy("helm", "Apply", wholeSpec)+"]"),
			[]string{"pods=14", "--force-conflicts", noCommand}},
		{"one of two quotas is in Git", func(s service) {
			full("{}", "")(s)
			addQuota(s, "name: more, labels: {argocd.argoproj.io/instance: shop}", "pods: 5", "pods: 3")
		}, []string{"more to pods=14", "team to pods=14", "in Git", noCommand}},
		{"a rollout to larger pods, of which the refusal names only CPU",
			rollsTo("{requests: {cpu: 500m, memory: 200Mi}}", "requests.cpu=500m"),
			[]string{`{"requests.cpu":"6600m","requests.memory":"2600Mi"}`}},
		{"a rollout that trades memory for CPU", rollsTo("{requests: {cpu: 500m, memory: 50Mi}}", "requests.cpu=500m"),
			[]string{`{"requests.cpu":"6600m","requests.memory":"1300Mi"}`}},
		{"a second retry", func(s service) {
			refuses(s, "pods=1", `annotations: {hpa-doctor/retry: "1"}`)
			addQuota(s, "name: team", "pods: 2", "pods: 2")
		}, []string{retry + "2"}},
	})
}

func TestRaisingTheMaximumUnderAQuota(t *testing.T) {
	spike := func(metadata string) func(service) {
		return func(s service) {
			s.HPA.Spec.MaxReplicas = 8
			s.GrowsTo(8)
			s.Writes(8, "", replicas.TooManyReplicas, "87")
			addQuota(s, "name: team, "+metadata, "requests.cpu: 1", "requests.cpu: 800m")
		}
	}
	relieve := func(p *Planner) Fix { return p.RelieveMax(&p.Metrics[0], []*explain.Metric{&p.Metrics[0]}) }
	table(t, relieve, []row{
		{"the quota goes first", spike(""), []string{"maxReplicas to 14", "Once the load has passed", "!deployments",
			`"1800m"}}}' -n shop` + "\n$ kubectl patch hpa/web"}},
		{"the quota is in Git", spike("labels: {argocd.argoproj.io/instance: shop}"),
			[]string{"a maxReplicas of 10 fits now", "in Git", noCommand}},
	})
}
