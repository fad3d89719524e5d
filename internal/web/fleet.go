package web

import (
	"net/http"
	"slices"

	"hpa-doctor/internal/report"
)

const rowsPerPage = 100

// fleetView is the content of the fleet page.
type fleetView struct {
	*overview
	Headline string
	Filter   filter
	// Found is the number of HPAs that match the filter, its status aside. Tabs divides them by status.
	Found int
	Tabs  []tab
	Rows  []row
	Pager pager
}

type tab struct {
	Status report.Status
	HPAs   int
}

type row struct {
	*report.Report
	Status report.Status
	Chain  []step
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
	if !s.pages.run(r.Context(), func() { view = viewFleet(fleet, f) }) {
		p.notice(w, http.StatusServiceUnavailable, "Busy", "There are "+tooBusy+". Try again in a moment.")
		return
	}
	view.Headline = view.headline(fleet.Stale, len(p.SourcesDown())+len(p.SourcesLoading()) > 0)
	p.Title = view.Headline
	p.render(w, http.StatusOK, fleetTemplate(), view)
}

func viewFleet(fleet *report.Fleet, f filter) *fleetView {
	view := &fleetView{overview: overviewOf(fleet), Filter: f}
	view.offerChosenValues()

	// The fleet is sorted by name, so dealing it out by status orders it without a sort.
	// HPAs with a cause of their own go first, lest a widespread one bury them.
	var own, shared [report.NumStatuses][]*report.Report
	matches := f.matcher()
	for _, hpa := range fleet.HPAs {
		if !matches(hpa) {
			continue
		}
		s := hpa.Status()
		if lead := view.leadProblem(hpa); lead != nil && view.isWidespread(lead) {
			shared[s] = append(shared[s], hpa)
		} else {
			own[s] = append(own[s], hpa)
		}
	}
	var listed []*report.Report
	for s := range report.NumStatuses {
		n := len(own[s]) + len(shared[s])
		view.Found += n
		if n > 0 || s == report.StatusBroken || s == report.StatusImpaired || s == report.StatusHealthy || f.Status == s.Key() {
			view.Tabs = append(view.Tabs, tab{s, n})
		}
		if f.Status == "" || f.Status == s.Key() {
			listed = append(append(listed, own[s]...), shared[s]...)
		}
	}
	view.Pager = paginate(len(listed), f.Page)
	for _, hpa := range listed[view.Pager.First-1 : view.Pager.Last] {
		view.Rows = append(view.Rows, view.rowOf(hpa))
	}
	return view
}

// offerChosenValues keeps the form true to a filter whose namespace or reason has no HPA any more.
func (v *fleetView) offerChosenValues() {
	if chosen := v.Filter.Namespace; chosen != "" && v.Namespaces != nil && !slices.Contains(v.Namespaces, chosen) {
		v.Namespaces = append(v.Namespaces, chosen)
	}
	if chosen := v.Filter.Reason; chosen != "" && !slices.ContainsFunc(v.Reasons, func(c reasonCount) bool { return c.Reason == chosen }) {
		v.Reasons = append(v.Reasons, reasonCount{Reason: chosen})
	}
}

func (v *fleetView) rowOf(hpa *report.Report) row {
	r := row{Report: hpa, Status: hpa.Status(), Chain: chainOf(hpa), Lead: v.leadProblem(hpa)}
	for i, problem := range hpa.Problems {
		if problem.Reason == v.Filter.Reason {
			r.Lead = &hpa.Problems[i]
		}
	}
	for _, problem := range hpa.Problems {
		if problem.Reason != r.Lead.Reason {
			r.Others = append(r.Others, problem)
		}
	}
	// Whoever asks for one reason wants each HPA's own evidence.
	r.Widespread = r.Lead != nil && v.Filter.Reason == "" && v.isExemplified(r.Lead)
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
