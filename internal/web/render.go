package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"time"
	"unicode"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

//go:embed templates static alerts
var embedded embed.FS

var (
	fleetTemplate    = newPageTemplate("fleet.html")
	hpaTemplate      = newPageTemplate("hpa.html", "decision.html", "timeline.html")
	runbookTemplate  = newPageTemplate("runbook.html", "glossary.html")
	runbooksTemplate = newPageTemplate("runbooks.html", "glossary.html")
	noticeTemplate   = newPageTemplate("notice.html")
)

var templateFuncs = template.FuncMap{
	"asset": assetPath, "hpaPath": hpaPath, "number": number, "counted": counted, "spans": spans,
	"age": age, "timestamp": timestamp, "timeOfDay": timeOfDay, "join": strings.Join,
	"capitalized": prose.Capitalized, "was": was, "stageName": stageName, "stageMeaning": stageMeaning,
}

// page is what the layout needs around any content.
type page struct {
	*site
	Title string
	// PastTitle is the title once the page is out of date, if Title would then be a claim.
	PastTitle string
	// Stale means that what the page says of the cluster is of the past.
	Stale bool
	// Root leads from this page to the site's top. Every link starts with it, so a proxy may add any prefix.
	Root string
	// Diagnosis is nil on pages that say nothing about the cluster.
	Diagnosis *report.Fleet
	// Live means that the page keeps itself current in a browser.
	Live    bool
	Content any
}

func (s *site) newPage(r *http.Request, title string, fleet *report.Fleet) *page {
	root := "./"
	if depth := strings.Count(r.URL.EscapedPath(), "/") - 1; depth > 0 {
		root = strings.Repeat("../", depth)
	}
	return &page{site: s, Title: title, Root: root, Diagnosis: fleet, Stale: fleet != nil && fleet.Stale}
}

// Now is the moment that ages count up to: the present by the cluster's clock, unless the diagnosis is of the past.
func (p *page) Now() time.Time {
	if p.Demo || p.Diagnosis.Stale {
		return p.Diagnosis.AsOf
	}
	return p.clusterTime()
}

func (p *page) clusterTime() time.Time { return time.Now().Add(p.Diagnosis.ClockOffset) }

// StaleFor says how old a stale diagnosis is.
func (p *page) StaleFor() string { return age(p.Diagnosis.AsOf, p.clusterTime()) }

// SourcesDown lists what hpa-doctor cannot read.
func (p *page) SourcesDown() []snapshot.SourceStatus {
	var down []snapshot.SourceStatus
	for _, source := range p.Diagnosis.Sources {
		if source.Failing() {
			down = append(down, source)
		}
	}
	return down
}

// SourcesLoading names the sources that are not up yet, though nothing has failed.
func (p *page) SourcesLoading() []string {
	var names []string
	for _, source := range p.Diagnosis.Sources {
		if source.Loading {
			names = append(names, source.Name)
		}
	}
	return names
}

// OutdatedTitle is the tab's title while the page is stale or has lost the exporter.
func (p *page) OutdatedTitle() string { return "Out of date · " + cmp.Or(p.PastTitle, p.Title) }

// MetricsLink is the way from Root to the metrics.
func (p *page) MetricsLink() string { return strings.TrimPrefix(p.MetricsPath, "/") }

// render sends the page whole, so that a failure never leaves half of one.
func (p *page) render(w http.ResponseWriter, status int, templates pageTemplate, content any) {
	p.Content = content
	layout := templates.current
	if p.Stale {
		layout = templates.stale
	}
	var html bytes.Buffer
	if err := layout().Execute(&html, p); err != nil {
		http.Error(w, "cannot render the page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", retryAfter)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.Map(replaceControl, html.Bytes()))
}

// replaceControl replaces the characters with which cluster text could reorder what a
// reader sees, or carry an escape sequence to a terminal through the clipboard.
func replaceControl(r rune) rune {
	isControl := unicode.IsControl(r) && r != '\n' && r != '\t'
	isBidi := r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	if isControl || isBidi {
		return unicode.ReplacementChar
	}
	return r
}

// notice shows a page that holds only its title and an explanation.
func (p *page) notice(w http.ResponseWriter, status int, title, explanation string) {
	p.Title = title
	p.render(w, status, noticeTemplate, explanation)
}

// waiting stands in for any page about the cluster until the first diagnosis.
func (p *page) waiting(w http.ResponseWriter, status int) {
	w.Header().Set("Refresh", retryAfter)
	p.notice(w, status, "No diagnosis yet",
		"hpa-doctor is still reading the cluster, so the state of each HPA is unknown. This page reloads by itself.")
}

func (s *site) unknownPage(w http.ResponseWriter, r *http.Request) {
	s.newPage(r, "", nil).notice(w, http.StatusNotFound, "No such page", "There is nothing at "+r.URL.Path+".")
}
