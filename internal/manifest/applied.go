package manifest

import (
	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
)

// applied returns the last sound definition of each object, and tells what is wrong with those that matter.
func (r *reader) applied(app *admission.Set) (objects []*admission.Object) {
	wanted := app.Wanted()
	for _, o := range app.Objects {
		last := app.ByKey[o.Key]
		replaced := last != o && last.Ref == o.Ref && !last.Rejected
		if o.Scales() || wanted[o.Key] || wanted[o.Serves] {
			told := &r.Errors
			if app.Unsettled || o.Source.SetAside && !o.Source.Named && !o.Source.Built {
				told = &r.Notes
			}
			r.Notes = append(r.Notes, o.Notes...)
			*told = append(*told, o.Errors...)
			if replaced && o.Source == last.Source && o.DiffersFrom(last) {
				r.Notes = append(r.Notes, document.Remarkf(last.At, "%s is defined again, and this one counts", o.Ref))
			}
		}
		if !replaced && !o.Rejected && (!o.IsWorkload() || !app.Unsettled) {
			objects = append(objects, o)
			if o.Scales() {
				r.Dumped[o.At] = o.Dump
			}
		}
	}
	return objects
}
