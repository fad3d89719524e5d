package application

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/names"
)

// This file gathers what the input says of a target that it does not hold. The checks draw the conclusion.

// explainAbsentTargets takes the autoscalers of an application that lack their targets.
func (g *grouper) explainAbsentTargets(autoscalers []*admission.Object, app *admission.Set) {
	if len(autoscalers) == 0 {
		return
	}
	held := summarize(app)
	for _, o := range autoscalers {
		file, part := o.Autoscaler, g.partOf[o.Source]
		isRendered := o.At.Template != ""
		file.Partial = part.Partial
		file.TargetMaker = g.makers.of(o, isRendered)
		if file.TargetMaker != "" {
			continue
		}
		g.addMisspelt(o, app)
		file.TargetMissing = isRendered && held.charts[chartOf(o)]
		namesake := held.workloads[admission.Key{Kind: o.Target.Kind, Name: o.Target.Name}]
		switch {
		case namesake == nil || o.Dump:
		case g.namespaceIsGuess(o) || g.namespaceIsGuess(namesake): // charts often name it in some objects only
			const format = "%s is in namespace %s, and its target is in %s; -n sets that of objects that name none"
			g.Notes = append(g.Notes, document.Remarkf(file.Target, format, o.Ref, o.Namespace, namesake.Namespace))
			file.TargetMissing = false
		case !held.namespaces[o.Namespace]:
			file.TargetMissing = true
		}
	}
}

// summary is what workloads an application has.
type summary struct {
	workloads  map[admission.Key]*admission.Object // those with no autoscaler, by kind and name alone
	namespaces map[string]bool
	charts     map[renderedChart]bool // that have one which can be scaled
}

// renderedChart is the output of one run of Helm in one namespace.
type renderedChart struct {
	source          *source.Source
	name, namespace string
}

func chartOf(o *admission.Object) renderedChart {
	name, _, _ := strings.Cut(o.At.Template, "/")
	return renderedChart{o.Source, name, o.Namespace}
}

func summarize(app *admission.Set) summary {
	s := summary{map[admission.Key]*admission.Object{}, map[string]bool{}, map[renderedChart]bool{}}
	scaled := app.Wanted()
	for _, o := range app.Objects {
		if !o.MakesPods() || o.Dump {
			continue
		}
		s.namespaces[o.Namespace] = true
		if !scaled[o.Key] {
			s.workloads[admission.Key{Kind: o.Kind, Name: o.Name}] = o
		}
		if o.Ref.Group != "batch" && o.Ref.Kind != "Pod" {
			s.charts[chartOf(o)] = true
		}
	}
	return s
}

// namespaceIsGuess reports whether an object's namespace depends on how it will be applied.
func (g *grouper) namespaceIsGuess(o *admission.Object) bool {
	part := g.partOf[o.Source]
	if g.NamespaceGiven || o.Namespace != g.Namespace {
		return false
	}
	return o.NamespaceAssumed || part.ChartAlone
}

// unscaledWorkloads are those of one namespace.
type unscaledWorkloads struct {
	byName map[string][]*admission.Object
	names  *names.Index
}

func (g *grouper) findUnscaled(files []*Part) {
	g.unscaled = map[string]*unscaledWorkloads{}
	scales := map[*admission.Set]bool{}
	for _, file := range files {
		set := g.setOf[file.Source]
		if _, known := scales[set]; !known {
			scales[set] = set.Has((*admission.Object).Scales)
		}
		for _, o := range file.Objects {
			if scales[set] || !o.MakesPods() {
				continue
			}
			if g.unscaled[o.Namespace] == nil {
				g.unscaled[o.Namespace] = &unscaledWorkloads{byName: map[string][]*admission.Object{}}
			}
			byName := g.unscaled[o.Namespace].byName
			byName[o.Name] = append(byName[o.Name], o)
		}
	}
	for _, workloads := range g.unscaled {
		workloads.names = names.NewIndex(slices.Collect(maps.Keys(workloads.byName)))
	}
}

// addMisspelt adds the workloads that an autoscaler may have meant, from the folders next to its own.
func (g *grouper) addMisspelt(o *admission.Object, app *admission.Set) {
	workloads := g.unscaled[o.Namespace]
	if workloads == nil {
		return
	}
	parent := filepath.Dir(o.Source.Dir)
	for _, written := range []string{o.Name, o.Target.Name} {
		for _, name := range workloads.names.Nearest(written) {
			for _, other := range workloads.byName[name] {
				isSlip := admission.Nearest(name, []string{written}) != ""
				if isSlip && app.ByKey[other.Key] == nil && source.Within(other.Source.RealPath, parent) {
					app.Add(other)
				}
			}
		}
	}
}
