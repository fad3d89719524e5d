package remedy

import (
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// Resume is the fix for a pause. It goes by who wrote the annotation, since a deployment tool
// leaves alone one that is not in its manifests.
func (p *Planner) Resume(pause snapshot.Pause) Fix {
	s := p.Scaler
	fix := Advise("Nothing, if that is intended. To resume, take the annotation off ScaledObject %s.", s.Name)
	unpause := p.Kubectl("annotate", p.ScalerResource(), string(pause)+"-")
	programs := slices.DeleteFunc(slices.Clone(s.PausedBy), isByHand)
	switch {
	case len(s.PausedBy) > 0 && len(programs) == 0:
		return fix.Run(unpause)
	case slices.Contains(programs, "flagger") && s.Owner.Group != flaggerGroup:
		return Advise("Nothing: Flagger parks its canary this way between releases, and resumes it for the next one.")
	case len(programs) > 0 && !s.PauseInManifest:
		return Advise("Nothing, if that is intended. The pause was set by %[1]s, which may lift it or set it again: "+
			"to resume, go through %[1]s.", prose.List(programs))
	case s.PauseInManifest && s.Delivery == nil:
		fix = fix.and("If its manifest has the annotation, take it out there too.")
	}
	return p.OnScaler(fix, unpause)
}

// isByHand reports whether a field manager is one that a person edits a live object with. A web console
// writes under the browser's name, and Lens under that of its HTTP library.
func isByHand(manager string) bool {
	edits := []string{"kubectl-annotate", "kubectl-edit", "kubectl-patch", "k9s", "headlamp", "node-fetch", "Mozilla"}
	return slices.ContainsFunc(edits, func(name string) bool { return strings.HasPrefix(manager, name) })
}
