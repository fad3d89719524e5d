// Package names finds the names that are near one, without comparing it with each.
package names

import (
	"slices"
	"sort"
	"strings"
)

const (
	// MaxEdits is the most that a slip of the keys makes.
	MaxEdits = 2
	// enough is how many names a search returns at most. More than one is a tie, however many there are.
	enough = 4
)

// Index is a set of names.
type Index struct {
	sorted   []string
	byLength map[int][]string    // each sorted
	byEnding map[string][]string // by what follows each hyphen
}

// NewIndex takes over a list of names.
func NewIndex(all []string) *Index {
	slices.Sort(all)
	x := &Index{sorted: slices.Compact(all), byLength: map[int][]string{}, byEnding: map[string][]string{}}
	for _, name := range x.sorted {
		x.byLength[len(name)] = append(x.byLength[len(name)], name)
		for i, c := range name {
			if c == '-' && len(x.byEnding[name[i+1:]]) < enough {
				x.byEnding[name[i+1:]] = append(x.byEnding[name[i+1:]], name)
			}
		}
	}
	return x
}

// Nearest returns a few of the names that are the fewest edits away, if that is at most MaxEdits.
func (x *Index) Nearest(name string) []string {
	s := newSearch(name)
	for s.edits = range MaxEdits + 1 {
		for s.length = len(name) - s.edits; s.length <= len(name)+s.edits; s.length++ {
			s.descend(x.byLength[s.length], 0)
		}
		if len(s.found) > 0 {
			break
		}
	}
	return s.found
}

// Affixed returns a few of the names that have gained or lost words at one end, as web-v2 and shop-web have for web.
func (x *Index) Affixed(name string) []string {
	found := slices.Clone(x.byEnding[name])
	start, _ := slices.BinarySearch(x.sorted, name+"-")
	for _, longer := range x.sorted[start:min(start+enough, len(x.sorted))] {
		if strings.HasPrefix(longer, name+"-") {
			found = append(found, longer)
		}
	}
	for i, c := range name {
		if c != '-' {
			continue
		}
		for _, shorter := range []string{name[:i], name[i+1:]} {
			if _, known := slices.BinarySearch(x.sorted, shorter); known {
				found = append(found, shorter)
			}
		}
	}
	return found
}

// search walks sorted names of one length as a trie, and leaves a branch once it is too far from the name.
type search struct {
	name          string
	edits, length int
	// distances[depth][i] is the edits from the first depth bytes of a branch to name[:i].
	distances [][]int
	found     []string
}

func newSearch(name string) *search {
	s := &search{name: name, distances: make([][]int, len(name)+MaxEdits+1)}
	for depth := range s.distances {
		s.distances[depth] = make([]int, len(name)+1)
		s.distances[depth][0] = depth
	}
	for i := range s.distances[0] {
		s.distances[0][i] = i
	}
	return s
}

// descend takes names that share their first depth bytes.
func (s *search) descend(branch []string, depth int) {
	if depth == s.length {
		s.found = append(s.found, branch...)
		return
	}
	for len(branch) > 0 && len(s.found) < enough {
		c := branch[0][depth]
		size := sort.Search(len(branch), func(i int) bool { return branch[i][depth] > c })
		if s.extend(depth, c) <= s.edits {
			s.descend(branch[:size], depth+1)
		}
		branch = branch[size:]
	}
}

// extend adds a byte to the branch, and returns the fewest edits that a name in it can be away.
func (s *search) extend(depth int, c byte) int {
	before, next := s.distances[depth], s.distances[depth+1]
	// What is left of the two takes at least as many edits as their lengths differ by.
	atLeast := func(i int) int {
		difference := (len(s.name) - i) - (s.length - depth - 1)
		return next[i] + max(difference, -difference)
	}
	fewest := atLeast(0)
	for i := range len(s.name) {
		replaced := before[i]
		if s.name[i] != c {
			replaced++
		}
		next[i+1] = min(replaced, before[i+1]+1, next[i]+1)
		fewest = min(fewest, atLeast(i+1))
	}
	return fewest
}
