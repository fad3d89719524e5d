package terminal

import (
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
)

// Notes prints what was skipped, or read in a way that may surprise.
func Notes(screen Screen, r *report.Outcome, detail Detail) error {
	notes := slices.Concat(skippedNotes(r.Skipped, detail.Wide), r.Notes)
	switch {
	case detail.ForPrograms:
		if line := unchecked(r); line != "" {
			notes = append(notes, report.Remark{Message: "not checked: " + line})
		}
	case detail.Wide:
		notes = append(notes, r.MinorNotes...)
	case len(r.MinorNotes) > 0:
		message := "-o wide adds " + prose.Count(len(r.MinorNotes), "note") + " on files that hold no autoscaler"
		notes = append(notes, report.Remark{Message: message})
	}
	return remarks(screen, Span{Faint, "note: "}, notes)
}

// skippedNotes has a line for each of the first, and one for the rest.
func skippedNotes(skipped []report.Skipped, all bool) []report.Remark {
	shown := min(len(skipped), mostListed)
	if all {
		shown = len(skipped)
	}
	var notes []report.Remark
	for _, s := range skipped[:shown] {
		notes = append(notes, s.Remark)
	}
	if rest := skipped[shown:]; len(rest) > 0 {
		message := "also not checked: " + countByKind(rest) + ", which -o wide lists"
		notes = append(notes, report.Remark{Message: message})
	}
	return notes
}

// Errors prints what could not be read, or what the API server would reject.
func Errors(screen Screen, r *report.Outcome) error {
	return remarks(screen, Span{Red, "error: "}, r.Errors)
}

// remarks takes a compiler's form, which editors and CI logs turn into links.
func remarks(screen Screen, severity Span, list []report.Remark) error {
	p := NewPage(screen)
	for _, remark := range list {
		place := placeOf(remark.Position)
		if place != "" {
			place += ": "
		}
		p.Line(Span{Bold, place}, severity, Span{text: Clean(remark.Message)})
	}
	return p.Flush()
}

// Progress tells of a wait. A terminal gets one line that is rewritten; a log gets each new stage.
type Progress struct {
	Screen
	stage string
}

// Show tells the stage, and on a terminal a detail that keeps changing.
func (p *Progress) Show(stage, detail string) {
	line := []rune(Clean(stage + detail))
	switch {
	case p.Width > 0:
		_, _ = p.Write([]byte("\r\x1b[K" + string(line[:min(len(line), p.Width-1)])))
	case stage != p.stage:
		_, _ = p.Write([]byte(Clean(stage) + "\n"))
	}
	p.stage = stage
}

// Rewrites reports whether each Show replaces the last, so that a detail costs no line.
func (p *Progress) Rewrites() bool { return p.Width > 0 }

// Clear takes the line off a terminal.
func (p *Progress) Clear() {
	if p.Width > 0 && p.stage != "" {
		_, _ = p.Write([]byte("\r\x1b[K"))
	}
	p.stage = ""
}
