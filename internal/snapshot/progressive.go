package snapshot

import (
	"strings"
)

// Progressive is a tool for progressive delivery, which parks a Deployment at zero and serves from pods of its own.
type Progressive uint8

// The tools.
const (
	NoProgressive Progressive = iota
	Flagger
	ArgoRollouts
)

// PrimarySuffix ends the name of the copy that Flagger serves from.
const PrimarySuffix = "-primary"

// ProgressiveAmong returns the tool that one of some field managers stands for.
func ProgressiveAmong(managers []string) Progressive {
	for _, manager := range managers {
		switch {
		case strings.Contains(manager, "flagger"):
			return Flagger
		case strings.Contains(manager, "rollouts"):
			return ArgoRollouts
		}
	}
	return NoProgressive
}

// ParkedBy returns the tool that last set the target's replicas, itself or through a pause of KEDA.
func (e *Evidence) ParkedBy() Progressive {
	if s := e.Scaler; s != nil && s.Stopped() {
		return ProgressiveAmong(s.PausedBy)
	}
	if e.Target.Workload == nil {
		return NoProgressive
	}
	return ProgressiveAmong(e.Target.Workload.Writers)
}
