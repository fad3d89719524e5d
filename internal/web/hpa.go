package web

import (
	"html/template"
	"net/http"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// hpaView is the content of one HPA's page.
type hpaView struct {
	*report.Report
	Status report.Status
	Chain  []step
	Cards  []card
}

// card is one problem with all that helps to mend it.
type card struct {
	report.Problem
	Status report.Status
	// Ignored means that the ignore annotation has lowered the problem to info.
	Ignored bool
	Runbook template.HTML
}

func (s *site) hpaPage(w http.ResponseWriter, r *http.Request) {
	fleet := s.fleet()
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	p := s.newPage(r, namespace+"/"+name, fleet)
	if !fleet.Ready {
		p.waiting(w, http.StatusServiceUnavailable)
		return
	}
	hpa := fleet.Find(namespace, name)
	if hpa == nil {
		p.notice(w, http.StatusNotFound, "No such HPA", "This instance knows no HPA "+p.Title+
			". It may have been deleted, or its namespace may belong to another shard or lie outside --namespaces.")
		return
	}
	view := hpaView{Report: hpa, Status: hpa.Status(), Chain: chainOf(hpa)}
	for _, problem := range hpa.Problems {
		view.Cards = append(view.Cards, card{
			Problem: problem,
			Status:  report.StatusOf(problem.Severity),
			Ignored: problem.Severity == reason.Info && problem.Reason.Spec().Severity != reason.Info,
			Runbook: renderMarkdown(fillNames(problem.Reason.Runbook(), hpa), p.Root, 1),
		})
	}
	p.render(w, http.StatusOK, hpaTemplate(), view)
}
