package selection

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostSuggestions is as many names as a reader takes in at a glance.
const mostSuggestions = 3

// nearest returns the HPAs that a name which means none may have been meant for.
func (n name) nearest(all []Candidate) []string {
	spellings := map[string][]string{}
	for _, c := range all {
		if n.looksIn(c.Namespace) || n.name == c.Name {
			key := c.String()
			spellings[key] = append(spellings[key], c.Name, c.ScaledObject, c.Target.Name)
		}
	}
	return closest(n.name, spellings)
}

// Nearest returns the few names that are closest to a misspelt one, or none if all are far from it.
func Nearest(typed string, names []string) []string {
	spellings := map[string][]string{}
	for _, name := range names {
		spellings[name] = []string{name}
	}
	return closest(typed, spellings)
}

// closest takes the spellings of each thing, by its name.
func closest(typed string, spellings map[string][]string) []string {
	var best []string
	least := 0
	for name, words := range spellings {
		for _, word := range words {
			d, near := distance(strings.ToLower(typed), strings.ToLower(word))
			switch {
			case !near:
			case len(best) == 0 || d < least:
				best, least = []string{name}, d
			case d == least:
				best = append(best, name)
			}
		}
	}
	slices.Sort(best)
	best = slices.Compact(best)
	return best[:min(len(best), mostSuggestions)]
}

// distance ranks a slip of the keys before a name that is part of the other.
func distance(a, b string) (rank int, near bool) {
	const mostSlips, shortestPart = 2, 3
	if len(a) > len(b) {
		a, b = b, a
	}
	if slips := levenshtein.ComputeDistance(a, b); slips <= mostSlips && slips < len(a) {
		// Two changes make another word of a short name, unless they only swap letters.
		if slips < mostSlips || len(b) > 2*mostSlips || sameLetters(a, b) {
			return slips, true
		}
	}
	isPart := strings.HasPrefix(b, a) || strings.HasSuffix(b, a) || strings.Contains(b, "-"+a+"-")
	return mostSlips + 1, len(a) >= shortestPart && isPart
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
