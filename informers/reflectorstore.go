package informers

import (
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
	// held is what this reflector has put there, by namespace and name. It is nil once closed.
	held map[string]map[string]snapshot.Object
}

func newReflectorStore(cluster *store.Cluster) *reflectorStore {
	return &reflectorStore{cluster: cluster, held: map[string]map[string]snapshot.Object{}}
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

func (s *reflectorStore) Replace(objects []any, _ string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return nil
	}
	before := s.held
	s.held = map[string]map[string]snapshot.Object{}
	for _, object := range objects {
		s.put(object.(*item))
	}
	s.deleteUnlessHeld(before)
	s.synced.Store(true)
	return nil
}

func (s *reflectorStore) Resync() error { return nil }

func (s *reflectorStore) anyKey() (key snapshot.Key, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for namespace, byName := range s.held {
		for name := range byName {
			return snapshot.Key{Namespace: namespace, Name: name}, true
		}
	}
	return key, false
}

// close takes every object out of the cluster's store, and ignores whatever the reflector still sends.
func (s *reflectorStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.held
	s.held = nil
	s.deleteUnlessHeld(before)
}

func (s *reflectorStore) deleteUnlessHeld(objects map[string]map[string]snapshot.Object) {
	for namespace, byName := range objects {
		for name, object := range byName {
			if s.held[namespace][name] == nil {
				s.cluster.Delete(object)
			}
		}
	}
}

func (s *reflectorStore) put(it *item) {
	byName := s.held[it.key.Namespace]
	switch {
	case s.held == nil:
	case it.object != nil:
		if byName == nil {
			byName = map[string]snapshot.Object{}
			s.held[it.key.Namespace] = byName
		}
		byName[it.key.Name] = it.object
		s.cluster.Put(it.object)
	case byName[it.key.Name] != nil:
		s.cluster.Delete(byName[it.key.Name])
		delete(byName, it.key.Name)
		if len(byName) == 0 {
			delete(s.held, it.key.Namespace)
		}
	}
}
