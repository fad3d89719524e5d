package diagnose

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"hpa-doctor/internal/names"
	"hpa-doctor/internal/snapshot"
)

// findNamesake finds the target's name under another kind, preferring one that scales.
func findNamesake(v *facts) (found snapshot.Other, ok bool) {
	for _, other := range v.Target.Candidates {
		better := !ok || other.Kind.Scalable && !found.Kind.Scalable
		if other.Name == v.HPA.Target.Name && other.Kind != v.Target.Kind && better {
			found, ok = other, true
		}
	}
	return found, ok
}

// meantKind guesses the kind from its spelling, and else from a workload of the target's name.
func meantKind(v *facts) (snapshot.Kind, bool) {
	ref, served := v.HPA.Target, v.Target.ScalableKinds
	namesake, hasNamesake := findNamesake(v)
	hasNamesake = hasNamesake && namesake.Kind.Scalable
	kinds := make([]string, len(served))
	for i, kind := range served {
		kinds[i] = kind.Kind
	}
	spelt, ok := nearest(ref.Kind, kinds)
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
	return served[slices.Index(kinds, spelt)], true
}

// ownName is the name that the user gave the autoscaler.
func ownName(v *facts) string {
	if v.HPA.OwnedByKEDA() {
		return v.HPA.Owner.Name
	}
	return v.HPA.Name
}

func isFree(other snapshot.Other) bool { return other.Kind.Scalable && !other.Taken }

// freeWorkload finds a workload of that name that can be scaled and has no HPA.
func freeWorkload(v *facts, name string) (snapshot.Other, bool) {
	for _, other := range v.Target.Candidates {
		if other.Name == name && isFree(other) {
			return other, true
		}
	}
	return snapshot.Other{}, false
}

func nearestFree(v *facts) (snapshot.Other, bool) {
	var free []string
	for _, other := range v.Target.Candidates {
		if isFree(other) {
			free = append(free, other.Name)
		}
	}
	if near, ok := nearest(v.HPA.Target.Name, free); ok {
		return freeWorkload(v, near)
	}
	return snapshot.Other{}, false
}

// targetMisnamed reports whether files lack the target, show that nothing
// else will make it, and no status says that it is there after all.
func targetMisnamed(v *facts) bool {
	file := cmp.Or(v.HPA.File, &snapshot.HPAFile{})
	works := v.Status.Able.True() || v.Scaler != nil && v.Scaler.Ready.True()
	if !v.Offline || v.Target.State != snapshot.TargetAbsent || works || file.Partial {
		return false
	}
	namesake, hasNamesake := findNamesake(v)
	if file.TargetMaker != "" {
		return hasNamesake && isFree(namesake) // the object that makes it is the one to scale
	}
	// Flagger makes this one beside the workload, and its Canary is often kept elsewhere.
	if original, isPrimary := strings.CutSuffix(v.HPA.Target.Name, snapshot.PrimarySuffix); isPrimary {
		if _, found := freeWorkload(v, original); found {
			return false
		}
	}
	near, hasNear := nearestFree(v)
	_, hasOwn := freeWorkload(v, ownName(v))
	slipped := hasNear && isSlip(v.HPA.Target.Name, near.Name)
	renamed := v.IsManifest() && len(renamedTo(v)) > 0 // a dump may be of a few objects only
	return file.TargetMissing || hasNamesake && !namesake.Taken || slipped || renamed || hasOwn
}

// renamedTo returns the workloads of the target's kind that have no HPA, and its name with a suffix gained or lost.
func renamedTo(v *facts) (found []string) {
	name := v.HPA.Target.Name
	for _, other := range v.Target.Candidates {
		suffixed := strings.HasPrefix(other.Name, name+"-") || strings.HasPrefix(name, other.Name+"-")
		if suffixed && isFree(other) && other.Kind == v.Target.Kind {
			found = append(found, other.Name)
		}
	}
	return found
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
const slip = names.MaxEdits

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
func targetOnceExisted(v *facts) bool {
	const fewSyncs = time.Minute
	worked := v.Status.Active.Status != "" || v.Status.LastScale != 0
	return worked && v.Status.Able.Changed.Time().Sub(v.HPA.SpecWritten.Time()) > fewSyncs
}
