package terminal

import (
	"bufio"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"hpa-doctor/internal/reason"
)

// Screen is somewhere to print.
type Screen struct {
	io.Writer
	// Colour allows escape sequences.
	Colour bool
	// Width is where prose wraps. It is 0 off a terminal, so that a line stays whole for grep.
	Width int
}

// NewScreen uses colour only on a terminal, and not when NO_COLOR is set.
func NewScreen(w io.Writer) Screen {
	const narrowest, widest = 40, 120
	screen := Screen{Writer: w}
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return screen
	}
	screen.Colour, screen.Width = os.Getenv("NO_COLOR") == "", widest
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		screen.Width = min(max(width, narrowest), widest)
	}
	return screen
}

// style is the parameters of an escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "1;33"
	cyan   style = "36"
)

var severityStyles = map[reason.Severity]style{reason.Critical: red, reason.Warning: yellow, reason.Info: faint}

// span is text in one style.
type span struct {
	style
	text string
}

// page is the only way to a Screen, and cleans all that it prints.
type page struct {
	Screen
	out *bufio.Writer
	// gap asks for an empty line before the next one.
	gap, started bool
}

func newPage(screen Screen) *page { return &page{Screen: screen, out: bufio.NewWriter(screen)} }

func (p *page) line(spans ...span) {
	text := ""
	if p.gap && p.started {
		text = "\n"
	}
	for _, s := range spans {
		s.text = Clean(s.text)
		if p.Colour && s.style != plain && s.text != "" {
			s.text = "\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m"
		}
		text += s.text
	}
	p.gap, p.started = false, true
	_, _ = p.out.WriteString(strings.TrimRight(text, " ") + "\n") // Flush reports the error
}

// paragraph wraps text, and hangs it to the right of its heading.
func (p *page) paragraph(heading span, text string) {
	indent := utf8.RuneCountInString(heading.text)
	row, used := "", indent
	for word := range strings.FieldsSeq(Clean(text)) {
		size := utf8.RuneCountInString(word)
		if p.Width > 0 && row != "" && used+size >= p.Width {
			p.line(heading, span{text: row})
			heading, row, used = span{text: strings.Repeat(" ", indent)}, "", indent
		}
		row, used = row+word+" ", used+size+1
	}
	p.line(heading, span{text: row})
}

// table aligns columns, which text/tabwriter cannot do around escape sequences.
// It drops those that are empty below the header.
func (p *page) table(header []string, rows [][]span) {
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i].text = Clean(row[i].text)
			if size := utf8.RuneCountInString(row[i].text); size > 0 {
				widths[i] = max(widths[i], size, len(header[i]))
			}
		}
	}
	titles := make([]span, len(header))
	for i, title := range header {
		titles[i] = span{faint, title}
	}
	for _, row := range append([][]span{titles}, rows...) {
		var spans []span
		for i, cell := range row {
			if widths[i] > 0 {
				padding := widths[i] + 2 - utf8.RuneCountInString(cell.text)
				spans = append(spans, cell, span{text: strings.Repeat(" ", padding)})
			}
		}
		p.line(spans...)
	}
}
