package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
)

// TestTheMorningAfter raises a maximum, and asks what happened: of the exporter that watched, and of a later one.
func TestTheMorningAfter(t *testing.T) {
	r := newRig(t)
	first := observe(t, "the first exporter", r.exporter(t))
	instance := r.play(t, "timeline", "maxed-out")[0]
	eventually(t, func() error { return first.shows(instance) })

	tells := func(exporter *testbed.Exporter, recalled bool, phrases ...string) error {
		_, body, err := exporter.Get(t.Context(), "/api/v1/hpas/"+instance.Name+"/"+instance.HPANames()[0])
		if err != nil {
			return err
		}
		var one struct {
			Timeline []struct {
				Text     string
				Recalled bool
			}
		}
		if err := json.Unmarshal([]byte(body), &one); err != nil {
			return err
		}
		for _, event := range one.Timeline {
			if len(phrases) > 0 && event.Recalled == recalled && strings.Contains(event.Text, phrases[0]) {
				phrases = phrases[1:]
			}
		}
		if len(phrases) > 0 {
			return fmt.Errorf("%q is not in its place in %+v", phrases[0], one.Timeline)
		}
		return nil
	}
	testbed.Check(t, r.Patch(t.Context(), "testbed", instance.HPAs[0], "spec: {maxReplicas: 20}"))
	eventually(t, func() error {
		return tells(first.Exporter, false, "MaxedOut began", "maximum was changed from 3 to 20", "Scaled from 3 to")
	})
	for _, message := range []string{"A problem started.", "A problem ended."} {
		isLine := func(line string) bool {
			return strings.Contains(line, message) && strings.Contains(line, instance.Name+"/") && strings.Contains(line, "MaxedOut")
		}
		eventually(t, func() error {
			if !slices.ContainsFunc(strings.Split(first.Log(), "\n"), isLine) {
				return fmt.Errorf("the log lacks %q", message)
			}
			return nil
		})
	}

	later := r.exporter(t)
	eventually(t, func() error { return tells(later, true, "Scaled to 3, as CPU was above its target", "Scaled to") })
}
