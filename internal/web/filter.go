package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// filter is the query string of the fleet page and of the API's list. Its zero value lets everything through.
type filter struct {
	Search    string
	Namespace string
	Reason    reason.Reason
	HeldBy    report.Hold
	Incident  incidentRef
	// Status is a status's key.
	Status string
	// Page counts from 1.
	Page int
}

func parseFilter(query url.Values) (filter, error) {
	f := filter{
		Search:    strings.TrimSpace(query.Get("q")),
		Namespace: strings.TrimSpace(query.Get("namespace")),
		Page:      1,
	}
	err := validateSearch(f.Search)
	if err != nil {
		return f, err
	}
	f.Status, err = oneOf("status", query.Get("status"), statusKeys())
	if err != nil {
		return f, err
	}
	f.HeldBy, err = oneOf("heldBy", query.Get("heldBy"), report.Holds())
	if err != nil {
		return f, err
	}
	if name := query.Get("reason"); name != "" {
		spec, found := findReason(name)
		if !found {
			return f, fmt.Errorf("there is no reason %q", name)
		}
		f.Reason = spec.Reason
	}
	if text := query.Get("page"); text != "" {
		f.Page, err = strconv.Atoi(text)
		if err != nil || f.Page < 1 {
			return f, fmt.Errorf("page %q is not a whole number from 1", text)
		}
	}
	if text := query.Get("incident"); text != "" {
		f.Incident, err = parseIncidentRef(text)
	}
	return f, err
}

// oneOf finds a parameter's value among those allowed, in any case. No value is no error.
func oneOf[T ~string](parameter, value string, allowed []T) (T, error) {
	if value == "" {
		return "", nil
	}
	var names []string
	for _, candidate := range allowed {
		if strings.EqualFold(string(candidate), value) {
			return candidate, nil
		}
		names = append(names, string(candidate))
	}
	return "", fmt.Errorf("%s %q is none of %s", parameter, value, strings.Join(names, ", "))
}

func statusKeys() []string {
	var keys []string
	for status := range report.NumStatuses {
		keys = append(keys, status.Key())
	}
	return keys
}

// Narrows says whether the filter may hide an HPA.
func (f filter) Narrows() bool { return f != filter{Page: f.Page} }

// withoutStatus is the filter that the status tabs divide.
func (f filter) withoutStatus() filter {
	f.Status = ""
	return f
}

// WithoutIncident links to the same search among all HPAs.
func (f filter) WithoutIncident() string {
	f.Incident = incidentRef{}
	return f.WithPage(1)
}

// WithStatus links to the first page of the same search, for another status.
func (f filter) WithStatus(key string) string {
	f.Status = key
	return f.WithPage(1)
}

// WithPage links to another page of the same list.
func (f filter) WithPage(number int) string {
	query := url.Values{
		"q":         {f.Search},
		"namespace": {f.Namespace},
		"reason":    {string(f.Reason)},
		"heldBy":    {string(f.HeldBy)},
		"incident":  {f.Incident.Text},
		"status":    {f.Status},
	}
	for name, values := range query {
		query[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	}
	if number > 1 {
		query.Set("page", strconv.Itoa(number))
	}
	return strings.TrimSuffix("./?"+query.Encode(), "?")
}

// apply returns the HPAs that match, in the fleet's order.
func (f filter) apply(fleet *report.Fleet) []*report.Report {
	if !f.Narrows() {
		return fleet.HPAs
	}
	matches, _ := list(fleet, f, incidentsOf(fleet))
	slices.SortFunc(matches, report.ByName)
	return matches
}

// controls is a set of the page's controls.
type controls uint8

const (
	byNamespace controls = 1 << iota
	byReason
	byHold
	byStatus
)

// hiding returns the controls that keep an HPA off the list.
func (f filter) hiding(hpa *report.Report, status report.Status) controls {
	var hiding controls
	if f.Namespace != "" && hpa.Namespace != f.Namespace {
		hiding |= byNamespace
	}
	if f.Reason != "" && !hpa.Shows(f.Reason) {
		hiding |= byReason
	}
	if f.HeldBy != "" && hpa.HeldBy() != f.HeldBy {
		hiding |= byHold
	}
	if f.Status != "" && status.Key() != f.Status {
		hiding |= byStatus
	}
	return hiding
}

// atMost says whether the set holds no other control.
func (c controls) atMost(control controls) bool { return c&^control == 0 }
