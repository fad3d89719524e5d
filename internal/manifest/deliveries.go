package manifest

import (
	"cmp"
	"crypto/sha256"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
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
}

var (
	folderDeliverer = regexp.MustCompile(`kustomize\.toolkit\.fluxcd\.io/v|kind["']?:\s*["']?Application(Set)?\b`)
	autoscalingWord = regexp.MustCompile(`(?i)autoscal|\bhpa\b|\bkeda\b`)
)

func mayDeliverFolder(text []byte) bool {
	isOfInterest := document.Contains(text, "fluxcd.io") || document.Contains(text, "argoproj.io")
	return isOfInterest && folderDeliverer.Match(text)
}

func mayDeliver(text []byte) bool {
	return document.Contains(text, "HelmRelease") || mayDeliverFolder(text)
}

func mayDeliverAutoscaler(text []byte) bool {
	return mayDeliverFolder(text) || mayDeliver(text) && (autoscalingWord.Match(text) || document.Contains(text, "GitRepository"))
}

// followDeliveries replaces the files and overlays that Flux or Argo CD applies with what it would make of them.
// One delivery can define and patch others, so it begins with those that no other delivers.
func (r *reader) followDeliveries() {
	r.deliveries = deliveries{
		followed: map[deliveryID]bool{}, replaced: map[string]bool{}, configMaps: map[string][]*admission.Object{},
	}
	r.buildWhere(withResource(mayDeliverFolder))
	undelivered := slices.Clone(r.units)
	var roots, others []*delivery
	found := r.deliveriesIn(undelivered, isFolderDeliverer)
	deliveredBy := map[string][]*unit{}
	for _, d := range found {
		for _, path := range d.paths() {
			deliveredBy[path] = append(deliveredBy[path], d.from)
		}
	}
	for _, d := range found {
		if slices.ContainsFunc(deliveredBy[d.from.RealPath], func(by *unit) bool { return by != d.from }) {
			others = append(others, d)
		} else {
			roots = append(roots, d)
		}
	}
	r.follow(roots, 0)
	r.follow(slices.DeleteFunc(others, func(d *delivery) bool { return r.deliveries.replaced[d.from.RealPath] }), 0)
	r.units = slices.DeleteFunc(r.units, func(u *unit) bool { return !u.Delivered && r.deliveries.replaced[u.RealPath] })

	r.buildWhere(withResource(mayDeliver))
	r.follow(r.deliveriesIn(r.units, func(o *admission.Object) bool { return !isFolderDeliverer(o) }), 0)
}

func isFolderDeliverer(o *admission.Object) bool { return o.Ref.Kind != "HelmRelease" }

func (r *reader) follow(found []*delivery, depth int) {
	var added []*unit
	for _, d := range found {
		id := deliveryID{d.ID(), d.dir}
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
		return u.overlay == nil || !u.overlay.HasResource(mayDeliver)
	}))
	r.follow(r.deliveriesIn(added, isFolderDeliverer), depth+1)
}

// deliver returns the unit of a delivered folder, or nil.
func (r *reader) deliver(d *delivery) *unit {
	switch {
	case d.dir != "" && r.tree.Excludes(d.dir):
		return nil
	case d.Format == gitops.Chart:
		r.deliveries.charts = append(r.deliveries.charts, d)
		return nil
	case d.Format == gitops.Plugin:
		r.skip(d.Kind, d.At, "%s was not checked, as its plugin is not run", d.Title())
		return nil
	case d.dir == "":
		r.skip(d.Kind, d.At, "%s was not checked, as its path %s is not in the input", d.Title(), document.Quote(cmp.Or(d.Path, ".")))
		return nil
	case d.Unread != "" && d.Kind != "Kustomization": // which lacks only variables, and may not need them
		r.skip(d.Kind, d.At, "%s was not followed, as it takes settings from %s", d.Title(), d.Unread)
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

// deliveriesIn returns those that the chosen objects of some units ask for.
func (r *reader) deliveriesIn(units []*unit, chosen func(*admission.Object) bool) (found []*delivery) {
	for _, u := range units {
		for _, o := range u.Objects {
			if !o.Delivers() || !chosen(o) {
				continue
			}
			in := gitops.Input{
				ConfigMaps: func(namespace, name string) (map[string]any, bool) { return r.findConfigMap(u, o, namespace, name) },
				Folders:    func(glob string) []string { return r.tree.Glob(o.Locate("apiVersion").File, glob) },
			}
			for _, asked := range gitops.Read(o, in) {
				d := &delivery{Delivery: asked, object: o, from: u}
				r.locate(d)
				found = append(found, d)
			}
		}
	}
	return found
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

// findConfigMap looks beside the object that asks, then beside those that deliver it, and then in the whole input.
func (r *reader) findConfigMap(u *unit, asker *admission.Object, namespace, name string) (map[string]any, bool) {
	fits := func(o *admission.Object) bool {
		return isConfigMap(o, name) && (o.Namespace == namespace || o.NamespaceAssumed || asker.NamespaceAssumed)
	}
	all := r.configMapsNamed(name)
	if len(all) == 0 && !u.Delivered {
		return nil, false
	}
	outermost := asker
	for {
		if i := slices.IndexFunc(u.Objects, fits); i >= 0 {
			return dataOf(u.Objects[i]), true
		}
		if u.delivery == nil {
			break
		}
		outermost, u = u.delivery.object, u.delivery.from
	}
	// Each cluster often has its own, which lies nearest to that cluster's root.
	closest := application.Closest(outermost, slices.DeleteFunc(slices.Clone(all), func(o *admission.Object) bool { return !fits(o) }))
	differs := func(o *admission.Object) bool { return !reflect.DeepEqual(dataOf(o), dataOf(closest[0])) }
	if len(closest) == 0 || slices.ContainsFunc(closest, differs) {
		return nil, false
	}
	return dataOf(closest[0]), true
}

// configMapsNamed builds the overlays that may have one, the first time that a name is asked for.
func (r *reader) configMapsNamed(name string) []*admission.Object {
	found, known := r.deliveries.configMaps[name]
	if known {
		return found
	}
	r.buildWhere(func(k *kustomize.Kustomization) bool { return k.MayHaveConfigMap(name) })
	for _, o := range r.objects() {
		if isConfigMap(o, name) {
			found = append(found, o)
		}
	}
	r.deliveries.configMaps[name] = found
	return found
}

// isConfigMap leaves out one that SOPS has encrypted.
func isConfigMap(o *admission.Object, name string) bool {
	return o.Name == name && o.Ref.Kind == "ConfigMap" && o.Fields != nil && o.Fields["sops"] == nil
}

func dataOf(configMap *admission.Object) map[string]any {
	return document.Get[map[string]any](configMap.Fields, "data")
}
