package store

import (
	"reflect"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

type attachmentKey struct {
	source snapshot.Source
	name   string
}

func keyOfAttachment(a snapshot.Attachment) attachmentKey {
	return attachmentKey{a.Source(), a.ObjectKey().Name}
}

func (c *Cluster) putAttachment(a snapshot.Attachment) {
	c.edit(a.ObjectKey().Namespace, func(ns *namespace) {
		key := keyOfAttachment(a)
		if reflect.DeepEqual(ns.attachments[key], a) {
			return
		}
		c.detach(ns, key)
		ns.attachments[key] = a
		ns.bySubject.add(a.Subject().Canonical(), a)
		c.touchConcerned(ns, a.Subject())
	})
}

func (c *Cluster) deleteAttachment(a snapshot.Attachment) {
	c.edit(a.ObjectKey().Namespace, func(ns *namespace) { c.detach(ns, keyOfAttachment(a)) })
}

func (c *Cluster) detach(ns *namespace, key attachmentKey) {
	if old := ns.attachments[key]; old != nil {
		delete(ns.attachments, key)
		ns.bySubject.remove(old.Subject().Canonical(), old)
		c.touchConcerned(ns, old.Subject())
	}
}

// touchConcerned marks the HPAs that target a subject. Any other subject may concern any HPA of the namespace.
func (c *Cluster) touchConcerned(ns *namespace, subject snapshot.Ref) {
	targeting := ns.byTarget[subject.Canonical()]
	if len(targeting) == 0 {
		c.touchAll(ns)
	}
	c.touch(targeting...)
}

// subjectsOf lists what an attachment has to be about to join an HPA's evidence.
func subjectsOf(e *snapshot.Evidence) []snapshot.Ref {
	subjects := []snapshot.Ref{{}, e.HPA.Target}
	for _, claim := range e.Target.Mounts().Claims {
		subjects = append(subjects, snapshot.ClaimRef(claim))
	}
	return subjects
}

func (ns *namespace) attachedTo(subjects []snapshot.Ref, unread snapshot.Source) []snapshot.Attachment {
	var attached []snapshot.Attachment
	for _, subject := range subjects {
		for _, a := range ns.bySubject[subject.Canonical()] {
			if a.Source()&unread == 0 {
				attached = append(attached, a)
			}
		}
	}
	slices.SortFunc(attached, func(a, b snapshot.Attachment) int {
		return strings.Compare(a.ObjectKey().Name, b.ObjectKey().Name)
	})
	return attached
}
