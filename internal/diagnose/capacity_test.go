package diagnose

import (
	"fmt"
	"math"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

func addQuota(s service, name, spec, used string) {
	s.Add(fmt.Sprintf(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: %s}, spec: {%s}, status: {used: {%s}}}`,
		name, spec, used))
}

const (
	cpuAndMemory = `containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}}}]`
	withGPU      = `containers: [{name: app, resources: {requests: {cpu: 100m, ephemeral-storage: 1Gi, nvidia.com/gpu: 1}}}]`
)

func TestAFullQuota(t *testing.T) {
	const want = "QuotaExceeded/critical team"
	refused := func(s service) {
		s.PodSpec(cpuAndMemory)
		grows(s, 4)
		fixture.Decode(&s.Deployment.Status, `conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: "pods x
			is forbidden: exceeded quota: team, requested: requests.cpu=100m, used: requests.cpu=200m, limited: requests.cpu=200m"}]`)
	}
	const used = `requests.cpu: 200m, requests.memory: 256Mi`
	table(t, []row{
		{"memory would run out next", func(s service) {
			refused(s)
			addQuota(s, "team", `hard: {requests.cpu: 200m, requests.memory: 384Mi, secrets: 5}`, used)
		}, want, []string{`{"hard":{"requests.cpu":"1300m","requests.memory":"1664Mi"}}`}},
		{"another quota would run out next", func(s service) {
			refused(s)
			addQuota(s, "team", `hard: {requests.cpu: 200m}`, used)
			addQuota(s, "count", `hard: {pods: 5}`, `pods: 3`)
		}, want, []string{"patch resourcequota/team", "patch resourcequota/count", `"pods":"14"`}},
		{"GPUs would run out next", func(s service) {
			refused(s)
			s.PodSpec(withGPU)
			addQuota(s, "team", `hard: {requests.cpu: 200m, requests.nvidia.com/gpu: 3}`, used+`, requests.nvidia.com/gpu: 2`)
		}, want, []string{`{"hard":{"requests.cpu":"1300m","requests.nvidia.com/gpu":"13"}}`}},
		{"the HPA has no real maximum", func(s service) {
			refused(s)
			s.HPA.Spec.MaxReplicas = math.MaxInt32
			addQuota(s, "team", `hard: {requests.cpu: 200m}`, used)
		}, want, []string{`"requests.cpu":"1"`, "!2147483"}},
		{"the quota spans namespaces", refused, want, []string{"ClusterResourceQuota", "!has room", noCommand}},
	})
}

func TestAQuotaBelowTheMaximum(t *testing.T) {
	const want = "QuotaBelowMax/info team"
	under := func(spec, used string) func(service) {
		return func(s service) { s.PodSpec(cpuAndMemory); addQuota(s, "team", spec, used) }
	}
	ofClass := func(class, operator string) func(service) {
		return func(s service) {
			s.PodSpec(`{` + cpuAndMemory + `, priorityClassName: "` + class + `"}`)
			scope := `{scopeName: PriorityClass, operator: ` + operator + `}`
			addQuota(s, "team", `hard: {pods: 3}, scopeSelector: {matchExpressions: [`+scope+`]}`, `pods: 2`)
		}
	}
	table(t, []row{
		{"GPUs", func(s service) {
			under(`hard: {requests.nvidia.com/gpu: 4}`, `requests.nvidia.com/gpu: 2`)(s)
			s.PodSpec(withGPU)
		}, want, []string{"holds 4 pods"}},
		{"ephemeral storage", func(s service) {
			under(`hard: {ephemeral-storage: 3Gi}`, `ephemeral-storage: 2Gi`)(s)
			s.PodSpec(withGPU)
		}, want, []string{"holds 3 pods"}},
		{"GPUs that these pods do not use", under(`hard: {requests.nvidia.com/gpu: 0}`, ``), "", nil},
		{"its priority class", ofClass("high", "In, values: [high]"), want, []string{"holds 3 pods"}},
		{"another priority class", ofClass("low", "In, values: [high]"), "", nil},
		{"all but its priority class", ofClass("high", "NotIn, values: [high]"), "", nil},
		{"any priority class, and it has none", ofClass("", "Exists"), "", nil},
		{"no priority class", ofClass("", "DoesNotExist"), want, nil},
		{"best-effort pods", under(`hard: {pods: 3}, scopes: [BestEffort]`, `pods: 0`), "", nil},
		{"all but best-effort pods", under(`hard: {pods: 3}, scopes: [NotBestEffort]`, `pods: 2`), want, nil},
		{"CPU", under(`hard: {requests.cpu: 550m}`, `requests.cpu: 200m`), want, []string{"holds 5 pods"}},
		{"others use some of it", under(`hard: {cpu: 1}`, `cpu: 700m`), want, []string{"holds 5 pods"}},
		{"the tighter of two limits", under(`hard: {cpu: 1, memory: 512Mi}`, `cpu: 200m, memory: 256Mi`), want,
			[]string{"memory=512Mi, holds 4 pods"}},
		{"it fits exactly", under(`hard: {requests.cpu: 1}`, `requests.cpu: 200m`), "", nil},
		{"it counts other pods", under(`hard: {pods: 3}, scopes: [Terminating]`, `pods: 0`), "", nil},
		{"it counts other things", under(`hard: {secrets: 1}`, `secrets: 1`), "", nil},
		{"an init container asks for more", func(s service) {
			under(`hard: {cpu: 2}`, `cpu: 1`)(s)
			s.PodSpec(`{` + cpuAndMemory + `, initContainers: [{name: migrate, resources: {requests: {cpu: 500m}}}]}`)
		}, want, []string{"holds 4 pods"}},
	})
}

func TestAClaimThatCannotBeShared(t *testing.T) {
	const want = "VolumeNotShareable/warning uploads"
	mounts := func(modes string, more func(s service)) func(service) {
		return func(s service) {
			s.PodSpec(`{` + cpuAndMemory + `, volumes: [{name: data, persistentVolumeClaim: {claimName: uploads}}]}`)
			s.Add(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads}, spec: {accessModes: ` +
				`[` + modes + `]}}`)
			if more != nil {
				more(s)
			}
		}
	}
	table(t, []row{
		{"one pod", mounts("ReadWriteOncePod", nil), want, []string{"second pod"}},
		{"one node", mounts("ReadWriteOnce", nil), want, []string{"another node"}},
		{"many nodes", mounts("ReadWriteOnce, ReadWriteMany", nil), "", nil},
		{"the storage does not enforce it", mounts("ReadWriteOnce", func(s service) {
			s.Pods[0].Spec.NodeName, s.Pods[1].Spec.NodeName = "a", "b"
		}), "", nil},
		{"the pods are kept on one node", mounts("ReadWriteOnce", func(s service) {
			s.Deployment.Spec.Template.Spec.NodeSelector = map[string]string{"kubernetes.io/hostname": "a"}
		}), "", nil},
		{"each pod has its own", mounts("ReadWriteOncePod", func(s service) {
			becomesStatefulSet(s, `volumeClaimTemplates: [{metadata: {name: data}}]`)
		}), "", nil},
		{"claims may not be read", mounts("ReadWriteOncePod", func(s service) { s.Unread = snapshot.Claims }), "", nil},
	})
}
