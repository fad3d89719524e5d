package remedy

import (
	"testing"

	"hpa-doctor/internal/fixture"
)

func TestAddingARequest(t *testing.T) {
	bare := func(more func(service)) func(service) {
		return func(s service) {
			s.PodSpec(`containers: [{name: app}]`)
			more(s)
		}
	}
	const patch = "$ kubectl patch deployments.apps/web"
	table(t, func(p *Planner) Fix { return p.AddRequest(&p.Metrics[0], "app", p.Pods) }, []row{
		{"it rolls", bare(func(service) {}), []string{"restarts its pods", patch}},
		{"under Knative", bare(func(s service) {
			fixture.Decode(&s.Deployment.ObjectMeta, ownedBy("serving.knative.dev/v1", "Revision"))
		}), []string{"Knative Service", noCommand}},
		{"a quota holds the new pods", bare(func(s service) { addQuota(s, "name: team", "requests.cpu: 300m", "") }),
			[]string{patch}},
		{"it does not", bare(func(s service) { addQuota(s, "name: team", "requests.cpu: 100m", "") }),
			[]string{"first raise ResourceQuota team to requests.cpu=300m", noCommand}},
		{"pods find no node", bare(func(s service) { s.AddPod(fixture.Unschedulable) }),
			[]string{"short of pods now", noCommand}},
		{"another metric needs more than the maximum", bare(func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("", "50")
		}), []string{"short of pods now", noCommand}},
	})
}

func TestFinishedPodsWithoutARequest(t *testing.T) {
	leftBy := func(job string) func(service) {
		return func(s service) {
			fixture.Decode(&s.AddPod(fixture.Succeeded).OwnerReferences, `[{apiVersion: batch/v1, kind: Job, name: `+job+`}]`)
		}
	}
	table(t, func(p *Planner) Fix { return p.ExcludePods(&p.Metrics[0], "app", "it", p.Pods[2:]) }, []row{
		{"of a Job", leftBy("migrate"), []string{"$ kubectl delete pod/"}},
		{"of a CronJob, which makes another", leftBy("report-29538720"), []string{noCommand}},
	})
}
