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
	Chain       []stageView
	Cards       []problemCard
	MetricViews []metricView
	Chart       *chart
	// The timeline is newest first, and its older events are folded away.
	RecentEvents, OlderEvents []eventView
}

// problemCard is one problem with all that helps to mend it.
type problemCard struct {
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
	p.Live = true
	hpa := fleet.Find(namespace, name)
	if hpa == nil {
		p.PastTitle = "No such HPA was seen"
		p.notice(w, http.StatusNotFound, "No such HPA", "hpa-doctor found no HPA "+p.Title+
			". It may have been deleted, or its namespace may belong to another shard or lie outside --namespaces. "+
			"A KEDA ScaledJob has no HPA, and is not checked.")
		return
	}
	view := hpaView{Report: hpa, Chain: chainOf(hpa), MetricViews: metricViews(hpa), Chart: chartOf(hpa, p.Now())}
	for _, problem := range hpa.Problems {
		spec := problem.Reason.Spec()
		view.Cards = append(view.Cards, problemCard{
			Problem: problem,
			Status:  report.StatusOf(problem.Severity),
			Ignored: problem.Severity == reason.Info && spec.Severity != reason.Info && !spec.MayInform,
			Runbook: renderMarkdown(runbookFor(hpa, problem.Reason.Runbook()), p.Root, 1),
		})
	}
	view.RecentEvents, view.OlderEvents = eventViews(hpa.Timeline, p.Now())
	p.render(w, http.StatusOK, hpaTemplate, view)
}
