package web

import (
	"strings"
	"testing"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

func drawnChain(t *testing.T, hpa *report.Report) []string {
	t.Helper()
	var states []string
	for _, stage := range open(t, fleetOf(hpa), "/"+hpaPath(hpa), 200).all(".chain")[0].all("li") {
		states = append(states, stage.attribute("class"))
	}
	return states
}

func TestChain(t *testing.T) {
	with := func(reasons ...reason.Reason) *report.Report { return hpaWith("a", "b", reasons...) }
	noValue := func(h *report.Report) { h.Metrics[0].Current, h.Replicas.Desired = "", optional.Value[int32]{} }
	for _, c := range []struct {
		hpa  *report.Report
		want string
	}{
		{with(), "healthy healthy healthy healthy healthy healthy"},
		{with(reason.MaxedOut, reason.QuotaExceeded), "healthy healthy healthy healthy impaired broken"},
		{with(reason.FixedReplicas, reason.ScaleUpdateRejected), "healthy healthy healthy healthy broken healthy"},
		{changed(with(reason.MissingRequests), noValue), "healthy healthy broken idle idle idle"},
		{changed(with(reason.ScalerFailing), withoutHPA), "idle healthy healthy broken idle idle"},
		{with(reason.TargetNotFound), "healthy broken idle idle idle idle"},
		{with(reason.ScaledToZero), "healthy info idle idle idle idle"},
		{withPending(with(), reason.TargetNotFound), "healthy pending idle idle idle idle"},
		{withUnchecked(with(), "pods"), "healthy healthy unchecked healthy healthy unchecked"},
		{withUnchecked(with(), "pods.metrics.k8s.io"), "unchecked healthy healthy unchecked healthy healthy"},
		{withUnchecked(with(), "rollouts.argoproj.io"), "healthy unchecked unchecked healthy unchecked unchecked"},
		{withUnchecked(with(reason.QuotaExceeded), "events"), "healthy healthy healthy unchecked healthy broken"},
		{with(reason.DiagnosisFailed, reason.MaxedOut), "unchecked unchecked unchecked unchecked impaired unchecked"},
	} {
		if got := strings.Join(drawnChain(t, c.hpa), " "); got != c.want {
			t.Errorf("%+v\n draws %s\n  want %s", c.hpa, got, c.want)
		}
	}
}

func TestEachReasonMarksItsStage(t *testing.T) {
	for _, spec := range reason.All() {
		states, passed := drawnChain(t, hpaWith("a", "b", spec.Reason)), false
		for i, stage := range reason.Chain() {
			if (stage == spec.Stage || passed && spec.Ends) && states[i] == "healthy" {
				t.Errorf("%s: the %s stage is drawn as healthy", spec.Reason, stage)
			}
			passed = passed || stage == spec.Stage
		}
	}
}

func TestHPAPageTellsTheWholeStory(t *testing.T) {
	options := optionsFor(mixedFleet())
	options.Demo = true // so that ages do not grow with the time that other tests take
	page := parse(t, get(Handler(options), "/hpas/shop/checkout"), 200)
	wantText(t, page.text("h1"), "checkout", "Broken")
	wantText(t, page.text("#MissingRequests"), "critical", "for 10 min", "envoy", "Evidence of MissingRequests",
		reason.MissingRequests.Spec().Remedy, "kubectl -n shop get pods", "What misleads")
	wantText(t, page.text("#VPAConflict"), "warning", "Evidence of VPAConflict")
	wantText(t, page.text(".facts"), "2–10")
	if command := page.all("#MissingRequests")[0].text(".command"); command != setRequests {
		t.Errorf("the command is %q", command)
	}
}

func TestHPAPageWithoutAProblem(t *testing.T) {
	const allClear = "found nothing wrong"
	wantText(t, open(t, mixedFleet(), "/hpas/auth/login", 200).text("main"), allClear)
	for target, says := range map[string]string{
		"/hpas/batch/young":  "Evidence of PodsUnschedulable",
		"/hpas/batch/unseen": "resourcequotas",
	} {
		page := open(t, mixedFleet(), target, 200)
		wantText(t, page.text(".aside"), says)
		if strings.Contains(page.text("main"), allClear) {
			t.Errorf("%s gives the all-clear", target)
		}
	}
	wantText(t, open(t, mixedFleet(), "/hpas/shop/gone", 404).text("main"), "shop/gone", "shard")
}

func TestUnknownCountIsNotZero(t *testing.T) {
	hpa := changed(hpaWith("a", "b"), func(h *report.Report) {
		h.Replicas, h.Decision = report.Replicas{Min: 1, Max: 3}, nil
	})
	got := open(t, fleetOf(hpa), "/hpas/a/b", 200).all(".facts")[0].all("dl")[0].text("dd")
	if got != "unknown unknown unknown 1–3" {
		t.Errorf("the counts are %q", got)
	}
}

func TestIgnoredProblemSaysSo(t *testing.T) {
	for r, ignored := range map[reason.Reason]bool{reason.Flapping: true, reason.MemoryHoldsReplicas: false} {
		hpa := hpaWith("a", "b", r)
		hpa.Problems[0].Severity = reason.Info
		text := open(t, fleetOf(hpa), "/hpas/a/b", 200).text("main")
		if strings.Contains(text, "lowers it to info") != ignored {
			t.Errorf("%s as info: %s", r, text)
		}
	}
}

func TestAdviceShowsBackticksAsCode(t *testing.T) {
	for advice, want := range map[string][2]string{
		"Run `kubectl get <b>` first.": {"Run kubectl get <b> first.", "kubectl get <b>"},
		"A lone ` stays.":              {"A lone ` stays.", ""},
	} {
		hpa := hpaWith("a", "b", reason.Flapping)
		hpa.Problems[0].Fix, hpa.Problems[0].Command = advice, ""
		shown := open(t, fleetOf(hpa), "/hpas/a/b", 200).all("#Flapping")[0].all(".text")[1]
		if got := [2]string{document{shown.Parent}.text("p"), shown.text("code")}; got != want {
			t.Errorf("%q shows as %q, want %q", advice, got, want)
		}
	}
}
