package terminal

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// Detail says how much the text tells.
type Detail struct {
	// Info tells deliberate states in full, like other problems.
	Info bool
	// Wide lists every HPA, healthy ones too.
	Wide bool
	// Explain says why each HPA runs the count that it runs.
	Explain bool
}

// Text prints a table of the problems, worst first; each one's cause, evidence and fix; and a line on the rest.
func Text(screen Screen, r *Result, detail Detail) error {
	t := text{page: newPage(screen), Result: r, Detail: detail}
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
	t.gap = true
	t.briefly(span{yellow, "Too young to tell: "}, findingsOf(r.HPAs, youngProblems))
	t.briefly(span{faint, "Info: "}, brief)
	t.caveats()
	t.summary()
	return t.out.Flush()
}

type text struct {
	*page
	*Result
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
	rows := make([][]span, len(groups))
	for i, g := range groups {
		culprit := g[0].Culprit
		if g.varies(culpritOf) {
			culprit = "several"
		}
		rows[i] = []span{
			{severityStyles[g[0].Severity], string(g[0].Severity)},
			{text: g.subject()},
			{text: string(g[0].Reason)},
			{text: culprit},
			{text: t.age(g)},
		}
	}
	t.table([]string{"SEVERITY", "HPA", "REASON", "CULPRIT", "AGE"}, rows)
}

// label names a paragraph below a heading.
func label(name string) span { return span{faint, fmt.Sprintf("  %-10s", name)} }

// problem tells a group's cause, evidence and fix.
func (t *text) problem(g group) {
	first := g[0]
	severity := span{severityStyles[first.Severity], strings.ToUpper(string(first.Severity))}
	t.gap = true
	t.line(severity, span{text: " "}, span{bold, g.subject() + ": " + string(first.Reason)})
	switch {
	case len(g) > 1:
		t.paragraph(label("HPAs"), t.members(g))
	case first.hpa.HPAMissing && first.File == "":
		t.paragraph(label("Owner"), "ScaledObject "+first.hpa.OwnerName+", which has no HPA at present.")
	}
	if first.File != "" {
		t.line(label("Where"), span{text: t.place(first.Position)})
	}
	for _, position := range first.Copies {
		t.line(label(""), span{text: t.place(position)})
	}
	t.paragraph(label("Cause"), first.Reason.Spec().Meaning)
	evidence := first.Message
	if g.varies(func(f finding) string { return f.Message + f.Fix }) {
		evidence = "For " + nameOf(first.hpa) + ": " + evidence
	}
	t.paragraph(label("Evidence"), evidence)
	t.paragraph(label("Fix"), first.Advice())
	if first.Command != "" {
		// Never wrapped, so that it can be pasted.
		t.line(span{text: label("").text}, span{cyan, cleanCommand(first.Command)})
	}
	if g.varies(func(f finding) string { return f.Fix }) {
		t.paragraph(label(""), "To see another's evidence and fix, run check with its namespace and name.")
	}
}

// members lists the HPAs of a group, with what sets each apart.
func (t *text) members(g group) string {
	shown := min(len(g), 10)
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
			marks = append(marks, t.place(f.Position))
		}
		names[i] = nameOf(f.hpa)
		if len(marks) > 0 {
			names[i] += " (" + strings.Join(marks, ", ") + ")"
		}
	}
	if shown < len(g) {
		return fmt.Sprintf("%s and %d more, which -o wide lists", strings.Join(names, ", "), len(g)-shown)
	}
	return strings.Join(names, ", ")
}

// briefly gives each finding a line, or each reason when it has many.
func (t *text) briefly(heading span, findings []finding) {
	const many = 4
	for _, g := range byReason(findings) {
		if len(g) >= many {
			spec := g[0].Reason.Spec()
			t.paragraph(heading, fmt.Sprintf("%s: %s. %s %s.", g.subject(), spec.Reason, spec.Meaning, t.members(g)))
			continue
		}
		for i, f := range g {
			aside := ""
			if f.File != "" {
				aside = " at " + t.place(f.Position)
			} else if age := t.age(g[i : i+1]); age != "" && f.Severity != reason.Info {
				aside = ", for " + age
			}
			t.paragraph(heading, fmt.Sprintf("%s: %s%s. %s", nameOf(f.hpa), f.Reason, aside, f.Message))
		}
	}
}
