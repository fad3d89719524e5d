package manifest

import (
	"cmp"
	"path/filepath"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/gitops"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
)

func (r *reader) readValues(file string) (helm.Values, *report.Remark) {
	r.valuesUsed[source.RealPath(file)] = true
	return helm.ReadValues(file)
}

func (r *reader) givenValues() (given helm.Values) {
	for _, file := range r.options.Values {
		values, fault := r.readValues(file)
		if fault != nil {
			r.Errors = append(r.Errors, *fault)
		}
		given = helm.Merge(given, values)
	}
	return given
}

// releaseValues returns as many as can be read, and what is wrong with the first file that cannot.
func (r *reader) releaseValues(d *delivery) (values helm.Values, fault *report.Remark) {
	for _, layer := range d.Release.Layers {
		values = layer.Apply(values)
		file := layer.File
		if file.Path == "" {
			continue
		}
		path, found := r.findValuesFile(d, file)
		switch {
		case found:
			more, itsFault := r.readValues(path)
			values = helm.Merge(values, more)
			fault = cmp.Or(fault, itsFault)
		case file.Optional:
		case file.MayBeElsewhere:
			d.Unread = cmp.Or(d.Unread, document.Quote(file.Path))
		default:
			const format = "%s: its values file %s is not in the repository"
			missing := document.Remarkf(d.At, format, d.Title(), document.Quote(file.Path))
			fault = cmp.Or(fault, &missing)
		}
	}
	return values, fault
}

func (r *reader) findValuesFile(d *delivery, file gitops.ValuesFile) (path string, found bool) {
	switch {
	case file.MayBeElsewhere:
		path, _, found = r.tree.Resolve(d.At.File, file.Path)
	case d.dir == "":
	case file.FromRoot:
		path, found = source.Below(d.root, d.root, file.Path)
	default:
		path, found = source.Below(d.root, d.dir, file.Path)
	}
	return path, found && source.FirstFile(filepath.Dir(path), filepath.Base(path)) != ""
}
