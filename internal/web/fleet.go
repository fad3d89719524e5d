package web

import (
	"cmp"
	"net/http"
	"slices"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

const rowsPerPage = 100

// fleetView is the content of the fleet page.
type fleetView struct {
	Filter filter
	// Headline is about the HPAs that match the filter, its status aside. Found counts them, and Tabs divides them.
	Headline headline
	Found    int
	Tabs     []tab
	// WholeFleet is the headline of all HPAs, if that is another.
	WholeFleet *headline
	// Incidents holds those that hit an HPA on the list.
	Incidents []*incidentCard
	// IncidentOver means that the filter names an incident that is not among the widespread ones any more.
	IncidentOver bool
	Menus        []menu
	Rows         []row
	Pager        pager
}

type row struct {
	*report.Report
	Chain []stageView
	// Lead is the problem that the row tells of, and Others are only named.
	Lead   *report.Problem
	Others []report.Problem
	// Widespread means that the top of the page already explains Lead.
	Widespread bool
}

// pager places a page in the list. Previous and Next are 0 where there is none.
type pager struct {
	First, Last, Of             int
	Page, Pages, Previous, Next int
}

func (s *site) fleetPage(w http.ResponseWriter, r *http.Request) {
	fleet := s.fleet()
	p := s.newPage(r, "", fleet)
	if !fleet.Ready {
		// Not 503: a proxy might put its own page in place of the list of missing permissions.
		p.waiting(w, http.StatusOK)
		return
	}
	f, err := parseFilter(r.URL.Query())
	if err != nil {
		p.notice(w, http.StatusBadRequest, "This filter cannot be used", "In the address, "+err.Error()+".")
		return
	}
	var view *fleetView
	served := s.pages.run(r.Context(), func() { view = viewFleet(fleet, f) })
	if !served {
		p.notice(w, http.StatusServiceUnavailable, "Busy", "There are "+tooBusy+". Try again in a moment.")
		return
	}
	p.Title, p.PastTitle, p.Live = view.Headline.Present(), view.Headline.Past(), true
	p.render(w, http.StatusOK, fleetTemplate, view)
}

func viewFleet(fleet *report.Fleet, f filter) *fleetView {
	incidents := incidentsOf(fleet)
	listed, facets := list(fleet, f, incidents)
	view := &fleetView{
		Filter: f,
		Found:  facets.statuses.Total(),
		Tabs:   facets.tabs(f),
		Menus:  facets.menus(f),
		Pager:  paginate(len(listed), f.Page),
	}
	view.IncidentOver = f.Incident.Text != "" && incidents.find(f.Incident) == nil
	blind := slices.ContainsFunc(fleet.Sources, func(source snapshot.SourceStatus) bool { return !source.Up })
	view.Headline = headline{counts: facets.statuses, noun: "HPA", blind: blind}
	if f.withoutStatus().Narrows() {
		view.WholeFleet = &headline{counts: report.Count(fleet.HPAs), noun: "HPA", blind: blind}
		view.Headline.noun = "matching HPA"
	}
	for _, card := range incidents.cards {
		if slices.ContainsFunc(listed, func(hpa *report.Report) bool { return incidents.hits(card, hpa) }) {
			view.Incidents = append(view.Incidents, card)
		}
	}
	for _, hpa := range listed[view.Pager.First-1 : view.Pager.Last] {
		view.Rows = append(view.Rows, rowOf(hpa, f, incidents))
	}
	return view
}

// list returns the HPAs that match a filter, worst first, and the counts for the controls.
func list(fleet *report.Fleet, f filter, incidents incidents) ([]*report.Report, *facets) {
	// The fleet is sorted by name, so dealing it out by status orders it without a sort.
	// HPAs with a cause of their own go first, lest a widespread one bury them.
	var own, shared [report.NumStatuses][]*report.Report
	facets, search, chosenIncident := newFacets(), newSearch(f.Search), incidents.find(f.Incident)
	for _, hpa := range fleet.HPAs {
		outsideIncident := f.Incident.Text != "" && !incidents.hits(chosenIncident, hpa)
		if outsideIncident || !search.matches(hpa) {
			continue
		}
		status := hpa.Status()
		hiding := f.hiding(hpa, status)
		facets.add(hpa, status, hiding)
		switch {
		case hiding != 0:
		case incidents.of[incidents.leadProblem(hpa)] != nil:
			shared[status] = append(shared[status], hpa)
		default:
			own[status] = append(own[status], hpa)
		}
	}
	var parts [][]*report.Report
	for status := range report.NumStatuses {
		parts = append(parts, own[status], shared[status])
	}
	return slices.Concat(parts...), facets
}

func rowOf(hpa *report.Report, f filter, incidents incidents) row {
	r := row{Report: hpa, Chain: chainOf(hpa), Lead: incidents.leadProblem(hpa)}
	// Whoever asks for one reason or one incident wants each HPA's own evidence of it.
	asked := cmp.Or(f.Reason, f.Incident.Reason)
	for i, problem := range hpa.Problems {
		if problem.Reason == asked {
			r.Lead = &hpa.Problems[i]
		}
	}
	for _, problem := range hpa.Problems {
		if problem.Reason != r.Lead.Reason {
			r.Others = append(r.Others, problem)
		}
	}
	r.Widespread = f.Reason == "" && f.Incident.Text == "" && incidents.of[r.Lead].explains(r.Lead)
	return r
}

// paginate shows the last page for any beyond it, since the list shrinks as HPAs mend.
func paginate(rows, wanted int) pager {
	p := pager{Of: rows, Pages: max(1, (rows+rowsPerPage-1)/rowsPerPage)}
	p.Page = min(wanted, p.Pages)
	p.First, p.Last = (p.Page-1)*rowsPerPage+1, min(rows, p.Page*rowsPerPage)
	p.Previous = p.Page - 1
	if p.Page < p.Pages {
		p.Next = p.Page + 1
	}
	return p
}
