package manifest

import (
	"path/filepath"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/gitops"
	"hpa-doctor/internal/manifest/source"
)

// deliveriesIn returns those that the chosen objects of some units ask for.
func (r *reader) deliveriesIn(units []*unit, chosen func(*admission.Object) bool) (found []*delivery) {
	for _, u := range units {
		for _, o := range u.Objects {
			if !o.Delivers() || !chosen(o) {
				continue
			}
			for _, asked := range gitops.Read(o, r.inputFor(u, o)) {
				d := &delivery{Delivery: asked, object: o, from: u}
				if matches := r.matchesOfGlob(d); len(matches) > 0 {
					found = append(found, matches...)
					continue
				}
				r.locate(d)
				found = append(found, d)
			}
		}
	}
	return found
}

// inputFor lets an object look up what it refers to.
func (r *reader) inputFor(u *unit, o *admission.Object) gitops.Input {
	return gitops.Input{
		ConfigMaps: func(name string) (map[string]any, bool) { return r.findConfigMap(u, o, name) },
		Folders:    func(glob string) []string { return r.tree.GlobFolders(o.Locate("apiVersion").File, glob) },
		Files: func(glob string) map[string][]byte {
			texts := map[string][]byte{}
			for name, file := range r.tree.GlobFiles(o.Locate("apiVersion").File, glob) {
				texts[name], _ = document.LoadFile(file) // what it would fill in then stays unknown
			}
			return texts
		},
	}
}

// matchesOfGlob gives a delivery to each folder that its path may stand for, and that is no part of another.
func (r *reader) matchesOfGlob(d *delivery) (matches []*delivery) {
	if d.PathGlob == "" || d.Unread != "" {
		return nil
	}
	isUsed := func(path string) bool { return r.loader.Uses(source.RealPath(path)) }
	for _, folder := range r.tree.GlobFolders(d.At.File, d.PathGlob) {
		settings := *d.Delivery
		settings.Path = folder
		match := &delivery{Delivery: &settings, object: d.object, from: d.from}
		r.locate(match)
		isApplication := len(match.files) > 0 || match.overlay != nil && !match.overlay.IsComponent()
		if isApplication && !isUsed(match.dir) && !slices.ContainsFunc(match.files, isUsed) {
			matches = append(matches, match)
		}
	}
	return matches
}

// locate finds a delivery's path, and loads what is there.
func (r *reader) locate(d *delivery) {
	dir, root, found := r.tree.Resolve(d.At.File, d.Path)
	d.root = root
	if d.Path == "" || !found {
		return
	}
	isChart, isOverlay := source.IsChart(dir), hasKustomization(dir)
	if d.Format == gitops.Detected {
		switch {
		case isChart:
			d.Format = gitops.Chart
		case isOverlay:
			d.Format = gitops.Kustomized
		default:
			d.Format = gitops.PlainFiles
		}
	}
	switch d.Format {
	case gitops.Chart:
		if !isChart {
			return
		}
	case gitops.Kustomized:
		list := func() []string { return r.tree.Manifests(dir, true, hasKustomization) }
		d.overlay = r.loader.LoadDelivered(dir, d.Additions, list)
	case gitops.PlainFiles:
		all := r.tree.Manifests(dir, d.Directory.Recurse, func(string) bool { return false })
		d.files = slices.DeleteFunc(all, func(file string) bool {
			relative, _ := filepath.Rel(dir, file)
			return !d.Directory.Takes(relative)
		})
	}
	d.dir = dir
}

func hasKustomization(dir string) bool {
	return source.FirstFile(dir, source.KustomizationNames...) != ""
}
