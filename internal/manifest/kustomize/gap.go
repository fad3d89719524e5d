package kustomize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/report"
)

// Severity says what a gap means for a build.
type Severity uint8

// The severities, mildest first.
const (
	Omitted   Severity = iota // a part is left out, and may hold objects
	Unapplied                 // a part is left out, and may change any object
	Broken                    // kustomize itself would fail
	Refused                   // it is past a limit
)

// Gap is something that keeps a build from being whole.
type Gap struct {
	report.Remark
	Severity Severity
	// Holder is a noun for the part that is left out, if that may hold an autoscaler of its own.
	Holder string
}

// HasGap reports whether any gap is as bad as a severity.
func HasGap(gaps []Gap, severity Severity) bool {
	return slices.ContainsFunc(gaps, func(g Gap) bool { return g.Severity >= severity })
}

// addGap points at the first line that has the entry.
func (k *Kustomization) addGap(entry string, severity Severity, format string, args ...any) *Gap {
	line := 1 + document.CountLines(k.file.Text[:max(0, bytes.Index(k.file.Text, []byte(entry)))])
	at := k.definedAt
	at.Line += line - 1
	k.gaps = append(k.gaps, Gap{Remark: document.Remarkf(at, format, args...), Severity: severity})
	return &k.gaps[len(k.gaps)-1]
}

// Gaps returns those that show without a build.
func (k *Kustomization) Gaps() (gaps []Gap) {
	for each := range k.closure {
		gaps = append(gaps, each.gaps...)
	}
	return gaps
}

// faultOf returns a document's own fault, which names the cause, or else a library's error.
func faultOf(d *document.Document, err error) report.Remark {
	if d.Fault != nil {
		return *d.Fault
	}
	return document.Remarkf(d.Start, "%s", brief(err))
}

// nesting is what kustomize adds to an error for each base that it passes through, and the object that it quotes.
var nesting = regexp.MustCompile(
	`accumulating resources: |accumulation err='(.*?no such file': )?|recursed \w+ \w+ path '.*?': |(?s: in object .*)`)

func brief(err error) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(nesting.ReplaceAllString(fmt.Sprint(err), "")), " "))
}
