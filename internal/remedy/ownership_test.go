package remedy

import (
	"testing"

	"hpa-doctor/internal/fixture"
)

const (
	helmRelease = `annotations: {meta.helm.sh/release-name: shop}`
	wholeSpec   = `"f:spec": {"f:replicas": {}, "f:selector": {}}`
)

func TestNoCommandThatAnOwnerUndoesOrTripsOver(t *testing.T) {
	hpa := func(metadata string) func(service) {
		return func(s service) { fixture.Decode(&s.HPA.ObjectMeta, "{"+metadata+"}") }
	}
	by := func(manager, operation, fields string) string {
		return "managedFields: [" + writtenBy(manager, operation, fields) + "]"
	}
	const patch = "$ kubectl patch hpa/web"
	table(t, func(p *Planner) Fix { return p.SetMax(Advise("Raise it."), 20) }, []row{
		{"nobody", hpa(""), []string{patch}},
		{"an operator", hpa(ownedBy("example.com/v1", "Trinket")), []string{"Trinket x owns HPA web", noCommand}},
		{"Knative", hpa(ownedBy("autoscaling.internal.knative.dev/v1alpha1", "PodAutoscaler")),
			[]string{"max-scale", noCommand}},
		{"Flagger", hpa(ownedBy("flagger.app/v1beta1", "Canary")), []string{"primaryScalerReplicas", noCommand}},
		{"Argo CD", hpa(`labels: {argocd.argoproj.io/instance: shop}`), []string{"in Git", noCommand}},
		{"Flux", hpa(`labels: {kustomize.toolkit.fluxcd.io/name: shop}`), []string{"in Git", noCommand}},
		{"Config Sync", hpa(`annotations: {configmanagement.gke.io/managed: enabled}`),
			[]string{"Config Sync", "in Git", noCommand}},
		{"Config Sync has let go", hpa(`annotations: {configmanagement.gke.io/managed: disabled},
			labels: {app.kubernetes.io/managed-by: configmanagement.gke.io}`), []string{patch}},
		{"the add-on manager", hpa(`labels: {addonmanager.kubernetes.io/mode: Reconcile}`), []string{"add-on", noCommand}},
		{"Helm 3", hpa(helmRelease + "," + by("helm", "Update", wholeSpec)), []string{"next upgrade undoes", patch}},
		{"Helm 4", hpa(helmRelease + "," + by("helm", "Apply", wholeSpec)),
			[]string{"release shop", "--force-conflicts", "!If Helm 4", noCommand}},
		{"a dump that does not tell which Helm", hpa(helmRelease), []string{"If Helm 4", noCommand}},
		{"another server-side apply", hpa(by("Terraform", "Apply", wholeSpec)), []string{"by Terraform", noCommand}},
		{"an apply of a label alone", hpa(by("labeller", "Apply", `"f:metadata": {}`)), []string{patch}},
		{"a ScaledObject of Helm 4", func(s service) { underScaler(s, helmRelease+","+by("helm", "Apply", wholeSpec), "") },
			[]string{"manages ScaledObject worker", noCommand}},
	})
}

func TestScalingADeliveredTarget(t *testing.T) {
	applied := func(fields string) func(service) {
		return func(s service) {
			fixture.Decode(&s.Deployment.ObjectMeta,
				"{"+helmRelease+", managedFields: ["+writtenBy("helm", "Apply", fields)+"]}")
		}
	}
	underArgo := func(writer string) func(service) {
		return func(s service) {
			s.Deployment.Labels = map[string]string{"argocd.argoproj.io/instance": "shop"}
			s.SetReplicas(writer, 0)
		}
	}
	table(t, func(p *Planner) Fix { return p.Scale(Advise("Start it."), 1) }, []row{
		{"the chart sets the count", applied(wholeSpec), []string{"chart", noCommand}},
		{"it leaves the count out", applied(`"f:spec": {"f:selector": {}}`), []string{"$ kubectl scale", "!chart"}},
		{"Git sets it", underArgo("argocd-controller"), []string{"in Git", noCommand}},
		{"a person set it, and Argo CD leaves it alone", underArgo("kubectl"), []string{"$ kubectl scale", "!Git"}},
	})
}
