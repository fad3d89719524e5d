package terminal

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/safetext"
)

// Style is the parameters of an escape sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "1;33"
	Cyan   Style = "36"
)

var severityStyles = map[reason.Severity]Style{reason.Critical: Red, reason.Warning: Yellow, reason.Info: Faint}

// Span is text in one style.
type Span struct {
	Style
	text string
}

// In returns text in this style.
func (s Style) In(text string) Span { return Span{s, text} }

// blank takes up as much room as the span.
func (s Span) blank() Span { return Span{text: strings.Repeat(" ", utf8.RuneCountInString(s.text))} }

// Label names a paragraph below a heading.
func Label(name string) Span { return Faint.In(fmt.Sprintf("  %-10s", name)) }

// Page is the only way to a Screen, and cleans all that it prints.
type Page struct {
	Screen
	out *bufio.Writer
	// gap asks for an empty line before the next one.
	gap, started bool
}

// NewPage returns an empty page.
func NewPage(screen Screen) *Page { return &Page{Screen: screen, out: bufio.NewWriter(screen)} }

// Line prints spans on one line, which is never wrapped.
func (p *Page) Line(spans ...Span) {
	cleaned := make([]Span, len(spans))
	for i, s := range spans {
		cleaned[i] = s.In(safetext.Line(s.text, safetext.MaxText))
	}
	p.write(cleaned...)
}

// write is for spans that are known to be printable.
func (p *Page) write(spans ...Span) {
	text := ""
	if p.gap && p.started {
		text = "\n"
	}
	for _, s := range spans {
		if p.Colour && s.Style != Plain && strings.TrimSpace(s.text) != "" {
			s.text = "\x1b[" + string(s.Style) + "m" + s.text + "\x1b[0m"
		}
		text += s.text
	}
	p.gap, p.started = false, true
	_, _ = p.out.WriteString(strings.TrimRight(text, " ") + "\n") // Flush reports the error
}

// Paragraph wraps text, and hangs it to the right of its heading.
func (p *Page) Paragraph(heading Span, text string) {
	indent := utf8.RuneCountInString(heading.text)
	row, used := "", indent
	for word := range strings.FieldsSeq(Clean(text)) {
		size := utf8.RuneCountInString(word)
		if p.Width > 0 && row != "" && used+size >= p.Width {
			p.Line(heading, Span{text: row})
			heading, row, used = heading.blank(), "", indent
		}
		row, used = row+word+" ", used+size+1
	}
	p.Line(heading, Span{text: row})
}

// Table aligns columns, which text/tabwriter cannot do around escape sequences.
// It drops those that are empty below the header.
func (p *Page) Table(header []string, rows [][]Span) {
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i].text = safetext.Line(Clean(row[i].text), safetext.MaxName)
			if size := utf8.RuneCountInString(row[i].text); size > 0 {
				widths[i] = max(widths[i], size, len(header[i]))
			}
		}
	}
	titles := make([]Span, len(header))
	for i, title := range header {
		titles[i] = Span{Faint, title}
	}
	for _, row := range append([][]Span{titles}, rows...) {
		var spans []Span
		for i, cell := range row {
			if widths[i] > 0 {
				padding := widths[i] + 2 - utf8.RuneCountInString(cell.text)
				spans = append(spans, cell, Span{text: strings.Repeat(" ", padding)})
			}
		}
		p.Line(spans...)
	}
}

// Command prints a line for the shell. It is never wrapped or cut, so that it can be pasted.
// One with a control character is left out: without that character it could name another object.
func (p *Page) Command(command string) {
	if safetext.Printable(command) {
		p.write(Label(""), Cyan.In(command))
	}
}

// Gap asks for an empty line before the next one.
func (p *Page) Gap() { p.gap = true }

// Flush ends the page, and returns the first error in writing it.
func (p *Page) Flush() error { return p.out.Flush() }
