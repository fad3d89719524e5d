package application

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
)

// rivals reports whether two definitions of an object belong to different applications.
func rivals(o, other *admission.Object) bool {
	return other != nil && o.Source != other.Source && (o.Scales() || o.DiffersFrom(other))
}

// merge joins two groups, unless they disagree.
func (x *index) merge(large, small *admission.Set) {
	if len(large.Objects) < len(small.Objects) {
		large, small = small, large
	}
	if large != small && !small.Has(func(o *admission.Object) bool { return rivals(o, large.ByKey[o.Key]) }) {
		for _, o := range small.Objects {
			x.groupOf[o.Source] = large
		}
		large.Add(small.Objects...)
		small.Objects = nil
	}
}

// index finds objects in the whole input.
type index struct {
	groupOf           map[*source.Source]*admission.Set
	namespace         string
	errors, notes     []report.Remark
	defining, serving map[admission.Key][]*admission.Object
	unscaled          []*admission.Object // the workloads of the groups that have no autoscaler
}

// Group returns each group that has an autoscaler, with what it needs from the others.
func Group(files, overlays []*Part, namespace string, allRead bool) (apps []*admission.Set, errors, notes []report.Remark) {
	x := &index{groupOf: map[*source.Source]*admission.Set{}, namespace: namespace, defining: map[admission.Key][]*admission.Object{}, serving: map[admission.Key][]*admission.Object{}}
	for _, s := range slices.Concat(files, overlays) {
		for _, o := range s.Objects {
			x.defining[o.Key], x.serving[o.Serves] = append(x.defining[o.Key], o), append(x.serving[o.Serves], o)
		}
		g := admission.NewSet(s.Objects...)
		g.Partial, g.Unsettled = s.Partial, s.Unsettled
		x.groupOf[s.Source] = g
	}
	dumped := map[*source.Source]bool{}
	for _, s := range files {
		dumped[s.Source] = len(s.Objects) > 0 && s.Objects[0].Dump
	}
	mergeByKey(x, files, func(s *source.Source) string { return s.Dir })
	for _, s := range files {
		for _, o := range s.Objects {
			if targets := x.targets(o, x.groupOf[s.Source]); len(targets) == 1 && !targets[0].Source.Built {
				x.merge(x.groupOf[s.Source], x.groupOf[targets[0].Source])
			}
		}
	}
	mergeByKey(x, files, func(s *source.Source) bool { return s.Named || dumped[s] }) // each of these is one input
	for _, s := range files {
		// Where something was not read, the true target may be there.
		if len(overlays) == 0 && allRead && !x.groupOf[s.Source].Has((*admission.Object).Scales) {
			x.unscaled = append(x.unscaled, s.Objects...)
		}
	}
	done := map[*admission.Set]bool{}
	for _, s := range slices.Concat(files, overlays) {
		if !done[x.groupOf[s.Source]] && x.groupOf[s.Source].Has((*admission.Object).Scales) {
			apps = append(apps, x.complete(x.groupOf[s.Source])...)
		}
		done[x.groupOf[s.Source]] = true
	}
	return apps, x.errors, x.notes
}

// mergeByKey merges the files that have the same tie, but for those that disagree with another of them.
func mergeByKey[Tie comparable](x *index, files []*Part, tie func(*source.Source) Tie) {
	first, none := map[Tie]*source.Source{}, *new(Tie)
	for _, s := range files {
		contested := func(o *admission.Object) bool {
			rival := func(other *admission.Object) bool { return tie(other.Source) == tie(s.Source) && rivals(o, other) }
			return (o.Scales() || o.MakesPods()) && slices.ContainsFunc(x.defining[o.Key], rival)
		}
		if len(s.Objects) > 0 && tie(s.Source) != none && !slices.ContainsFunc(s.Objects, contested) {
			first[tie(s.Source)] = cmp.Or(first[tie(s.Source)], s.Source)
			x.merge(x.groupOf[first[tie(s.Source)]], x.groupOf[s.Source])
		}
	}
}

// complete returns a group once for each version of a target that it has to borrow.
func (x *index) complete(g *admission.Set) (apps []*admission.Set) {
	for round, rounds := 0, 1; round < rounds; round++ {
		app := admission.NewSet(g.Objects...)
		app.Partial, app.Unsettled = g.Partial, g.Unsettled
		for i := 0; i < len(app.Objects); i++ {
			o := app.Objects[i]
			switch versions := x.targets(o, app); {
			case len(versions) > maxVersions:
				x.errors = append(x.errors, document.Remarkf(o.At, "over %d files define its target; check fewer", maxVersions))
			case len(versions) > 0:
				app.Add(versions[round%len(versions)])
				rounds = max(rounds, len(versions))
			case o.Scales() && !o.Rejected && app.ByKey[o.Target] == nil:
				x.seekMisnamed(o, app)
			}
		}
		x.support(app, x.namespace)
		apps = append(apps, app)
	}
	return apps
}

// targets returns the nearest definitions of a target that a group lacks.
func (x *index) targets(o *admission.Object, g *admission.Set) []*admission.Object {
	if o.Target.Name == "" || g.ByKey[o.Target] != nil {
		return nil
	}
	return closest(o, slices.DeleteFunc(slices.Clone(x.defining[o.Target]), func(other *admission.Object) bool { return cannotReach(o, other) }))
}

// cannotReach keeps an overlay to its build and the files that were named, and leftovers apart from overlays.
func cannotReach(o, other *admission.Object) bool {
	if o.Source.Built {
		return other.Source.Built || !other.Source.Named
	}
	return other.Source.Built && o.Source.SetAside
}

// seekMisnamed adds what an autoscaler may have meant in a folder next to its own, or tells of a wrong namespace.
func (x *index) seekMisnamed(o *admission.Object, app *admission.Set) {
	parent := filepath.Dir(o.Source.Dir) + string(filepath.Separator)
	for _, other := range x.unscaled {
		near := other.MakesPods() && other.Namespace == o.Namespace && strings.HasPrefix(other.Source.RealPath, parent)
		if near && app.ByKey[other.Key] == nil && admission.Nearest(other.Name, []string{o.Name, o.Target.Name}) != "" {
			app.Add(other)
		}
	}
	for _, other := range app.Objects { // charts often give a namespace to some of their objects only
		if other.Kind == o.Target.Kind && other.Name == o.Target.Name && !other.Dump {
			const format = "%s is in namespace %s, and its target is in %s; -n sets that of objects that name none"
			x.notes = append(x.notes, document.Remarkf(o.Autoscaler.Target, format, o.Ref, o.Namespace, other.Namespace))
		}
	}
}

// support adds the LimitRanges, quotas, claims, VPAs and CRDs that bear on an application.
func (x *index) support(app *admission.Set, defaultNamespace string) {
	own := app.Objects[slices.IndexFunc(app.Objects, (*admission.Object).Scales)]
	if target := app.ByKey[own.Target]; target != nil && len(x.defining[own.Target]) > len(x.defining[own.Key]) {
		own = target // which tells the environments apart
	}
	for wanted := range app.Wanted() {
		offers := map[admission.Key][]*admission.Object{}
		for _, o := range x.serving[wanted] {
			if app.ByKey[o.Key] != nil || cannotReach(own, o) || o.Source.Built {
				continue
			}
			// Beside other workloads it is theirs, unless it is cluster-wide or the LimitRange of a named namespace.
			shared := o.Namespace == "" || o.Limits != nil && o.Namespace != defaultNamespace ||
				o.Source.Dir == own.Source.Dir || !x.groupOf[o.Source].Has((*admission.Object).MakesPods)
			// One environment's is not another's.
			if o.Source.Named || shared && slices.Contains(closest(o, x.defining[own.Key]), own) {
				offers[o.Key] = append(offers[o.Key], o)
			}
		}
		for _, versions := range offers {
			app.Add(closest(own, versions)[0])
		}
	}
}

// closest returns the candidates whose paths begin most like an object's. Shared words break
// a tie, as between web-dev.yaml and web-prod.yaml for hpa-prod.yaml.
func closest(o *admission.Object, candidates []*admission.Object) (winners []*admission.Object) {
	best := 0
	for _, candidate := range candidates {
		score, ours, theirs := 0, o.Source, candidate.Source
		for i := 0; i < min(len(ours.RealPath), len(theirs.RealPath)) && ours.RealPath[i] == theirs.RealPath[i]; i++ {
			score += strings.Count(ours.RealPath[i:i+1], string(filepath.Separator)) * (len(ours.Words) + 1)
		}
		for _, word := range ours.Words {
			if slices.Contains(theirs.Words, word) {
				score++
			}
		}
		if score > best {
			best, winners = score, nil
		}
		if score == best {
			winners = append(winners, candidate)
		}
	}
	return winners
}

// maxVersions limits the versions of a target with which one autoscaler is checked.
const maxVersions = 64

// Part is the objects of one file, or of one build.
type Part struct {
	*source.Source
	Objects   []*admission.Object
	Partial   bool // something was left out of the build
	Unsettled bool // and that may change any object
}
