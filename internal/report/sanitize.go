package report

import (
	"reflect"

	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
)

// Sanitize makes each text of a report one bounded line with no control character. It is for before publishing,
// and writes only what it changes, so a report may share slices with one that is published.
// Positions stay as they are, since programs open them.
func (r *Report) Sanitize() {
	shorten(&r.Namespace, &r.Name, &r.OwnerKind, &r.OwnerName, &r.Target.APIVersion, &r.Target.Kind, &r.Target.Name)
	for i := range r.Metrics {
		shorten(&r.Metrics[i].Type, &r.Metrics[i].Name)
	}
	for i := range r.MissingRequests {
		shorten(&r.MissingRequests[i].Container, &r.MissingRequests[i].Resource)
	}
	for name, value := range r.Labels {
		if line := safetext.Line(value, safetext.MaxName); line != value {
			r.Labels[name] = line
		}
	}
	sanitizeFields(reflect.ValueOf(r))
}

// shorten is for the texts that become labels.
func shorten(names ...*string) {
	for _, name := range names {
		if line := safetext.Line(*name, safetext.MaxName); line != *name {
			*name = line
		}
	}
}

// sanitizeFields walks by reflection, so that a new field cannot be forgotten.
func sanitizeFields(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if line := safetext.Line(v.String(), safetext.MaxText); line != v.String() {
			v.SetString(line)
		}
	case reflect.Pointer:
		sanitizeFields(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			sanitizeFields(v.Index(i))
		}
	case reflect.Struct:
		sanitizeStruct(v)
	}
}

func sanitizeStruct(v reflect.Value) {
	if v.Type() == reflect.TypeFor[snapshot.Position]() {
		return
	}
	problem, isProblem := v.Addr().Interface().(*Problem)
	if isProblem {
		shorten(&problem.Culprit)
		problem.sanitizeFix()
	}
	for i := range v.NumField() {
		field := v.Field(i)
		if !field.CanSet() {
			continue
		}
		if text, _ := field.Addr().Interface().(*string); isProblem && (text == &problem.Fix || text == &problem.Command) {
			continue
		}
		sanitizeFields(field)
	}
}

// sanitizeFix drops a command that cannot be printed: with a piece cut out, it could do something else.
func (p *Problem) sanitizeFix() {
	advice := safetext.Line(p.Advice(), safetext.MaxText)
	switch {
	case !safetext.Printable(p.Command):
		p.Fix, p.Command = advice, ""
	case advice != p.Advice():
		p.Fix = advice + p.Fix[len(p.Advice()):]
	}
}
