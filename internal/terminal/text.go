package terminal

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
)

// mostListed is how long a list may be without -o wide.
const mostListed = 10

// Detail says how much the text tells.
type Detail struct {
	// Info tells deliberate states in full, like other problems.
	Info bool
	// Wide lists every HPA, healthy ones too.
	Wide bool
	// Explain says why each HPA runs the count that it runs.
	Explain bool
	// ForPrograms means that standard output holds no text, so what could not be read is a note.
	ForPrograms bool
}

// Text prints a table of the problems, worst first; each one in full, with its fix; and a line on the rest.
func Text(screen Screen, r *report.Outcome, detail Detail) error {
	t := text{Page: NewPage(screen), Outcome: r, Detail: detail}
	findings := findingsOf(r.HPAs, shownProblems)
	var brief []finding
	firstInfo := slices.IndexFunc(findings, func(f finding) bool { return f.Severity == reason.Info })
	if firstInfo >= 0 && !detail.Info {
		findings, brief = findings[:firstInfo], findings[firstInfo:]
	}
	groups := groupsOf(findings, report.WidespreadIncidents(r.HPAs))
	if detail.Wide && len(r.HPAs) > 0 {
		t.hpaTable()
	} else if len(groups) > 0 {
		t.problemTable(groups)
	}
	for _, g := range groups {
		t.problem(g)
	}
	if detail.Explain {
		for _, hpa := range r.HPAs {
			t.explain(hpa)
		}
	}
	t.Gap()
	t.briefly(Span{Yellow, "Too young to tell: "}, findingsOf(r.HPAs, youngProblems))
	t.briefly(Span{Faint, "Info: "}, brief)
	t.caveats()
	t.summary()
	return t.Flush()
}

type text struct {
	*Page
	*report.Outcome
	Detail
}

func shownProblems(hpa *report.Report) []report.Problem { return hpa.Problems }

// youngProblems leaves out deliberate states, unless one is all that keeps the HPA from counting as healthy.
func youngProblems(hpa *report.Report) []report.Problem {
	isInfo := func(p report.Problem) bool { return p.Severity == reason.Info }
	young := slices.DeleteFunc(slices.Clone(hpa.Pending), isInfo)
	if len(young) == 0 && hpa.Status() == report.StatusPending {
		return hpa.Pending
	}
	return young
}

// age is how long the oldest of the findings has lasted, or "".
func (t *text) age(g group) string {
	oldest := t.Now
	known := false
	for _, f := range g {
		known = known || f.Since != nil
		if f.Since != nil && f.Since.Before(oldest) {
			oldest = *f.Since
		}
	}
	if !known {
		return ""
	}
	return duration.HumanDuration(t.Now.Sub(oldest))
}

func culpritOf(f finding) string { return f.Culprit }

func (t *text) problemTable(groups []group) {
	rows := make([][]Span, len(groups))
	for i, g := range groups {
		culprit := g[0].Culprit
		if g.varies(culpritOf) {
			culprit = "several"
		}
		rows[i] = []Span{
			{severityStyles[g[0].Severity], string(g[0].Severity)},
			{text: g.subject()},
			{text: string(g[0].Reason)},
			{text: culprit},
			{text: t.age(g)},
		}
	}
	t.Table([]string{"SEVERITY", "HPA", "REASON", "CULPRIT", "AGE"}, rows)
}

// problem tells what is wrong with a group, and its fix.
func (t *text) problem(g group) {
	first := g[0]
	severity := Span{severityStyles[first.Severity], strings.ToUpper(string(first.Severity))}
	t.Gap()
	t.Line(severity, Span{text: " "}, Span{Bold, g.subject() + ": " + string(first.Reason)})
	switch {
	case len(g) > 1:
		t.members(Label("HPAs"), g)
	case first.hpa.HPAMissing && first.File == "":
		t.Paragraph(Label("Owner"), "ScaledObject "+first.hpa.OwnerName+", which has no HPA at present.")
	}
	if first.File != "" {
		t.Line(Label("Where"), Span{text: placeOf(first.Position)})
	}
	for _, position := range first.Copies {
		t.Line(Label(""), Span{text: placeOf(position)})
	}
	message := first.Message
	if g.varies(func(f finding) string { return f.Message + f.Fix }) {
		message = "For " + nameOf(first.hpa) + ": " + message
	}
	t.Paragraph(Label("Problem"), message)
	t.Paragraph(Label("Fix"), first.Advice())
	if first.Command != "" {
		t.Command(first.Command)
	}
	if g.varies(func(f finding) string { return f.Fix }) {
		t.Paragraph(Label(""), "Each has a fix of its own. To see one, name it, as in: check "+
			safetext.ShellWord(nameOf(g[1].hpa)))
	}
}

// members lists the HPAs of a group, with what sets each apart.
func (t *text) members(heading Span, g group) {
	shown := min(len(g), mostListed)
	if t.Wide {
		shown = len(g)
	}
	names, ownCulprits := make([]string, shown), g.varies(culpritOf)
	for i, f := range g[:shown] {
		var marks []string
		if ownCulprits && f.Culprit != f.hpa.Name {
			marks = append(marks, f.Culprit)
		}
		if f.Reason != g[0].Reason {
			marks = append(marks, string(f.Reason))
		}
		if f.Severity != g[0].Severity {
			marks = append(marks, string(f.Severity))
		}
		if f.File != "" {
			marks = append(marks, placeOf(f.Position))
		}
		names[i] = nameOf(f.hpa)
		if len(marks) > 0 {
			names[i] += " (" + strings.Join(marks, ", ") + ")"
		}
	}
	if shown < len(g) {
		names[shown-1] += fmt.Sprintf(" and %d more, which -o wide lists", len(g)-shown)
	}
	for some := range slices.Chunk(names, mostListed) { // a paragraph's length is bounded
		t.Paragraph(heading, strings.Join(some, ", "))
		heading = heading.blank()
	}
}

// briefly gives each finding a line, or each reason when it has many.
func (t *text) briefly(heading Span, findings []finding) {
	const many = 4
	for _, g := range byReason(findings) {
		if len(g) >= many {
			spec := g[0].Reason.Spec()
			t.Paragraph(heading, fmt.Sprintf("%s: %s. %s", g.subject(), spec.Reason, spec.Meaning))
			t.members(heading.blank(), g)
			continue
		}
		for i, f := range g {
			where := ""
			if f.File != "" {
				where = " at " + placeOf(f.Position)
			} else if age := t.age(g[i : i+1]); age != "" && f.Severity != reason.Info {
				where = ", for " + age
			}
			t.Paragraph(heading, fmt.Sprintf("%s: %s%s. %s", nameOf(f.hpa), f.Reason, where, f.Message))
		}
	}
}
