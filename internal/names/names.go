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
	distances := make([]int, len(name)+1)
	for i := range distances {
		distances[i] = i
	}
	for edits := range MaxEdits + 1 {
		s := search{name: name, edits: edits}
		for length := len(name) - edits; length <= len(name)+edits; length++ {
			s.descend(x.byLength[length], 0, distances)
		}
		if len(s.found) > 0 {
			return s.found
		}
	}
	return nil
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
	name  string
	edits int
	found []string
}

// descend takes names that share their first depth bytes, and the edits from those to each prefix of the name.
func (s *search) descend(branch []string, depth int, distances []int) {
	if len(branch) == 0 {
		return
	}
	left := len(branch[0]) - depth
	if left == 0 {
		s.found = append(s.found, branch...)
		return
	}
	next := make([]int, len(distances))
	for len(branch) > 0 && len(s.found) < enough {
		c := branch[0][depth]
		size := sort.Search(len(branch), func(i int) bool { return branch[i][depth] > c })
		next[0] = depth + 1
		for i := range len(s.name) {
			replaced := distances[i]
			if s.name[i] != c {
				replaced++
			}
			next[i+1] = min(replaced, distances[i+1]+1, next[i]+1)
		}
		if s.isInReach(next, left-1) {
			s.descend(branch[:size], depth+1, next)
		}
		branch = branch[size:]
	}
}

// isInReach reports whether a branch with so many bytes left can still end near enough to the name.
func (s *search) isInReach(distances []int, left int) bool {
	for i, edits := range distances {
		// What is left of the two takes at least as many edits as their lengths differ by.
		difference := len(s.name) - i - left
		if edits+max(difference, -difference) <= s.edits {
			return true
		}
	}
	return false
}
