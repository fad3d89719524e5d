package web

import (
	"html/template"
	"net/http"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// alert is one of the alert rules. Its runbook is alerts/NAME.md.
type alert struct{ Name, Meaning string }

var alerts = []alert{
	{"HPABroken", "An HPA cannot add the pods that the load needs."},
	{"HPAImpaired", "An HPA scales, but badly or with a risk."},
	{"HPAWidespreadProblem", "One shared cause hits many HPAs at once."},
	{"HPADoctorAbsent", "Prometheus gets no metrics from hpa-doctor."},
	{"HPADoctorBlind", "hpa-doctor cannot read something that it needs."},
}

// reasonView is a reason as the runbook pages introduce it.
type reasonView struct{ reason.Spec }

// Status is the worst that the reason makes of an HPA.
func (e reasonView) Status() report.Status { return report.StatusOf(e.Severity) }

// runbookView is the content of one runbook's page.
type runbookView struct {
	Meaning string
	Body    template.HTML
	// Reason is nil for an alert.
	Reason *reasonView
	// HPAs counts those that show the reason now.
	HPAs int
}

// findReason ignores case, as runbook URLs are lower case by convention.
func findReason(name string) (reason.Spec, bool) {
	for _, spec := range reason.All() {
		if strings.EqualFold(string(spec.Reason), name) {
			return spec, true
		}
	}
	return reason.Spec{}, false
}

func (s *site) runbookPage(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if spec, found := findReason(name); found {
		p := s.newPage(r, string(spec.Reason), nil)
		body := renderMarkdown(spec.Reason.Runbook(), p.Root, 0)
		view := runbookView{Meaning: spec.Meaning, Reason: &reasonView{spec}, Body: body}
		fleet := s.fleet()
		p.Stale = fleet.Stale
		for _, hpa := range fleet.HPAs {
			if hpa.Shows(spec.Reason) {
				view.HPAs++
			}
		}
		p.render(w, http.StatusOK, runbookTemplate, view)
		return
	}
	i := slices.IndexFunc(alerts, func(a alert) bool { return strings.EqualFold(a.Name, name) })
	if i < 0 {
		explanation := "No reason or alert is named " + name + "."
		s.newPage(r, "", nil).notice(w, http.StatusNotFound, "No such runbook", explanation)
		return
	}
	text, err := embedded.ReadFile("alerts/" + alerts[i].Name + ".md")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	p := s.newPage(r, alerts[i].Name, nil)
	view := runbookView{Meaning: alerts[i].Meaning, Body: renderMarkdown(string(text), p.Root, 0)}
	p.render(w, http.StatusOK, runbookTemplate, view)
}

func (s *site) runbookIndex(w http.ResponseWriter, r *http.Request) {
	type group struct {
		Stage   reason.Stage
		Reasons []reasonView
	}
	view := struct {
		Groups []group
		Alerts []alert
	}{Alerts: alerts}
	for _, stage := range reason.Chain() {
		g := group{Stage: stage}
		for _, spec := range reason.All() {
			if spec.Stage == stage {
				g.Reasons = append(g.Reasons, reasonView{spec})
			}
		}
		view.Groups = append(view.Groups, g)
	}
	s.newPage(r, "Runbooks", nil).render(w, http.StatusOK, runbooksTemplate, view)
}

// redirectToIndex sets Location itself: net/http would make it absolute, and so drop a proxy's prefix.
func redirectToIndex(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "runbooks/")
	w.WriteHeader(http.StatusTemporaryRedirect)
}
