package application

import (
	"cmp"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/source"
)

// mergeFiles joins the plain files that belong together: those of a folder,
// an autoscaler's and its target's, and those that were named or dumped.
func (g *grouper) mergeFiles(files []*Part) {
	g.mergeAlike(files, func(file *Part) string { return file.Dir })
	for _, file := range files {
		for _, o := range file.Objects {
			targets := g.targets(o, g.setOf[file.Source])
			if len(targets) == 1 && !g.partOf[targets[0].Source].Built {
				g.merge(file.Source, targets[0].Source)
			}
		}
	}
	g.mergeAlike(files, func(file *Part) string {
		if file.Named || file.Objects[0].Dump {
			return "one input"
		}
		return ""
	})
}

// mergeAlike merges the files that have the same label, but for those that disagree with another of them.
func (g *grouper) mergeAlike(files []*Part, labelOf func(*Part) string) {
	first := map[string]*Part{}
	for _, file := range files {
		if len(file.Objects) == 0 || labelOf(file) == "" {
			continue
		}
		label := labelOf(file)
		contested := func(o *admission.Object) bool {
			isRival := func(other *admission.Object) bool {
				return areRivals(o, other) && labelOf(g.partOf[other.Source]) == label
			}
			return (o.Scales() || o.MakesPods()) && slices.ContainsFunc(g.defining[o.Key], isRival)
		}
		if !slices.ContainsFunc(file.Objects, contested) {
			first[label] = cmp.Or(first[label], file)
			g.merge(first[label].Source, file.Source)
		}
	}
}

// areRivals reports whether two definitions of an object belong to different applications.
func areRivals(o, other *admission.Object) bool {
	return other != nil && o.Source != other.Source && (o.Scales() || o.DiffersFrom(other))
}

// merge joins the sets of two files, unless they disagree.
func (g *grouper) merge(a, b *source.Source) {
	large, small := g.setOf[a], g.setOf[b]
	if len(large.Objects) < len(small.Objects) {
		large, small = small, large
	}
	if large == small || small.Has(func(o *admission.Object) bool { return areRivals(o, large.ByKey[o.Key]) }) {
		return
	}
	for _, o := range small.Objects {
		g.setOf[o.Source] = large
	}
	large.Add(small.Objects...)
}
