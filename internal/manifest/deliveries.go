package manifest

import (
	"cmp"
	"crypto/sha256"
	"path/filepath"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/gitops"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/manifest/source"
)

// maxDeliveries ends a chain of Kustomizations or Applications that make each other for ever.
const (
	maxDeliveries    = 20_000
	maxDeliveryDepth = 16
)

// delivery is one that has been looked for in the input.
type delivery struct {
	*gitops.Delivery
	// object asks for it, and is in the unit from.
	object *admission.Object
	from   *unit
	// dir is empty if its path is not in the input. root is that of its repository.
	dir, root string
	// overlay or files is what it applies, unless that is a chart.
	overlay *kustomize.Kustomization
	files   []string
}

// deliveries is what has been learned while following them.
type deliveries struct {
	// followed has one entry for all that are alike, such as a root that delivers its own definition.
	followed map[deliveryID]bool
	// replaced has the real paths of what is delivered, which is not also checked as it lies.
	replaced map[string]bool
	// charts wait for the next stage.
	charts     []*delivery
	configMaps map[string][]*admission.Object
	// substitutes means that the input uses Flux's variables.
	substitutes bool
}

type deliveryID struct {
	settings [sha256.Size]byte
	dir      string
	// environment is set where that can change the result.
	environment string
}

func (d *delivery) id() deliveryID {
	id := deliveryID{settings: d.ID(), dir: d.dir}
	switch {
	case d.Format == gitops.Chart: // a LimitRange or a quota may lie beside the release
		id.environment = d.from.RealPath
	case d.overlay != nil && d.overlay.HasResource(document.MayDeliverFolder): // each cluster has its own ConfigMaps
		id.environment = d.outermost().from.RealPath
	}
	return id
}

// outermost returns the delivery that leads to this one, and that no other delivers.
func (d *delivery) outermost() *delivery {
	for d.from.delivery != nil {
		d = d.from.delivery
	}
	return d
}

// followDeliveries replaces the files and overlays that Flux or Argo CD applies with what it would make of them.
// One delivery can define and patch others, so it begins with those that no other delivers.
func (r *reader) followDeliveries() {
	r.deliveries = deliveries{
		followed: map[deliveryID]bool{}, replaced: map[string]bool{}, configMaps: map[string][]*admission.Object{},
	}
	r.buildWhere(withResource(document.MayDeliverFolder))
	roots, others := findRoots(r.deliveriesIn(r.units, isFolderDeliverer))
	r.follow(roots, 0)
	for _, d := range others {
		if !r.deliveries.replaced[d.from.RealPath] { // it is in a cycle, or its parent was changed
			r.follow([]*delivery{d}, 0)
		}
	}
	r.followReleases()
}

// followReleases comes after the folders, as what delivers a HelmRelease may patch it.
func (r *reader) followReleases() {
	r.units = slices.DeleteFunc(r.units, func(u *unit) bool {
		return !u.Delivered && !u.isRender && r.deliveries.replaced[u.RealPath]
	})
	r.buildWhere(mayLeadToAutoscaler)
	r.follow(r.deliveriesIn(r.units, func(o *admission.Object) bool { return !isFolderDeliverer(o) }), 0)
}

// findRoots picks the deliveries whose definitions no other delivers.
// Flux's root delivers its own, and those beside it.
func findRoots(all []*delivery) (roots, others []*delivery) {
	deliveredBy := map[string][]*delivery{}
	for _, d := range all {
		for _, path := range d.paths() {
			deliveredBy[path] = append(deliveredBy[path], d)
		}
	}
	for _, d := range all {
		parents := deliveredBy[d.from.RealPath]
		fromElsewhere := slices.ContainsFunc(parents, func(parent *delivery) bool { return parent.from != d.from })
		if len(parents) == 0 || !fromElsewhere && slices.Contains(parents, d) {
			roots = append(roots, d)
		} else {
			others = append(others, d)
		}
	}
	return roots, others
}

// mayLeadToAutoscaler spares the build of an overlay that only has releases from a registry, and no word of scaling.
func mayLeadToAutoscaler(k *kustomize.Kustomization) bool {
	if k.HasResource(document.MayDeliverFolder) {
		return true
	}
	return k.HasResource(document.MayDeliver) && k.HasText(document.SpeaksOfScalingOrGit)
}

func isFolderDeliverer(o *admission.Object) bool { return o.Ref.Kind != "HelmRelease" }

func (r *reader) follow(found []*delivery, depth int) {
	var added []*unit
	for _, d := range found {
		id := d.id()
		if r.deliveries.followed[id] {
			continue
		}
		if depth > maxDeliveryDepth || len(r.deliveries.followed) >= maxDeliveries {
			r.fail(d.At, "over the limit of %d deliveries, or of %d within each other", maxDeliveries, maxDeliveryDepth)
			return
		}
		r.deliveries.followed[id] = true
		r.deliveries.substitutes = r.deliveries.substitutes || d.Variables.Values != nil
		if u := r.deliver(d); u != nil {
			added = append(added, u)
		}
	}
	if len(added) == 0 {
		return
	}
	r.units = append(r.units, added...)
	r.build(slices.DeleteFunc(slices.Clone(added), func(u *unit) bool {
		return u.overlay == nil || !u.overlay.HasResource(document.MayDeliverFolder)
	}))
	r.follow(r.deliveriesIn(added, isFolderDeliverer), depth+1)
}

// deliver returns the unit of a delivered folder, or nil.
func (r *reader) deliver(d *delivery) *unit {
	switch {
	case r.isExcluded(d):
		return nil
	case d.Format == gitops.Chart:
		r.deliveries.charts = append(r.deliveries.charts, d)
		return nil
	case d.Format == gitops.Plugin:
		r.skipDelivery(d, "was not checked, as its plugin is not run")
		return nil
	case d.dir == "":
		r.skipDelivery(d, "was not checked, as its path %s is not in the input", document.Quote(cmp.Or(d.Path, ".")))
		return nil
	case d.Unread != "" && d.Kind != "Kustomization": // which lacks only variables, and may not need them
		r.skipDelivery(d, "was not followed, as it takes settings from %s", d.Unread)
		return nil
	}
	u := r.newDeliveredUnit(d, d.dir)
	u.overlay = d.overlay
	for _, file := range d.files {
		text, err := document.LoadFile(file)
		if err != nil {
			r.cannotRead(&source.Source{Path: file, Err: err})
		}
		u.addText(file, text)
	}
	for _, path := range d.paths() {
		r.deliveries.replaced[path] = true
	}
	return u
}

func (r *reader) isExcluded(d *delivery) bool {
	switch {
	case d.dir == "":
		return false
	case d.overlay != nil:
		return r.tree.Excludes(d.overlay.File())
	case d.Format == gitops.Chart:
		return r.tree.Excludes(filepath.Join(d.dir, source.ChartFile))
	}
	return r.tree.Excludes(d.dir)
}

func (r *reader) newDeliveredUnit(d *delivery, path string) *unit {
	u := r.newUnit(source.New(path))
	u.delivery = d
	u.Built, u.Delivered, u.Partial = true, true, d.OneOfSeveral
	u.Within = &d.from.Part
	u.origin.Namespace = cmp.Or(d.Namespace, r.namespace)
	u.origin.Variables = d.Variables
	return u
}

// paths returns the real paths of the files and overlays that a delivery applies.
func (d *delivery) paths() (paths []string) {
	if d.overlay != nil {
		return d.overlay.Paths()
	}
	for _, file := range d.files {
		paths = append(paths, source.RealPath(file))
	}
	return paths
}
