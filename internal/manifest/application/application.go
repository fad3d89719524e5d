// Package application works out which objects of an input are applied together.
package application

import (
	"path/filepath"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
)

// maxVersions limits the versions of a target with which one autoscaler is checked.
const maxVersions = 64

// Part is the objects of one file, or of one build.
type Part struct {
	*source.Source
	Objects []*admission.Object
	// Built means that it is an overlay's build, a chart's render or a delivered folder, and so an application already.
	Built bool
	// Delivered means that Flux or Argo CD applies it, and others to the same cluster.
	Delivered bool
	// Within is the part that defines its delivery.
	Within *Part
	// Partial means that something was left out of it, and Unsettled that this may change any object.
	Partial, Unsettled bool
	// ChartAlone means that it is a chart rendered for no release, so that the release's namespace is a guess.
	ChartAlone bool
}

// Options says what is known of the input as a whole.
type Options struct {
	// Namespace is that of the objects that name none. It is only a guess unless NamespaceGiven.
	Namespace      string
	NamespaceGiven bool
	// AllRead means that nothing was left out in which a target may be.
	AllRead bool
}

// Grouping is each application that has an autoscaler, with what it needs from the rest of the input.
type Grouping struct {
	Applications  []*admission.Set
	Errors, Notes []report.Remark
}

// grouper finds objects in the whole input.
type grouper struct {
	Grouping
	Options
	partOf map[*source.Source]*Part
	setOf  map[*source.Source]*admission.Set
	// defining is by an object's own key, and serving by what it bears on.
	defining, serving map[admission.Key][]*admission.Object
	// unscaled has the workloads of the sets with no autoscaler, by namespace.
	unscaled map[string]*unscaledWorkloads
	makers   makers
}

// Group divides the parts into applications.
func Group(parts []*Part, options Options) Grouping {
	g := &grouper{
		Options: options, partOf: map[*source.Source]*Part{}, setOf: map[*source.Source]*admission.Set{},
		defining: map[admission.Key][]*admission.Object{}, serving: map[admission.Key][]*admission.Object{},
		makers: makers{},
	}
	for _, part := range parts {
		g.add(part)
	}
	files := slices.DeleteFunc(slices.Clone(parts), func(part *Part) bool { return part.Built })
	g.mergeFiles(files)
	if g.AllRead && len(files) == len(parts) {
		g.findUnscaled(files)
	}
	done := map[*admission.Set]bool{}
	for _, part := range parts {
		set := g.setOf[part.Source]
		if !done[set] && set.Has((*admission.Object).Scales) {
			g.complete(set)
		}
		done[set] = true
	}
	return g.Grouping
}

func (g *grouper) add(part *Part) {
	set := admission.NewSet(part.Objects...)
	set.Unsettled = part.Unsettled
	g.partOf[part.Source], g.setOf[part.Source] = part, set
	for _, o := range part.Objects {
		g.defining[o.Key] = append(g.defining[o.Key], o)
		g.serving[o.Serves] = append(g.serving[o.Serves], o)
		g.makers.add(o)
	}
}

// complete makes an application of a set, once for each version of a target that it has to borrow.
func (g *grouper) complete(set *admission.Set) {
	for round, rounds := 0, 1; round < rounds; round++ {
		app := admission.NewSet(set.Objects...)
		app.Unsettled = set.Unsettled
		var lacking []*admission.Object
		for i := 0; i < len(app.Objects); i++ { // it grows, as a borrowed Rollout may have a target too
			o := app.Objects[i]
			switch versions := g.targets(o, app); {
			case len(versions) > maxVersions:
				tooMany := document.Remarkf(o.At, "over %d files define its target; check fewer", maxVersions)
				g.Errors = append(g.Errors, tooMany)
			case len(versions) > 0:
				app.Add(versions[round%len(versions)])
				rounds = max(rounds, len(versions))
			case o.Scales() && !o.Rejected && app.ByKey[o.Target] == nil:
				lacking = append(lacking, o)
			}
		}
		g.explainAbsentTargets(lacking, app)
		g.addSupport(app)
		g.Applications = append(g.Applications, app)
	}
}

// targets returns the nearest definitions of a target that a set lacks.
func (g *grouper) targets(o *admission.Object, set *admission.Set) []*admission.Object {
	if o.Target.Name == "" || set.ByKey[o.Target] != nil {
		return nil
	}
	outOfReach := func(other *admission.Object) bool { return !g.reaches(o, other) }
	return Closest(o, slices.DeleteFunc(slices.Clone(g.defining[o.Target]), outOfReach))
}

// reaches reports whether one object can be applied with another. A build is whole,
// but for the files that were named, its own releases, and what is delivered beside it.
func (g *grouper) reaches(o, other *admission.Object) bool {
	ours, theirs := g.partOf[o.Source], g.partOf[other.Source]
	switch {
	case !ours.Built || theirs.Within == ours:
		return true
	case !theirs.Built:
		return theirs.Named || ours.Delivered
	}
	return ours.Delivered && theirs.Delivered
}

// addSupport adds the LimitRanges, quotas, claims, VPAs and CRDs that bear on an application.
func (g *grouper) addSupport(app *admission.Set) {
	// anchor is the object whose path tells best which environment this is.
	anchor := app.Objects[slices.IndexFunc(app.Objects, (*admission.Object).Scales)]
	target := app.ByKey[anchor.Target]
	if target != nil && len(g.defining[anchor.Target]) > len(g.defining[anchor.Key]) {
		anchor = target
	}
	for wanted := range app.Wanted() {
		offers := map[admission.Key][]*admission.Object{}
		for _, o := range g.serving[wanted] {
			if app.ByKey[o.Key] == nil && g.supports(o, anchor) {
				offers[o.Key] = append(offers[o.Key], o)
			}
		}
		for _, versions := range offers {
			app.Add(Closest(anchor, versions)[0])
		}
	}
}

func (g *grouper) supports(o, anchor *admission.Object) bool {
	part, own := g.partOf[o.Source], g.partOf[anchor.Source]
	switch {
	case own.Within == part:
		return true
	case !g.reaches(anchor, o) || part.Built && !part.Delivered:
		return false
	case part.Named && !part.Built:
		return true
	}
	// Beside other workloads it is theirs, unless it is cluster-wide or the LimitRange of a named namespace.
	forAll := o.Namespace == "" || o.Limits != nil && o.Namespace != g.Namespace
	shared := forAll || part.Dir == own.Dir || !g.setOf[o.Source].Has((*admission.Object).MakesPods)
	// One environment's is not another's.
	return shared && slices.Contains(Closest(o, g.defining[anchor.Key]), anchor)
}

// Closest returns the candidates whose paths begin most like an object's. Shared words break
// a tie, as between web-dev.yaml and web-prod.yaml for hpa-prod.yaml.
func Closest(o *admission.Object, candidates []*admission.Object) (winners []*admission.Object) {
	best := 0
	for _, candidate := range candidates {
		score := closeness(o.Source, candidate.Source)
		if score > best {
			best, winners = score, nil
		}
		if score == best {
			winners = append(winners, candidate)
		}
	}
	return winners
}

func closeness(ours, theirs *source.Source) int {
	folders := 0
	for i := 0; i < min(len(ours.RealPath), len(theirs.RealPath)) && ours.RealPath[i] == theirs.RealPath[i]; i++ {
		if ours.RealPath[i] == filepath.Separator {
			folders++
		}
	}
	words := 0
	for _, word := range ours.Words {
		if slices.Contains(theirs.Words, word) {
			words++
		}
	}
	return folders*(len(ours.Words)+1) + words // so that a folder outweighs all the words
}
