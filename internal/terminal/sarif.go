package terminal

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The rules under which code review shows the input's errors, and what was skipped.
const (
	invalidInput = "InvalidInput"
	notChecked   = "NotChecked"
)

var sarifLevels = map[reason.Severity]string{reason.Critical: "error", reason.Warning: "warning", reason.Info: "note"}

// sarifObject is a part of a SARIF 2.1.0 log.
type sarifObject = map[string]any

// doubleBraces keeps a viewer from taking {0} for a placeholder.
var doubleBraces = strings.NewReplacer("{", "{{", "}", "}}")

func sarifText(text string) sarifObject { return sarifObject{"text": doubleBraces.Replace(text)} }

// sarifLog gathers results, and the rules that they refer to.
type sarifLog struct {
	rules, results []sarifObject
	// uses counts the results that have each fingerprint.
	uses map[string]int
}

// SARIF prints the problems, the input's errors and what was skipped, for code review.
func SARIF(w io.Writer, r *report.Outcome, version string) error {
	log := sarifLog{rules: []sarifObject{}, results: []sarifObject{}, uses: map[string]int{}}
	for _, f := range findingsOf(r.HPAs, func(hpa *report.Report) []report.Problem { return hpa.Problems }) {
		spec := f.Reason.Spec()
		rule := log.rule(string(f.Reason), spec.Severity, spec.Meaning, spec.Remedy, f.Reason.Runbook())
		message := fmt.Sprintf("HPA %s: %s Fix: %s", nameOf(f.hpa), f.Message, f.Fix)
		for _, at := range append([]snapshot.Position{f.Position}, f.Copies...) {
			log.add(rule, f.Severity, at, message, nameOf(f.hpa)+" "+f.Culprit)
		}
	}
	for _, e := range r.Errors {
		const meaning = "The input cannot be read, or the API server would reject it."
		rule := log.rule(invalidInput, reason.Critical, meaning, "Correct the line that the message names.", "")
		log.add(rule, reason.Critical, e.Position, e.Message, withoutNumbers(e.Message))
	}
	for _, s := range r.Skipped {
		const meaning = "This may hold an autoscaler, and was not checked."
		rule := log.rule(notChecked, reason.Info, meaning, "The message says what would get it checked.", "")
		log.add(rule, reason.Info, s.Position, s.Message, withoutNumbers(s.Message))
	}
	driver := sarifObject{"name": "hpa-doctor", "rules": log.rules}
	if version != "" {
		driver["version"] = version
	}
	return WriteJSON(w, sarifObject{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []sarifObject{{"tool": sarifObject{"driver": driver}, "results": log.results}},
	})
}

// rule returns the index of a rule, which it adds at first use.
func (l *sarifLog) rule(id string, severity reason.Severity, meaning, remedy, runbook string) int {
	if i := slices.IndexFunc(l.rules, func(rule sarifObject) bool { return rule["id"] == id }); i >= 0 {
		return i
	}
	help := sarifText(remedy)
	if runbook != "" {
		help["markdown"] = runbook
	}
	l.rules = append(l.rules, sarifObject{
		"id":                   id,
		"shortDescription":     sarifText(meaning),
		"fullDescription":      sarifText(meaning + " " + remedy),
		"help":                 help,
		"defaultConfiguration": sarifObject{"level": sarifLevels[severity]},
	})
	return len(l.rules) - 1
}

// notALink keeps a viewer from taking [text](target) for a link.
var notALink = strings.NewReplacer("](", "] (")

// add takes a subject that tells the result from others of its rule in the same file.
func (l *sarifLog) add(rule int, severity reason.Severity, at snapshot.Position, message, subject string) {
	release, _, _ := strings.Cut(at.Release, ",") // the line that defines it follows
	subject = fmt.Sprintf("%s %s %s %s", l.rules[rule]["id"], subject, at.Overlay, release)
	if at.Template != "" && !isTemplateItself(at) {
		message += " Rendered from " + at.Template + "."
	}
	if at.Release != "" {
		message += " In the release " + at.Release + "."
	}
	if at.Overlay != "" {
		message += " In the overlay " + at.Overlay + "."
	}
	if at.Template != "" && !isRegularFile(at.File) {
		at = snapshot.Position{File: findTemplate(at.Template)} // a rendered line is no line of the template
	}
	where := sarifObject{
		"artifactLocation": sarifObject{"uri": fileURI(at.File)},
		"region":           sarifObject{"startLine": max(1, at.Line)},
	}
	l.results = append(l.results, sarifObject{
		"ruleId": l.rules[rule]["id"], "ruleIndex": rule, "level": sarifLevels[severity],
		"message": sarifText(notALink.Replace(Clean(message))), "locations": []sarifObject{{"physicalLocation": where}},
		"partialFingerprints": sarifObject{"hpaDoctor/v1": l.fingerprint(fileURI(at.File), subject)},
	})
}

// fingerprint has no line in it, so that a finding stays the same one while its file is edited.
func (l *sarifLog) fingerprint(uri, subject string) string {
	sum := sha256.Sum256([]byte(uri + "\n" + subject))
	hash := fmt.Sprintf("%x", sum[:16])
	l.uses[hash]++
	return fmt.Sprintf("%s:%d", hash, l.uses[hash])
}

// withoutNumbers takes out the line numbers that a message may quote.
func withoutNumbers(message string) string {
	return strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")
}

// isRegularFile is false for a pipe, and for /dev/stdin whatever that leads to.
func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/")
}

// findTemplate looks in the working directory: Helm begins a template's path with the chart's name, not its folder.
func findTemplate(template string) string {
	_, inChart, _ := strings.Cut(template, "/")
	for _, pattern := range []string{template, "*/" + template, "*/*/" + template, inChart, "*/" + inChart} {
		if found, _ := filepath.Glob(pattern); len(found) == 1 && filepath.IsLocal(template) {
			return found[0]
		}
	}
	return template
}

// fileURI is relative where it can be, since code review matches it against the repository.
func fileURI(path string) string {
	if path == report.StdinName {
		return "stdin"
	}
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
