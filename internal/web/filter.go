package web

import (
	"bytes"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

const (
	maxSearchLength = 512
	maxSearchWords  = 16
)

// filter is the fleet page's query string. Its zero value lets everything through.
type filter struct {
	Search    string
	Namespace string
	Reason    reason.Reason
	// Status is a status's key.
	Status string
	// Page counts from 1.
	Page int
}

func parseFilter(query url.Values) (filter, error) {
	f := filter{
		Search:    strings.TrimSpace(query.Get("q")),
		Namespace: strings.TrimSpace(query.Get("namespace")),
		Status:    strings.ToLower(query.Get("status")),
		Page:      1,
	}
	if utf8.RuneCountInString(f.Search) > maxSearchLength || len(strings.Fields(f.Search)) > maxSearchWords {
		return f, fmt.Errorf("a search takes at most %d words and %d characters", maxSearchWords, maxSearchLength)
	}
	if name := query.Get("reason"); name != "" {
		spec, found := findReason(name)
		if !found {
			return f, fmt.Errorf("there is no reason %q", name)
		}
		f.Reason = spec.Reason
	}
	if text := query.Get("page"); text != "" {
		var err error
		if f.Page, err = strconv.Atoi(text); err != nil || f.Page < 1 {
			return f, fmt.Errorf("page %q is not a whole number from 1", text)
		}
	}
	var keys []string
	for s := range report.NumStatuses {
		if f.Status == "" || f.Status == s.Key() {
			return f, nil
		}
		keys = append(keys, s.Key())
	}
	return f, fmt.Errorf("status %q is none of %s", f.Status, strings.Join(keys, ", "))
}

// Narrows says whether the filter may hide an HPA.
func (f filter) Narrows() bool { return f != filter{Page: f.Page} }

// WithStatus links to the first page of the same search, for another status.
func (f filter) WithStatus(key string) string {
	f.Status = key
	return f.WithPage(1)
}

// WithPage links to another page of the same list.
func (f filter) WithPage(number int) string {
	query := url.Values{}
	for name, value := range map[string]string{"q": f.Search, "namespace": f.Namespace, "reason": string(f.Reason), "status": f.Status} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if number > 1 {
		query.Set("page", strconv.Itoa(number))
	}
	return strings.TrimSuffix("./?"+query.Encode(), "?")
}

// matcher returns the test for all of the filter but its status, which the page counts by.
func (f filter) matcher() func(*report.Report) bool {
	words := bytes.Fields(appendLower(nil, f.Search))
	var text []byte // reused, so that a search of a large fleet makes no garbage
	return func(hpa *report.Report) bool {
		if f.Namespace != "" && hpa.Namespace != f.Namespace || f.Reason != "" && !hpa.Shows(f.Reason) {
			return false
		}
		if len(words) > 0 {
			text = appendSearchable(text[:0], hpa)
		}
		for _, word := range words {
			if !bytes.Contains(text, word) {
				return false
			}
		}
		return true
	}
}

func appendSearchable(text []byte, hpa *report.Report) []byte {
	text = appendLower(text, hpa.Namespace, "/", hpa.Name, " ", hpa.Target.Kind, "/", hpa.Target.Name, " ", hpa.OwnerKind)
	for _, problems := range [][]report.Problem{hpa.Problems, hpa.Pending} {
		for _, problem := range problems {
			text = appendLower(text, " ", string(problem.Reason), " ", problem.Culprit, " ", problem.Message)
		}
	}
	for _, metric := range hpa.Metrics {
		text = appendLower(text, " ", metric.Name)
	}
	for name, value := range hpa.Labels {
		text = appendLower(text, " ", name, "=", value)
	}
	return text
}

func appendLower(text []byte, parts ...string) []byte {
	for _, part := range parts {
		for _, r := range part {
			text = utf8.AppendRune(text, unicode.ToLower(r))
		}
	}
	return text
}
