package web

import (
	"regexp"
	"strings"
	"testing"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

func TestOnlyCommandsThatReadAreReadyToPaste(t *testing.T) {
	changing := regexp.MustCompile(
		`kubectl.* (annotate|apply|create|delete|edit|exec|label|patch|replace|scale|set|rollout (undo|restart)) `)
	hpa := hpaWith("real-namespace", "real-name")
	for _, spec := range reason.All() {
		for line := range strings.Lines(runbookFor(hpa, spec.Reason.Runbook())) {
			changes, isCommand := changing.MatchString(line), strings.HasPrefix(line, "kubectl ")
			if changes && strings.Contains(line, "real-") || isCommand && !changes && placeholder.MatchString(line) {
				t.Errorf("%s: %s", spec.Reason, line)
			}
		}
	}
}

func TestNoCommandNamesAnHPAThatIsMissing(t *testing.T) {
	hpa := changed(hpaWith("shop", "keda-hpa-mailer"), withoutHPA)
	hpa.Target.Name = "worker"
	for _, spec := range reason.All() {
		if runbook := runbookFor(hpa, spec.Reason.Runbook()); strings.Contains(runbook, hpa.Name) {
			t.Errorf("%s:\n%s", spec.Reason, runbook)
		}
	}
	got := runbookFor(hpa, "kubectl -n NAMESPACE get hpa HPA_NAME\nkubectl -n NAMESPACE describe hpa HPA_NAME\n")
	if got != "kubectl -n shop describe scaledobject mailer\n" {
		t.Errorf("got %q", got)
	}
}

func TestFillNames(t *testing.T) {
	for target, want := range map[report.Target]string{
		{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}:           "deployment/web",
		{APIVersion: "v1", Kind: "ReplicationController", Name: "2048"}:    "replicationcontroller/2048",
		{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Name: "web"}: "rollout.argoproj.io/web",
		{APIVersion: "apps/v1", Kind: "Deployment", Name: "a;b"}:           "'deployment/a;b'",
		{APIVersion: "apps/v1", Kind: "Deployment", Name: "web\n"}:         "TARGET",
		{APIVersion: "apps/v1", Kind: "--all", Name: "web"}:                "TARGET",
		{APIVersion: "$(x)/v1", Kind: "Deployment", Name: "web"}:           "'deployment.$(x)/web'",
	} {
		hpa := &report.Report{Namespace: "shop", Name: "cart", Target: target}
		got := fillNames("NAMESPACE HPA_NAME TARGETS TARGET", hpa)
		if got != "shop cart TARGETS "+want {
			t.Errorf("%v gives %q, want it to end in %q", target, got, want)
		}
	}
}
