package terminal

import (
	"io"
	"os"

	"golang.org/x/term"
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
