package informers

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"hpa-doctor/internal/snapshot"
)

// write is one change of an object, as a list or a watch showed it.
type write struct {
	key      snapshot.Key
	revision string
	deleted  bool
}

// ending is how a watch's last request ended.
type ending uint8

const (
	brokeOff ending = iota
	justListed
	endedOnTime
)

// position is how far a watch has followed etcd's history since its last list.
type position struct {
	mu sync.Mutex
	// restores is the Watcher's count of them when that list began.
	restores int64
	newest   write
	lastEnd  ending
	// reached stands in for the bookmarks that a watch does not get. Nothing is left to deliver up to this revision.
	reached string
}

// restart is for the beginning of a list.
func (p *position) restart(restores int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.restores, p.newest, p.lastEnd, p.reached = restores, write{}, brokeOff, ""
}

func (p *position) saw(w write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isOlder(w.revision, p.newest.revision) {
		p.newest = w
	}
}

func (p *position) setLastEnd(end ending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastEnd = end
}

// beginRequest returns what is known so far. The new request counts as broken off until it is seen to end well.
func (p *position) beginRequest() (restores int64, newest write, lastEnd ending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lastEnd, p.lastEnd = p.lastEnd, brokeOff
	return p.restores, p.newest, lastEnd
}

// advance takes the revision from before a watch that has since run its full time.
// Without it, a quiet watch would fall behind etcd's compaction every few minutes, and have to list again.
func (p *position) advance(revision string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reached = revision
}

// resumeFrom returns the informer's revision, or a later one with no event in between.
func (p *position) resumeFrom(revision string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isOlder(revision, p.reached) {
		return p.reached
	}
	return revision
}

// isOlder compares two versions of one resource. It is false if either is not a number.
func isOlder(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
