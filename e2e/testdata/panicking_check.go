package diagnose

import "strings"

// TestFaults overlays this file on internal/diagnose, to see a real process survive a panicking check.
func init() {
	checks = append([]check{func(v *facts) []finding {
		if strings.HasPrefix(v.HPA.Name, "panic-") {
			panic("injected fault")
		}
		return nil
	}}, checks...)
}
