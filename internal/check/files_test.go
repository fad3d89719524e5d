package check

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpa-doctor/internal/terminal"
)

func TestSlowInputShowsProgressUntilItIsInterrupted(t *testing.T) {
	for width, shows := range map[int]bool{80: true, 0: false} { // a log is told nothing of a wait for a pipe
		synctest.Test(t, func(t *testing.T) {
			stdin, writer := io.Pipe()
			defer writer.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var screen strings.Builder
			progress := &terminal.Progress{Screen: terminal.Screen{Writer: &screen, Width: width}}
			_, err := Files(ctx, []string{"-"}, stdin, Options{Progress: progress})
			if !errors.Is(err, errInterrupted) || strings.Contains(screen.String(), "standard input, 30s") != shows {
				t.Errorf("width %d: %v, after %q", width, err, screen.String())
			}
		})
	}
}
