package terminal

import (
	"slices"

	"hpa-doctor/internal/manifest"
)

// Notes prints what was skipped in the input, or read in a way that may surprise.
// For output that has no line on what was not checked, it can add that.
func Notes(screen Screen, r *Result, withUnchecked bool) error {
	var notes []manifest.Remark
	if r.Input != nil {
		notes = slices.Clip(r.Input.Notes)
	}
	if line := r.unchecked(); withUnchecked && line != "" {
		notes = append(notes, manifest.Remark{Message: "not checked: " + line})
	}
	return remarks(screen, r, span{faint, "note: "}, notes)
}

// Errors prints what could not be read, or what the API server would reject.
func Errors(screen Screen, r *Result) error {
	return remarks(screen, r, span{red, "error: "}, r.InputErrors())
}

// remarks takes a compiler's form, which editors and CI logs turn into links.
func remarks(screen Screen, r *Result, severity span, list []manifest.Remark) error {
	p := newPage(screen)
	for _, remark := range list {
		place := r.place(remark.Position)
		if place != "" {
			place += ": "
		}
		p.line(span{bold, place}, severity, span{text: remark.Message})
	}
	return p.out.Flush()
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

// Clear takes the line off a terminal.
func (p *Progress) Clear() {
	if p.Width > 0 && p.stage != "" {
		_, _ = p.Write([]byte("\r\x1b[K"))
	}
	p.stage = ""
}
