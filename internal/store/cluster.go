// Package store holds the changing state of a cluster: the trimmed objects, their
// indexes, what has changed and what has to be probed. Watches, recordings and
// files all fill it. Checks never see it, only the Evidence that it gathers.
package store

import (
	"reflect"
	"sync"
	"time"

	"hpa-doctor/internal/snapshot"
)

// Cluster holds the trimmed objects, indexed so that the work for one HPA does
// not grow with the cluster. It is safe for concurrent use.
type Cluster struct {
	// Offline means that the objects come from files: what is not there is unknown, not absent. Set it before use.
	Offline bool

	mu          sync.Mutex
	namespaces  map[string]*namespace
	apiServices map[string]*snapshot.APIService
	kinds       *snapshot.Kinds
	// unread is by namespace; "" stands for all of them.
	unread   map[string]snapshot.Source
	operator operator
	// namespacesOf lists, sorted, where each workload's kind and name is in use. It is nil until a target is absent.
	namespacesOf map[snapshot.Ref][]string

	// followed holds when the samples of each HPA that asked for it are due.
	followed map[snapshot.Key]time.Time

	changes          Changes
	touchedSelectors map[*selector]struct{}
	touchedTargets   map[targetIn]struct{}
}

// New returns an empty cluster that serves the built-in kinds.
func New() *Cluster {
	c := &Cluster{
		namespaces:  map[string]*namespace{},
		apiServices: map[string]*snapshot.APIService{},
		followed:    map[snapshot.Key]time.Time{},
		kinds:       snapshot.BuiltinKinds(),
		unread:      map[string]snapshot.Source{},
		operator:    operator{map[snapshot.Key]*snapshot.Pod{}, map[snapshot.Key]*snapshot.Workload{}},
	}
	c.forgetChanges()
	return c
}

// Put adds an object, or replaces the one of that kind and name.
func (c *Cluster) Put(object snapshot.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch o := object.(type) {
	case *snapshot.HPA:
		c.putHPA(o)
	case *snapshot.ScaledObject:
		c.putScaledObject(o)
	case *snapshot.Pod:
		c.putPod(o)
	case *snapshot.Workload:
		c.putWorkload(o)
	case *snapshot.Event:
		c.putEvent(o)
	case *snapshot.APIService:
		c.putAPIService(o)
	case *snapshot.ScaleRead:
		c.putScaleRead(o)
	case *snapshot.Samples:
		c.putSamples(o)
	case *snapshot.Namespace:
		c.setNamespace(o.Name, o)
	default:
		c.putAttachment(o.(snapshot.Attachment))
	}
}

// Delete removes the object of that kind and name.
func (c *Cluster) Delete(object snapshot.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch o := object.(type) {
	case *snapshot.HPA:
		c.deleteHPA(o)
	case *snapshot.ScaledObject:
		c.deleteScaledObject(o)
	case *snapshot.Pod:
		c.deletePod(o)
	case *snapshot.Workload:
		c.deleteWorkload(o)
	case *snapshot.Event:
		c.deleteEvent(o)
	case *snapshot.APIService:
		c.deleteAPIService(o)
	case *snapshot.ScaleRead:
		c.deleteScaleRead(o)
	case *snapshot.Samples:
		c.deleteSamples(o)
	case *snapshot.Namespace:
		c.setNamespace(o.Name, nil)
	default:
		c.deleteAttachment(o.(snapshot.Attachment))
	}
}

// SetKinds replaces what is known of the kinds served.
func (c *Cluster) SetKinds(kinds *snapshot.Kinds) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !reflect.DeepEqual(c.kinds, kinds) {
		c.kinds = kinds
		c.refileAll()
	}
}

// SetUnread marks sources as unreadable, or readable again, in one namespace or ("") in all.
func (c *Cluster) SetUnread(sources snapshot.Source, namespace string, unread bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.unread[namespace]
	after := before &^ sources
	if unread {
		after |= sources
	}
	if after != before {
		c.unread[namespace] = after
		c.refileAll()
	}
}

// Reads reports whether a cluster-wide source can be read.
func (c *Cluster) Reads(source snapshot.Source) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unread[""]&source == 0
}

func (c *Cluster) refileAll() {
	c.changes.Everything = true
	for _, ns := range c.namespaces {
		ns.others = nil
		clear(ns.rivals)
		for _, a := range ns.autoscalers {
			c.refile(ns, a)
		}
	}
}

// HPAs lists every HPA, in no order.
func (c *Cluster) HPAs() []*snapshot.HPA {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []*snapshot.HPA
	for _, ns := range c.namespaces {
		for _, a := range ns.autoscalers {
			all = append(all, a.hpa)
		}
	}
	return all
}

// API returns the state of a metrics API.
func (c *Cluster) API(api snapshot.API) snapshot.APIState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.apiState(api)
}

func (c *Cluster) autoscaler(key snapshot.Key) *autoscaler {
	if ns := c.namespaces[key.Namespace]; ns != nil {
		return ns.autoscalers[key.Name]
	}
	return nil
}

func (c *Cluster) unreadIn(ns *namespace) snapshot.Source { return c.unread[""] | c.unread[ns.name] }

// watches reports whether the objects of a kind, with their scale, are all at hand.
func (c *Cluster) watches(ns *namespace, kind snapshot.Kind) bool {
	source := kind.Source()
	return source != 0 && c.unreadIn(ns)&source == 0
}
