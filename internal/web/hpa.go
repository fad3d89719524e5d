package web

import (
	"html/template"
	"net/http"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

const recentEvents = 8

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

type eventView struct {
	report.Event
	// Class gives the event its sign and its colour.
	Class string
	Time  string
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
		p.notice(w, http.StatusNotFound, "No such HPA", "This instance knows no HPA "+p.Title+
			". It may have been deleted, or its namespace may belong to another shard or lie outside --namespaces.")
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
	var events []eventView
	for _, event := range slices.Backward(hpa.Timeline) {
		events = append(events, eventView{event, classOf(event), timeOfDay(event.At, p.Now())})
	}
	recent := min(len(events), recentEvents)
	view.RecentEvents, view.OlderEvents = events[:recent], events[recent:]
	p.render(w, http.StatusOK, hpaTemplate(), view)
}

func classOf(event report.Event) string {
	switch {
	case event.Kind == report.EventProblem:
		return report.StatusOf(event.Severity).Key()
	case event.Kind == report.EventCleared:
		return report.StatusHealthy.Key()
	case event.To.Value > event.From.Value:
		return "up"
	}
	return "down"
}
