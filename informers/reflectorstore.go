package informers

import (
	"cmp"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// item is what a reflector is given: a trimmed object, and the little that the reflector itself needs.
type item struct {
	key             snapshot.Key
	resourceVersion string
	// object is nil for one that no check reads.
	object snapshot.Object
}

func (*item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

func (it *item) DeepCopyObject() runtime.Object { return new(*it) } // the object is immutable

func (it *item) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: it.key.Namespace, Name: it.key.Name, ResourceVersion: it.resourceVersion}
}

// reflectorStore passes a reflector's changes straight on to the cluster's store.
// A shared informer would put two queues and a second index of every object in between.
type reflectorStore struct {
	cluster *store.Cluster
	synced  atomic.Bool

	mu sync.Mutex
	// held is what has been put there since the last list began. It is nil once closed.
	held objectsByKey
	// unlisted is what was put there before, and that list has yet to bring.
	unlisted objectsByKey
	lists    int
}

func newReflectorStore(cluster *store.Cluster) *reflectorStore {
	return &reflectorStore{cluster: cluster, held: objectsByKey{}, unlisted: objectsByKey{}}
}

// beginList returns what takes a list's objects as they arrive. The reflector would collect
// them all first, which doubles the memory. It gets none, and its Replace only ends the list.
func (s *reflectorStore) beginList() (listed func(*item)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doubtAll()
	s.lists++
	list := s.lists
	return func(it *item) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if list == s.lists { // a list that was given up may still deliver
			s.put(it)
		}
	}
}

func (s *reflectorStore) Replace([]any, string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deleteUnlisted()
	s.synced.Store(true)
	return nil
}

func (s *reflectorStore) Add(object any) error { return s.Update(object) }

func (s *reflectorStore) Update(object any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(object.(*item))
	return nil
}

func (s *reflectorStore) Delete(object any) error {
	return s.Update(&item{key: object.(*item).key})
}

func (s *reflectorStore) Resync() error { return nil }

func (s *reflectorStore) anyKey() (key snapshot.Key, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, objects := range []objectsByKey{s.held, s.unlisted} {
		for key := range objects.all {
			return key, true
		}
	}
	return key, false
}

// close takes every object out of the cluster's store, and ignores whatever the reflector still sends.
func (s *reflectorStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doubtAll()
	s.deleteUnlisted()
	s.held = nil
}

func (s *reflectorStore) doubtAll() {
	for key, object := range s.held.all {
		s.unlisted.put(key, object)
	}
	clear(s.held)
}

func (s *reflectorStore) deleteUnlisted() {
	for _, object := range s.unlisted.all {
		s.cluster.Delete(object)
	}
	clear(s.unlisted)
}

func (s *reflectorStore) put(it *item) {
	if s.held == nil {
		return
	}
	unlisted := s.unlisted.take(it.key)
	if it.object != nil {
		s.held.put(it.key, it.object)
		s.cluster.Put(it.object)
		return
	}
	if old := cmp.Or(s.held.take(it.key), unlisted); old != nil {
		s.cluster.Delete(old)
	}
}

// objectsByKey is by namespace and then by name, which spares a namespace in each key.
type objectsByKey map[string]map[string]snapshot.Object

func (o objectsByKey) put(key snapshot.Key, object snapshot.Object) {
	if o[key.Namespace] == nil {
		o[key.Namespace] = map[string]snapshot.Object{}
	}
	o[key.Namespace][key.Name] = object
}

// take removes an object and returns it, or nil.
func (o objectsByKey) take(key snapshot.Key) snapshot.Object {
	byName := o[key.Namespace]
	object := byName[key.Name]
	delete(byName, key.Name)
	if len(byName) == 0 {
		delete(o, key.Namespace)
	}
	return object
}

func (o objectsByKey) all(yield func(snapshot.Key, snapshot.Object) bool) {
	for namespace, byName := range o {
		for name, object := range byName {
			if !yield(snapshot.Key{Namespace: namespace, Name: name}, object) {
				return
			}
		}
	}
}
