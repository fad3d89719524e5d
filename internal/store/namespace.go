package store

import (
	"slices"

	"hpa-doctor/internal/snapshot"
)

// namespace holds the objects of one namespace and the indexes over them.
type namespace struct {
	name   string
	object *snapshot.Namespace
	// autoscalers has one for each of hpas, and for each ScaledObject with no HPA.
	autoscalers map[string]*autoscaler
	hpas        map[string]*snapshot.HPA
	byTarget    multimap[snapshot.Ref, *autoscaler]
	pods        podIndex
	selectors   selectorIndex
	workloads   map[snapshot.Ref]*snapshot.Workload
	byOwner     multimap[snapshot.Ref, *snapshot.Workload]
	events      map[string]*snapshot.Event
	eventsAbout multimap[snapshot.Ref, *snapshot.Event]
	scalers     map[string]*scaler
	// scalersFor has each under the HPA name that it asks for, and under its spare name. madeBy is by the ScaledObject's.
	scalersFor  multimap[string, *scaler]
	madeBy      multimap[string, *snapshot.HPA]
	attachments map[attachmentKey]snapshot.Attachment
	bySubject   multimap[snapshot.Ref, snapshot.Attachment]
	// rivals caches the sorted HPAs of each target that has several.
	rivals map[snapshot.Ref][]*autoscaler
	// others is shared by all HPAs with a broken reference. It is nil once out of date.
	others []snapshot.Other
	// nameIndex is over others, and is made when it is first needed.
	nameIndex *nameIndex
}

func newNamespace(name string) *namespace {
	return &namespace{
		name:        name,
		autoscalers: map[string]*autoscaler{},
		byTarget:    multimap[snapshot.Ref, *autoscaler]{},
		pods:        newPodIndex(),
		selectors:   selectorIndex{map[string]*selector{}, multimap[string, *selector]{}},
		workloads:   map[snapshot.Ref]*snapshot.Workload{},
		byOwner:     multimap[snapshot.Ref, *snapshot.Workload]{},
		events:      map[string]*snapshot.Event{},
		eventsAbout: multimap[snapshot.Ref, *snapshot.Event]{},
		scalers:     map[string]*scaler{},
		scalersFor:  multimap[string, *scaler]{},
		madeBy:      multimap[string, *snapshot.HPA]{},
		hpas:        map[string]*snapshot.HPA{},
		rivals:      map[snapshot.Ref][]*autoscaler{},
		attachments: map[attachmentKey]snapshot.Attachment{},
		bySubject:   multimap[snapshot.Ref, snapshot.Attachment]{},
	}
}

func (ns *namespace) isEmpty() bool {
	indexed := len(ns.autoscalers) + len(ns.scalers) + len(ns.pods.byName) + len(ns.workloads) + len(ns.events)
	return indexed+len(ns.attachments) == 0 && ns.object == nil
}

// edit changes a namespace, which exists only while it holds something.
func (c *Cluster) edit(name string, change func(ns *namespace)) {
	ns := c.namespaces[name]
	if ns == nil {
		ns = newNamespace(name)
		c.namespaces[name] = ns
	}
	change(ns)
	if ns.isEmpty() {
		delete(c.namespaces, name)
	}
}

func (c *Cluster) touchAll(ns *namespace) {
	for _, a := range ns.autoscalers {
		c.touch(a)
	}
}

// multimap holds a few values under each key, and no key without a value.
type multimap[K, V comparable] map[K][]V

func (m multimap[K, V]) add(key K, value V) { m[key] = append(m[key], value) }

func (m multimap[K, V]) remove(key K, value V) {
	values := m[key]
	if i := slices.Index(values, value); i >= 0 {
		values = slices.Delete(values, i, i+1)
	}
	if len(values) == 0 {
		delete(m, key)
	} else {
		m[key] = values
	}
}

func (c *Cluster) setNamespace(name string, object *snapshot.Namespace) {
	c.edit(name, func(ns *namespace) {
		ns.object = object
		c.touchAll(ns)
	})
}
