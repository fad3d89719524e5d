package store

import (
	"cmp"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

func (c *Cluster) putEvent(e *snapshot.Event) {
	c.deleteEvent(e)
	c.edit(e.Namespace, func(ns *namespace) {
		ns.events[e.Name] = e
		ns.eventsAbout.add(e.About, e)
		c.touchSubject(ns, e.About)
	})
}

// touchSubject marks the HPA that an event is about, or that stands for it.
func (c *Cluster) touchSubject(ns *namespace, about snapshot.Ref) {
	name := about.Name
	if made := ns.madeBy[name]; about.Kind == "ScaledObject" && len(made) > 0 {
		name = made[0].Name
	}
	if a := ns.autoscalers[name]; a != nil {
		c.touch(a)
	}
}

func (c *Cluster) deleteEvent(e *snapshot.Event) {
	c.edit(e.Namespace, func(ns *namespace) {
		if old := ns.events[e.Name]; old != nil {
			delete(ns.events, e.Name)
			ns.eventsAbout.remove(old.About, old)
		}
	})
}

func (ns *namespace) addEvents(e *snapshot.Evidence) {
	if len(ns.events) == 0 { // most namespaces have none
		return
	}
	for _, event := range ns.eventsOn(e.HPA.UID, snapshot.Ref{Kind: "HorizontalPodAutoscaler", Name: e.HPA.Name}) {
		if event.Reason == snapshot.SuccessfulRescale {
			e.RescaleEvents = append(e.RescaleEvents, event)
		} else {
			e.HPAEvents = append(e.HPAEvents, event)
		}
	}
	if e.Scaler != nil {
		e.ScalerEvents = ns.eventsOn(e.Scaler.UID, snapshot.Ref{Kind: "ScaledObject", Name: e.Scaler.Name})
	}
	makers := []snapshot.Ref{{Kind: e.Target.Kind.Kind, Name: e.HPA.Target.Name}}
	for _, w := range e.Target.Makers {
		if w != e.Target.Workload {
			makers = append(makers, snapshot.Ref{Kind: w.Kind, Name: w.Name})
		}
	}
	e.CreateEvents = ns.eventsOn("", makers...)
}

// eventsOn skips the events of an earlier object of the same name, where UIDs tell.
func (ns *namespace) eventsOn(uid string, objects ...snapshot.Ref) []*snapshot.Event {
	var events []*snapshot.Event
	for _, object := range objects {
		for _, event := range ns.eventsAbout[object] {
			if uid == "" || event.AboutUID == "" || event.AboutUID == uid {
				events = append(events, event)
			}
		}
	}
	slices.SortFunc(events, func(a, b *snapshot.Event) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), strings.Compare(b.Name, a.Name))
	})
	return events
}
