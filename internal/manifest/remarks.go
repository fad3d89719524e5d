package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

func (r *reader) fail(at snapshot.Position, format string, args ...any) {
	r.Errors = append(r.Errors, document.Remarkf(at, format, args...))
}

func (r *reader) noteMinor(at snapshot.Position, format string, args ...any) {
	r.MinorNotes = append(r.MinorNotes, document.Remarkf(at, format, args...))
}

// skip tells of something that may hold an autoscaler, and was not checked. kind is a noun by which to count it.
func (r *reader) skip(kind string, at snapshot.Position, format string, args ...any) {
	r.Skipped = append(r.Skipped, report.Skipped{Kind: kind, Remark: document.Remarkf(at, format, args...)})
}

// skipDelivery takes the rest of a sentence about it.
func (r *reader) skipDelivery(d *delivery, format string, args ...any) {
	r.skip(d.Kind, d.At, "%s %s", d.Title(), fmt.Sprintf(format, args...))
}

// skipUnreadable is for what fails the run if the input has no object besides.
func (r *reader) skipUnreadable(kind string, remark report.Remark) {
	r.Skipped = append(r.Skipped, report.Skipped{Kind: kind, Remark: remark})
	r.unreadable = append(r.unreadable, remark)
}

// skipUnrendered is for what surely has an autoscaler, and so fails the run if no other is checked.
func (r *reader) skipUnrendered(kind string, remark report.Remark) {
	r.Skipped = append(r.Skipped, report.Skipped{Kind: kind, Remark: remark})
	r.unrendered = append(r.unrendered, remark)
}

// tellFaults tells what is wrong with an object that bears on an autoscaler.
func (r *reader) tellFaults(o *admission.Object, u *unit, app *admission.Set) {
	r.Notes = append(r.Notes, o.Notes...)
	switch giver := r.variablesFrom(u); {
	case len(o.Errors) == 0:
	case o.UnknownVariable != "" && giver != "":
		title := cmp.Or(o.Ref.Kind, "object")
		r.skip(title, o.Errors[0].Position, "this %s was not checked, as its variable %s comes from %s",
			title, document.Quote(o.UnknownVariable), giver)
	case app.Unsettled:
		r.Notes = append(r.Notes, o.Errors...)
	default:
		r.Errors = append(r.Errors, o.Errors...)
	}
	last := app.Replaces(o)
	switch {
	case last == nil || last.Source != o.Source || !o.DiffersFrom(last):
	case o.Scales() && o.Target != last.Target:
		const format = "%s is lost, as the one at %s:%d has its name, so nothing scales %s; give them two names"
		r.skip("autoscaler", o.At, format, o.Ref, last.At.File, last.At.Line, document.Quote(o.Target.Name))
	default:
		r.Notes = append(r.Notes, document.Remarkf(last.At, "%s is defined again, and this one counts", o.Ref))
	}
}

// variablesFrom names what may give a unit's unknown variables their values. It returns "" if nothing does.
func (r *reader) variablesFrom(u *unit) string {
	switch d := u.delivery; {
	case d == nil && r.deliveries.substitutes && !u.Named:
		return "no Flux Kustomization in the input"
	case d == nil:
		return ""
	case d.Unread != "":
		return d.Unread + ", which was not read"
	case d.object.UnknownVariable != "":
		return r.variablesFrom(d.from)
	}
	return ""
}

// finishRemarks also keeps an input of which nothing could be checked from passing for clean.
func (r *reader) finishRemarks(paths []string) {
	missed := r.unrendered
	if r.Objects == 0 {
		missed = append(missed, r.unreadable...)
	}
	if len(r.Clusters)+len(r.Errors) == 0 {
		switch {
		case len(missed) > 0:
			first := sorted(missed)[0]
			r.Skipped = slices.DeleteFunc(r.Skipped, func(s report.Skipped) bool { return s.Remark == first })
			r.fail(first.Position, "nothing could be checked: %s", first.Message)
		case r.isEmpty() && r.tree.Excluded > 0:
			r.fail(snapshot.Position{}, "--exclude leaves nothing to check")
		case r.isEmpty() && len(paths) > 0:
			r.fail(snapshot.Position{File: paths[0]}, "there is no Kubernetes object or chart in the input")
		}
	}
	r.Errors, r.Notes, r.MinorNotes = sorted(r.Errors), sorted(r.Notes), sorted(r.MinorNotes)
	slices.SortStableFunc(r.Skipped, func(a, b report.Skipped) int { return compareRemarks(a.Remark, b.Remark) })
	r.Skipped = slices.CompactFunc(r.Skipped, func(a, b report.Skipped) bool {
		return compareRemarks(a.Remark, b.Remark) == 0
	})
	if count := len(r.Errors); count > document.MaxErrors {
		r.Errors = r.Errors[:document.MaxErrors+1]
		r.Errors[document.MaxErrors].Message = fmt.Sprintf("and %d more errors", count-document.MaxErrors)
	}
}

// isEmpty is false for an empty List, which is kubectl's way to say that it found nothing.
func (r *reader) isEmpty() bool {
	holdsAny := slices.ContainsFunc(r.units, func(u *unit) bool { return u.Built || len(u.Objects) > 0 })
	return !holdsAny && len(r.Skipped)+len(r.tree.Charts) == 0
}

// sorted also says once what several overlays have in common.
func sorted(remarks []report.Remark) []report.Remark {
	slices.SortStableFunc(remarks, compareRemarks)
	return slices.CompactFunc(remarks, func(a, b report.Remark) bool { return compareRemarks(a, b) == 0 })
}

func compareRemarks(a, b report.Remark) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
}
