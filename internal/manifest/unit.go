package manifest

import (
	"iter"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// unit is a file, an overlay, a delivered folder or a rendered chart.
type unit struct {
	application.Part
	origin admission.Origin

	// For a file:
	file fileFacts

	// For an overlay, which is built only once something in it is needed:
	overlay *kustomize.Kustomization
	isBuilt bool
	gaps    []kustomize.Gap

	// For a chart:
	isRender, isAppOfApps bool

	// For what Flux or Argo CD applies:
	delivery *delivery
}

func (r *reader) newUnit(s *source.Source) *unit {
	u := &unit{origin: admission.Origin{Source: s, Namespace: r.namespace, Keep: r.options.Keep}}
	u.Source = s
	return u
}

// addBuilt adds the objects of a value that kustomize or Helm made.
func (u *unit) addBuilt(value any, locate func(path string) snapshot.Position) {
	release := u.release()
	u.add(u.origin.ReadBuilt(value, func(path string) snapshot.Position {
		at := locate(path)
		at.Release = release
		return at
	}))
}

// addText adds the objects of a file.
func (u *unit) addText(file string, text []byte) {
	u.add(u.origin.ReadDocuments(document.Split(text, snapshot.Position{File: file, Line: 1, Release: u.release()})))
}

func (u *unit) add(objects []*admission.Object) {
	u.Objects = append(u.Objects, objects...)
	if u.delivery != nil {
		for _, o := range objects {
			u.delivery.MarkReplicas(o)
		}
	}
}

func (u *unit) release() string {
	if u.delivery == nil {
		return ""
	}
	return u.delivery.Label()
}

// objects yields those of all the units that have been read or built.
func (r *reader) objects() iter.Seq2[*unit, *admission.Object] {
	return func(yield func(*unit, *admission.Object) bool) {
		for _, u := range r.units {
			for _, o := range u.Objects {
				if !yield(u, o) {
					return
				}
			}
		}
	}
}
