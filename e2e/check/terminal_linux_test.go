package check

import (
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
)

func TestColourOnlyOnATerminal(t *testing.T) {
	s, script := withFiles(t), testbed.Require(t, "script", "util-linux")
	for env, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		s.env = []string{"TERM=xterm", "NO_COLOR=", "SHELL=/bin/sh", "DOCTOR=" + s.binary, env}
		o := s.run(script, "--quiet", "--return", "--command", `"$DOCTOR" check -f critical.yaml`, "/dev/null")
		o.want(t, 1, "MissingRequests")
		if strings.Contains(o.stdout, "\x1b[1;31m") != coloured {
			t.Errorf("with %s: %q", env, o.stdout)
		}
	}
}
