package remedy

import (
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// retargetCopies is the fix for autoscalers that were copied, renamed and left on the original's target.
// It has no command: a name is a good hint, and too little to hand a workload's count to an HPA.
func (p *Planner) retargetCopies(all []*snapshot.HPA) (fix Fix, copied bool) {
	if len(all) > prose.MostNamed {
		return fix, false
	}
	patterns := namePatterns(all, p.HPA.Target.Name)
	copies := 0
	for _, hpa := range all {
		meant, found := p.workloadNamedBy(writtenName(hpa), patterns)
		if !found {
			continue
		}
		copies++
		one := Advise("%s looks like a copy that kept its target, and %s has no autoscaler. Set its %s.",
			sourceOf(hpa), meant.Ref(), describeReference(meant))
		if !hpa.OwnedByKEDA() {
			one = one.On("HPA "+hpa.Name, hpa.Owner, hpa.Delivery)
		}
		fix = fix.followedBy(one)
	}
	if len(all)-copies > 1 {
		return fix.and("Merge those that are meant for %s into one.", p.TargetName()), copies > 0
	}
	return fix.and("If it is meant for %s after all, merge the two into one.", p.TargetName()), copies > 0
}

// writtenName is the name that the user gave an autoscaler.
func writtenName(hpa *snapshot.HPA) string {
	if hpa.OwnedByKEDA() {
		return hpa.Owner.Name
	}
	return hpa.Name
}

// namePattern is what an autoscaler's name has around that of its workload.
type namePattern struct{ prefix, suffix string }

// namePatterns returns the usual patterns, and those that these autoscalers follow.
func namePatterns(all []*snapshot.HPA, target string) []namePattern {
	patterns := []namePattern{{}, {prefix: "hpa-"}, {suffix: "-hpa"}, {suffix: "-autoscaler"}, {suffix: "-scaler"}}
	for _, hpa := range all {
		if prefix, suffix, follows := strings.Cut(writtenName(hpa), target); follows {
			patterns = append(patterns, namePattern{prefix, suffix})
		}
	}
	return patterns
}

// workloadNamedBy finds the workload with no autoscaler that an autoscaler's name points to.
func (p *Planner) workloadNamedBy(name string, patterns []namePattern) (snapshot.Other, bool) {
	others := p.Target.Others
	for _, pattern := range patterns {
		rest, hasPrefix := strings.CutPrefix(name, pattern.prefix)
		workload, hasSuffix := strings.CutSuffix(rest, pattern.suffix)
		if !hasPrefix || !hasSuffix || workload == p.HPA.Target.Name {
			continue
		}
		i, _ := slices.BinarySearchFunc(others, workload, func(other snapshot.Other, name string) int {
			return strings.Compare(other.Name, name)
		})
		for ; i < len(others) && others[i].Name == workload; i++ {
			if others[i].Kind.Scalable && !others[i].Taken {
				return others[i], true
			}
		}
	}
	return snapshot.Other{}, false
}
