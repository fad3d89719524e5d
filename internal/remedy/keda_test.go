package remedy

import (
	"testing"

	"hpa-doctor/internal/snapshot"
)

func counting(spec string) func(service) { return func(s service) { underScaler(s, "", spec) } }

func TestAFailingScalersCountsAreNamed(t *testing.T) {
	table(t, (*Planner).RepairScaler, []row{
		{"sound counts", counting("minReplicaCount: 2, idleReplicaCount: 0"), []string{"credentials"}},
		{"a minimum above the maximum", counting("minReplicaCount: 6, maxReplicaCount: 2"),
			[]string{"minReplicaCount of ScaledObject worker is 6", "!credentials", noCommand}},
		{"a minimum above the default maximum", counting("minReplicaCount: 120"), []string{"maxReplicaCount of 100"}},
		{"a maximum of 0", counting("maxReplicaCount: 0"), []string{"paused-replicas", "!credentials", noCommand}},
		{"an idle count at the minimum", counting("idleReplicaCount: 0"), []string{"Remove idleReplicaCount"}},
		{"an idle count that KEDA admits is not why it fails", counting("minReplicaCount: 2, idleReplicaCount: 1"),
			[]string{"credentials"}},
	})
}

func TestAFightWithKEDA(t *testing.T) {
	const idle = "minReplicaCount: 2, idleReplicaCount: 1"
	table(t, func(p *Planner) Fix { return p.StopRivals([]string{"keda-operator"}) }, []row{
		{"an idle count", counting(idle), []string{"Remove idleReplicaCount", "!Stop"}},
		{"inverted bounds", counting("minReplicaCount: 6, maxReplicaCount: 2"), []string{"minReplicaCount of", "!Stop"}},
		{"another ScaledObject", func(service) {}, []string{"get scaledobjects", "!Stop"}},
	})
	table(t, func(p *Planner) Fix { return p.StopRivals([]string{"argocd-controller"}) }, []row{
		{"KEDA is not the rival", counting(idle), []string{"Stop argocd-controller", "!idleReplicaCount"}},
	})
}

func TestResumingGoesByWhoPaused(t *testing.T) {
	const (
		pause     = `"f:metadata": {"f:annotations": {"f:autoscaling.keda.sh/paused-replicas": {}}}`
		withSpec  = pause + ", " + wholeSpec
		underArgo = "labels: {argocd.argoproj.io/instance: shop},"
		unpause   = "$ kubectl annotate scaledobject/worker autoscaling.keda.sh/paused-replicas-"
	)
	paused := func(metadata, entry string) func(service) {
		return func(s service) {
			underScaler(s, metadata+`annotations: {autoscaling.keda.sh/paused-replicas: "0"}, managedFields: [`+entry+`]`, "")
		}
	}
	table(t, func(p *Planner) Fix { return p.Resume(snapshot.PausedReplicas) }, []row{
		{"by hand under Argo CD", paused(underArgo, writtenBy("kubectl-annotate", "Update", pause)), []string{unpause, "!Git"}},
		{"in Git", paused(underArgo, writtenBy("argocd-controller", "Update", withSpec)), []string{"in Git", noCommand}},
		{"unknown under Argo CD", paused(underArgo, ""), []string{"in Git", noCommand}},
		{"in a chart of Helm 4", paused("labels: {app.kubernetes.io/managed-by: Helm},", writtenBy("helm", "Apply", withSpec)),
			[]string{"chart", noCommand}},
		{"in a plain manifest", paused("", writtenBy("kubectl-client-side-apply", "Update", withSpec)),
			[]string{"its manifest", unpause}},
		{"by Flagger", paused(underArgo, writtenBy("flagger", "Update", pause)), []string{"Flagger parks", "!Git", noCommand}},
		{"by a schedule", paused("", writtenBy("kube-downscaler", "Update", pause)),
			[]string{"go through kube-downscaler", noCommand}},
	})
}
