package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"hpa-doctor/internal/snapshot"
)

// This file works out which workload a broken reference was meant for.

// retarget points the HPA at another workload. That hands it the workload's count at
// once, so there is a command only for a sure match whose count is within the bounds.
func (v *facts) retarget(other snapshot.Other, sure bool) fix {
	ref := fmt.Sprintf("scaleTargetRef to apiVersion %s, kind %s, name %s",
		other.Kind.APIVersion(), other.Kind.Kind, other.Name)
	replicas := other.Replicas
	switch {
	case !sure:
		return v.onHPA(advise("If that is the workload meant, set %s. Otherwise create %s, or delete this autoscaler.",
			ref, v.targetName()))
	case v.isManifest():
	case !replicas.Known:
		return v.onHPA(advise("Check that %d to %d replicas suit %s, then set %s.",
			v.HPA.Min, v.HPA.Max, other.Ref(), ref))
	case replicas.Value < v.HPA.Min || replicas.Value > v.HPA.Max:
		return v.onHPA(advise("%s has %s, outside the bounds of %d to %d. Review those first, then set %s.",
			other.Ref(), count(replicas.Value, "replica"), v.HPA.Min, v.HPA.Max, ref))
	}
	return v.setTarget(advise("Set %s.", ref), other.Kind, other.Name)
}

// namesake finds the target's name under another kind, preferring one that scales.
func (v *facts) namesake() (found snapshot.Other, ok bool) {
	for _, other := range v.Target.Others {
		better := !ok || other.Kind.Scalable && !found.Kind.Scalable
		if other.Name == v.HPA.Target.Name && other.Kind != v.Target.Kind && better {
			found, ok = other, true
		}
	}
	return found, ok
}

// meantKind guesses the kind from its spelling, and else from a workload of the target's name.
func (v *facts) meantKind() (snapshot.Kind, bool) {
	ref, served := v.HPA.Target, v.Target.ScalableKinds
	namesake, hasNamesake := v.namesake()
	hasNamesake = hasNamesake && namesake.Kind.Scalable
	names := make([]string, len(served))
	for i, kind := range served {
		names[i] = kind.Kind
	}
	spelt, ok := nearest(ref.Kind, names)
	if !ok || hasNamesake && namesake.Kind.Kind == spelt {
		return namesake.Kind, hasNamesake
	}
	// Several groups may have a kind of that name: the group as written wins, then the built-in one.
	for _, group := range []string{ref.Group, "apps"} {
		inGroup := func(k snapshot.Kind) bool { return k.Kind == spelt && k.Group == group }
		if i := slices.IndexFunc(served, inGroup); i >= 0 {
			return served[i], true
		}
	}
	return served[slices.Index(names, spelt)], true
}

// ownName is the name that the user gave the autoscaler.
func (v *facts) ownName() string {
	if v.HPA.OwnedByKEDA() {
		return v.HPA.Owner.Name
	}
	return v.HPA.Name
}

func isFree(other snapshot.Other) bool { return other.Kind.Scalable && !other.Taken }

// freeWorkload finds a workload of that name that can be scaled and has no HPA.
func (v *facts) freeWorkload(name string) (snapshot.Other, bool) {
	for _, other := range v.Target.Others {
		if other.Name == name && isFree(other) {
			return other, true
		}
	}
	return snapshot.Other{}, false
}

func (v *facts) nearestFree() (snapshot.Other, bool) {
	var free []string
	for _, other := range v.Target.Others {
		if isFree(other) {
			free = append(free, other.Name)
		}
	}
	if near, ok := nearest(v.HPA.Target.Name, free); ok {
		return v.freeWorkload(near)
	}
	return snapshot.Other{}, false
}

// targetMisnamed reports whether files lack the target, hold a workload with no
// autoscaler that it was surely meant to be, and no status says that it is there after all.
func (v *facts) targetMisnamed() bool {
	partial := v.HPA.File != nil && v.HPA.File.Partial
	scalerReady := v.Scaler != nil && v.Scaler.Ready.True()
	if !v.Offline || v.Target.State != snapshot.TargetAbsent || v.status.Able.True() || scalerReady || partial {
		return false
	}
	namesake, hasNamesake := v.namesake()
	near, hasNear := v.nearestFree()
	_, hasOwn := v.freeWorkload(v.ownName())
	return hasNamesake && !namesake.Taken || hasNear && isSlip(v.HPA.Target.Name, near.Name) || hasOwn
}

// nearest returns the candidate that name most likely stands for, if one stands out.
func nearest(name string, candidates []string) (string, bool) {
	best, bestDistance, tied := "", math.MaxInt, false
	for _, candidate := range candidates {
		distance, near := nearness(strings.ToLower(name), strings.ToLower(candidate))
		switch {
		case !near || candidate == best:
		case distance < bestDistance:
			best, bestDistance, tied = candidate, distance, false
		case distance == bestDistance:
			tied = true
		}
	}
	return best, best != "" && !tied
}

// slip is the most edits that a slip of the keys makes.
const slip = 2

// nearness ranks a slip of the keys before a name that gained or lost a prefix or suffix.
func nearness(a, b string) (distance int, near bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	if extra := len(b) - len(a); extra <= slip {
		distance = levenshtein.ComputeDistance(a, b)
		if distance <= slip && distance < len(a) {
			return distance, true
		}
	}
	return slip + 1, a != "" && (strings.HasPrefix(b, a+"-") || strings.HasSuffix(b, "-"+a))
}

// isSlip reports whether two names differ by a slip of the keys. Names that differ
// in a number or a one-letter part, as api-v1 and api-v2 or shard-a and shard-b do, are two workloads.
func isSlip(a, b string) bool {
	distance, near := nearness(a, b)
	// Two changes make another word of a short name, unless they only swap letters.
	const shortName = 8
	swapped := slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
	plausible := distance == 1 || distance == slip && (swapped || len(a) >= shortName)
	return near && plausible && serialMark.ReplaceAllString(a, "") != serialMark.ReplaceAllString(b, "")
}

var serialMark = regexp.MustCompile(`\d+|-[a-z]{1,2}$`)

// targetOnceExisted reports whether the HPA has worked with the name that it has now, which is then no slip.
func (v *facts) targetOnceExisted() bool {
	const fewSyncs = time.Minute
	worked := v.status.Active.Status != "" || v.status.LastScale != 0
	return worked && v.status.Able.Changed.Time().Sub(v.HPA.SpecWritten.Time()) > fewSyncs
}
