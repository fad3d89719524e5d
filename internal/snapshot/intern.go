package snapshot

import (
	"hash/maphash"
	"sync"
)

// recent holds the last text that had each hash. Package unique would forget a text
// at every collection, unless each object kept a handle to it.
var recent = struct {
	sync.Mutex
	seed  maphash.Seed
	texts [4096]string
}{seed: maphash.MakeSeed()}

// intern lets objects share the text that they repeat.
func intern[S ~string](text S) S {
	slot := &recent.texts[maphash.String(recent.seed, string(text))%uint64(len(recent.texts))]
	recent.Lock()
	defer recent.Unlock()
	if *slot != string(text) {
		*slot = string(text)
	}
	return S(*slot)
}
