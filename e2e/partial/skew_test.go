package partial

import (
	"errors"
	"net/http"
	"regexp"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// shiftTime makes the cluster's clock seem off: in each Date, and in every timestamp of every object.
func (p *proxy) shiftTime(shift time.Duration) {
	shifted := func(layout, text string) string {
		at, _ := time.Parse(layout, text) // the server wrote it
		return at.Add(shift).Format(layout)
	}
	editStamp := func(text string) string { return shifted("2006-01-02T15:04:05", text) }
	editLine := func(_ *http.Response, line string) string { return timestamp.ReplaceAllStringFunc(line, editStamp) }
	p.rewrite(editLine, func(header http.Header) { header.Set("Date", shifted(http.TimeFormat, header.Get("Date"))) })
}

// clocksDiffer holds the reasons that weigh a timestamp's age against a cluster whose clock is shifted.
func (r rig) clocksDiffer(name string, shift time.Duration) func(*testing.T) {
	return func(t *testing.T) {
		steady, stale := r.play(t, "steady", name+"-steady"), r.play(t, "stale-samples", name+"-stale")
		missing, p := name+"-missing", r.proxy(t, r.account)
		p.shiftTime(shift)
		e := r.exporter(t, p, steady.Name, stale.Name, missing)

		began := time.Now()
		r.play(t, "no-samples", missing)
		testbed.Consistently(t, grace+2*probeInterval, func() error { return e.shows(steady.Name) })
		eventually(t, func() error {
			return errors.Join(
				e.shows(steady.Name), e.shows(stale.Name, reason.MetricStale), e.shows(missing, reason.PodMetricsMissing))
		})

		report, err := e.reportOf(missing)
		testbed.Check(t, err)
		const rounding = 3 * time.Second
		since := report.Problems[0].Since.Add(-shift)
		if since.Before(began.Add(-rounding)) || since.After(time.Now()) {
			t.Errorf("a fault that began after %s dates from %s, once the shift is taken off", began, since)
		}
	}
}
