package manifest

import (
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/manifest/source"
)

// loadOverlays makes a unit of each kustomization that no other includes. It returns all the folders that have one.
func (r *reader) loadOverlays() map[*source.Source]bool {
	kustomized := map[*source.Source]bool{}
	for _, folder := range r.tree.Folders {
		if folder.Err != nil {
			r.cannotRead(folder)
			continue
		}
		if overlay := r.loader.Load(folder.Path, folder.RealPath); overlay != nil {
			kustomized[folder] = true
			u := r.newUnit(folder)
			u.overlay, u.Built = overlay, true
			r.units = append(r.units, u)
		}
	}
	r.units = slices.DeleteFunc(r.units, func(u *unit) bool {
		return !u.Named && r.loader.Uses(u.RealPath) || r.tree.Excludes(u.overlay.File())
	})
	return kustomized
}

// buildWhere builds the overlays that pass a test, unless they have been.
func (r *reader) buildWhere(test func(*kustomize.Kustomization) bool) {
	r.build(slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool {
		return u.overlay == nil || u.isBuilt || !test(u.overlay)
	}))
}

// withResource returns a test for the overlays that have a resource whose text passes one.
func withResource(test func(text []byte) bool) func(*kustomize.Kustomization) bool {
	return func(k *kustomize.Kustomization) bool { return k.HasResource(test) }
}

func (r *reader) build(units []*unit) {
	inParallel(r, "overlay", units, func(u *unit) {
		var objects []kustomize.Object
		objects, u.gaps = u.overlay.Build()
		u.isBuilt = true
		u.Partial = u.Partial || len(u.gaps) > 0
		u.Unsettled = kustomize.HasGap(u.gaps, kustomize.Unapplied)
		for _, object := range objects {
			u.addBuilt(object.Value, object.Locate)
		}
	})
}

// buildOverlays builds those that may hold an autoscaler, or what an autoscaler elsewhere depends on.
func (r *reader) buildOverlays() {
	r.buildWhere(func(k *kustomize.Kustomization) bool {
		return r.options.Keep != nil || k.HasResource(document.MentionsAutoscaler)
	})
	plain := admission.NewSet()
	deliversAutoscaler := false
	for u, o := range r.objects() {
		if !u.Built {
			plain.Add(o)
		}
		deliversAutoscaler = deliversAutoscaler || u.Delivered && o.Scales()
	}
	lacksTarget := plain.Has(func(o *admission.Object) bool { return o.Scales() && plain.ByKey[o.Target] == nil })
	r.build(slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool {
		wanted := lacksTarget || deliversAutoscaler && u.Delivered
		return u.overlay == nil || u.isBuilt || !wanted || !u.overlay.HasResource(document.BearsOnAutoscaler)
	}))
	for _, u := range r.units {
		if u.overlay != nil {
			r.Objects += u.overlay.ObjectCount()
			r.tellGaps(u)
		}
	}
}

// tellGaps fails the run only for an overlay that has an autoscaler, or was asked for.
func (r *reader) tellGaps(u *unit) {
	gaps := u.gaps
	if !u.isBuilt {
		gaps = u.overlay.Gaps()
	}
	scales := u.overlay.HasResource(document.DefinesAutoscaler)
	for _, gap := range gaps {
		switch {
		case gap.Severity == kustomize.Refused, gap.Severity == kustomize.Broken && (scales || u.Named):
			r.Errors = append(r.Errors, gap.Remark)
		case gap.Holder != "":
			r.skipUnreadable(gap.Holder, gap.Remark)
		case scales && len(u.Objects) == 0:
			r.skipUnrendered("kustomization", gap.Remark)
		case scales:
			r.Notes = append(r.Notes, gap.Remark)
		case gap.Severity == kustomize.Broken && u.overlay.HasResource(document.MayDeliverAutoscaler):
			r.skipUnreadable("kustomization", gap.Remark)
		default:
			r.MinorNotes = append(r.MinorNotes, gap.Remark)
		}
	}
}
