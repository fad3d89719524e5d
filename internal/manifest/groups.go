package manifest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// group is objects that are taken to be applied together. A repository holds many applications, often
// once for each environment: as one cluster, one version would hide the others, and strangers would overlap.
type group struct {
	objects   []*object
	byKey     map[key]*object // the last definition of each
	partial   bool            // it is an overlay, and a part was left out
	unsettled bool            // that part may change any object
}

func newGroup(objects ...*object) *group { return (&group{byKey: map[key]*object{}}).add(objects...) }

func (g *group) add(objects ...*object) *group {
	for _, o := range objects {
		g.objects, g.byKey[o.key] = append(g.objects, o), o
	}
	return g
}

func (g *group) has(test func(*object) bool) bool { return slices.ContainsFunc(g.objects, test) }

// wanted returns what the group's autoscalers depend on.
func (g *group) wanted() map[key]bool {
	keys := map[key]bool{}
	for _, o := range g.objects {
		if !o.scales() {
			continue
		}
		for ; o != nil && o.target.name != "" && !keys[o.target]; o = g.byKey[o.target] {
			keys[o.target], keys[key{namespace: o.namespace}], keys[key{kind: o.target.kind}] = true, true, true
			for _, claim := range cmp.Or(g.byKey[o.target], o).claims {
				keys[claim] = true
			}
		}
	}
	return keys
}

// rivals reports whether two definitions of an object belong to different applications.
func (o *object) rivals(other *object) bool {
	return other != nil && o.source != other.source && (o.scales() || o.differsFrom(other))
}

// merge joins two groups, unless they disagree.
func merge(large, small *group) {
	if len(large.objects) < len(small.objects) {
		large, small = small, large
	}
	if large != small && !small.has(func(o *object) bool { return o.rivals(large.byKey[o.key]) }) {
		for _, o := range small.objects {
			o.source.group = large
		}
		large.add(small.objects...)
		small.objects = nil
	}
}

// index finds objects in the whole input.
type index struct {
	defining, serving map[key][]*object
	unscaled          []*object // the workloads of the groups that have no autoscaler
}

// applications returns each group that has an autoscaler, with what it needs from the others.
func (r *reader) applications(overlays []*source) (apps []*group) {
	x := &index{defining: map[key][]*object{}, serving: map[key][]*object{}}
	for _, s := range slices.Concat(r.files, overlays) {
		for _, o := range s.objects {
			x.defining[o.key], x.serving[o.serves] = append(x.defining[o.key], o), append(x.serving[o.serves], o)
		}
		s.group = cmp.Or(s.group, newGroup()).add(s.objects...)
	}
	bond(x, r.files, func(s *source) string { return s.dir })
	for _, s := range r.files {
		for _, o := range s.objects {
			if targets := x.targets(o, s.group); len(targets) == 1 && targets[0].source.overlay == nil {
				merge(s.group, targets[0].source.group)
			}
		}
	}
	bond(x, r.files, func(s *source) bool { return s.named || s.objects[0].dump }) // each of these is one input
	for _, s := range r.files {
		// Where something was not read, the true target may be there.
		if len(overlays)+len(r.skipped) == 0 && !s.group.has((*object).scales) {
			x.unscaled = append(x.unscaled, s.objects...)
		}
	}
	done := map[*group]bool{}
	for _, s := range slices.Concat(r.files, overlays) {
		if !done[s.group] && s.group.has((*object).scales) {
			apps = append(apps, r.complete(s.group, x)...)
		}
		done[s.group] = true
	}
	return apps
}

// bond merges the files that have the same tie, but for those that disagree with another of them.
func bond[Tie comparable](x *index, files []*source, tie func(*source) Tie) {
	first, none := map[Tie]*source{}, *new(Tie)
	for _, s := range files {
		contested := func(o *object) bool {
			rival := func(other *object) bool { return tie(other.source) == tie(s) && o.rivals(other) }
			return (o.scales() || o.makesPods()) && slices.ContainsFunc(x.defining[o.key], rival)
		}
		if len(s.objects) > 0 && tie(s) != none && !slices.ContainsFunc(s.objects, contested) {
			first[tie(s)] = cmp.Or(first[tie(s)], s)
			merge(first[tie(s)].group, s.group)
		}
	}
}

// complete returns a group once for each version of a target that it has to borrow.
func (r *reader) complete(g *group, x *index) (apps []*group) {
	for round, rounds := 0, 1; round < rounds; round++ {
		app := newGroup(g.objects...)
		app.partial, app.unsettled = g.partial, g.unsettled
		for i := 0; i < len(app.objects); i++ {
			o := app.objects[i]
			switch versions := x.targets(o, app); {
			case len(versions) > maxVersions:
				r.Errors = append(r.Errors, remark(o.at, "over %d files define its target; check fewer", maxVersions))
			case len(versions) > 0:
				app.add(versions[round%len(versions)])
				rounds = max(rounds, len(versions))
			case o.scales() && !o.rejected && app.byKey[o.target] == nil:
				r.seekMisnamed(o, app, x)
			}
		}
		x.support(app, r.Namespace)
		apps = append(apps, app)
	}
	return apps
}

// targets returns the nearest definitions of a target that a group lacks.
func (x *index) targets(o *object, g *group) []*object {
	if o.target.name == "" || g.byKey[o.target] != nil {
		return nil
	}
	return closest(o, slices.DeleteFunc(slices.Clone(x.defining[o.target]), o.cannotReach))
}

// cannotReach keeps an overlay to its build and the files that were named, and leftovers apart from overlays.
func (o *object) cannotReach(other *object) bool {
	if o.source.overlay != nil {
		return other.source.overlay != nil || !other.source.named
	}
	return other.source.overlay != nil && o.source.aside
}

// seekMisnamed adds what an autoscaler may have meant in a folder next to its own, or tells of a wrong namespace.
func (r *reader) seekMisnamed(o *object, app *group, x *index) {
	parent := filepath.Dir(o.source.dir) + string(filepath.Separator)
	for _, other := range x.unscaled {
		near := other.makesPods() && other.namespace == o.namespace && strings.HasPrefix(other.source.realPath, parent)
		if near && app.byKey[other.key] == nil && nearest(other.name, []string{o.name, o.target.name}) != "" {
			app.add(other)
		}
	}
	for _, other := range app.objects { // charts often give a namespace to some of their objects only
		if other.kind == o.target.kind && other.name == o.target.name && !other.dump {
			const format = "%s is in namespace %s, and its target is in %s; -n sets that of objects that name none"
			r.Notes = append(r.Notes, remark(o.autoscaler.Target, format, o.ref, o.namespace, other.namespace))
		}
	}
}

// support adds the LimitRanges, quotas, claims, VPAs and CRDs that bear on an application.
func (x *index) support(app *group, defaultNamespace string) {
	own := app.objects[slices.IndexFunc(app.objects, (*object).scales)]
	if target := app.byKey[own.target]; target != nil && len(x.defining[own.target]) > len(x.defining[own.key]) {
		own = target // which tells the environments apart
	}
	for wanted := range app.wanted() {
		offers := map[key][]*object{}
		for _, o := range x.serving[wanted] {
			if app.byKey[o.key] != nil || own.cannotReach(o) || o.source.overlay != nil {
				continue
			}
			// Beside other workloads it is theirs, unless it is cluster-wide or the LimitRange of a named namespace.
			shared := o.namespace == "" || o.limits != nil && o.namespace != defaultNamespace ||
				o.source.dir == own.source.dir || !o.source.group.has((*object).makesPods)
			// One environment's is not another's.
			if o.source.named || shared && slices.Contains(closest(o, x.defining[own.key]), own) {
				offers[o.key] = append(offers[o.key], o)
			}
		}
		for _, versions := range offers {
			app.add(closest(own, versions)[0])
		}
	}
}

// closest returns the candidates whose paths begin most like an object's. Shared words break
// a tie, as between web-dev.yaml and web-prod.yaml for hpa-prod.yaml.
func closest(o *object, candidates []*object) (winners []*object) {
	best := 0
	for _, candidate := range candidates {
		score, ours, theirs := 0, o.source, candidate.source
		for i := 0; i < min(len(ours.realPath), len(theirs.realPath)) && ours.realPath[i] == theirs.realPath[i]; i++ {
			score += strings.Count(ours.realPath[i:i+1], string(filepath.Separator)) * (len(ours.words) + 1)
		}
		for _, word := range ours.words {
			if slices.Contains(theirs.words, word) {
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
