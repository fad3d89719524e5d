// Package demo holds the recording behind --demo. `make record` renews its scenarios.
package demo

import (
	"bytes"
	_ "embed"
	"slices"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/recording"
	"hpa-doctor/internal/report"
)

//go:embed demo.json.gz
var file []byte

// Fleet diagnoses the recording as if it had just ended. The founding incidents
// cannot all befall one cluster at once, so it is in several parts, shown together.
func Fleet(now time.Time, options engine.Options) (*report.Fleet, error) {
	parts, err := recording.Read(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	options.Logger = nil // the recording's problems are no news for this process's log
	whole := &report.Fleet{Ready: true, AsOf: now}
	for _, recorded := range parts {
		moved, err := recorded.EndingAt(now)
		if err != nil {
			return nil, err
		}
		part, err := moved.Replay(options, nil)
		if err != nil {
			return nil, err
		}
		options.Registerer = nil // an engine's own metrics can be registered only once
		whole.HPAs = append(whole.HPAs, part.HPAs...)
		whole.Sources, whole.MetricsAPIs = part.Sources, part.MetricsAPIs
	}
	slices.SortFunc(whole.HPAs, report.ByName)
	return whole, nil
}
