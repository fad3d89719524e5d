package store

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"hpa-doctor/internal/snapshot"
)

// selector is one pod selector, with all the HPAs that have it. What follows
// from it is worked out once for them all, however many they are.
type selector struct {
	text string
	// parsed is nil for a plain list of key=value, as most are. It would take several times the memory of the text.
	parsed labels.Selector
	// anchor is one label that it demands, under which it is filed, or "" if it demands none.
	anchor  string
	members []*autoscaler
	// active caches the HPAs that select one of its pods, sorted by name. It is nil once out of date.
	active []*autoscaler
	// byOwner caches its pods under each of their owners. It is built only once more than mostSharers HPAs select them.
	byOwner multimap[snapshot.Ref, *snapshot.Pod]
}

func (s *selector) matches(group snapshot.Labels) bool {
	if s.parsed != nil {
		return s.parsed.Matches(group)
	}
	for term := range strings.SplitSeq(s.text, ",") {
		key, wanted, _ := strings.Cut(term, "=")
		if value, set := group.Lookup(key); !set || value != wanted {
			return false
		}
	}
	return true
}

var plainSelector = regexp.MustCompile(`^[\w./-]+=[\w.-]*(,[\w./-]+=[\w.-]*)*$`)

// selectorIndex finds the selectors that match a pod.
type selectorIndex struct {
	byText   map[string]*selector
	byAnchor multimap[string, *selector]
}

// setSelector moves an HPA to the selector of that text. It has none if the text does not parse.
func (c *Cluster) setSelector(ns *namespace, a *autoscaler, text string) {
	if old := a.selector; old != nil {
		c.touchNeighbours(ns, old)
		old.members = slices.DeleteFunc(old.members, func(member *autoscaler) bool { return member == a })
		if len(old.members) == 0 {
			delete(ns.selectors.byText, old.text)
			ns.selectors.byAnchor.remove(old.anchor, old)
		}
	}
	c.touch(a)
	a.selector, a.selectorText, a.samples = ns.selectorFor(text), text, nil
	if a.selector != nil {
		a.selector.members = append(a.selector.members, a)
		c.touchNeighbours(ns, a.selector)
	}
}

func (ns *namespace) selectorFor(text string) *selector {
	if known := ns.selectors.byText[text]; known != nil {
		return known
	}
	parsed, err := labels.Parse(text)
	if err != nil || text == "" {
		return nil
	}
	s := &selector{text: text, anchor: ns.rarestPair(parsed)}
	if !plainSelector.MatchString(text) {
		s.parsed = parsed
	}
	ns.selectors.byText[text] = s
	ns.selectors.byAnchor.add(s.anchor, s)
	return s
}

// rarestPair picks the anchor that the fewest pods and other selectors share.
func (ns *namespace) rarestPair(selector labels.Selector) string {
	requirements, _ := selector.Requirements()
	best, fewest := "", 0
	for _, r := range requirements {
		values, op := r.ValuesUnsorted(), r.Operator()
		if len(values) != 1 || op != selection.Equals && op != selection.DoubleEquals && op != selection.In {
			continue
		}
		pair := snapshot.Pair(r.Key(), values[0])
		sharers := len(ns.selectors.byAnchor[pair]) + len(ns.pods.withPair[pair])
		if best == "" || sharers < fewest {
			best, fewest = pair, sharers
		}
	}
	return best
}

// selecting yields the selectors that match pods with the given labels.
func (ns *namespace) selecting(group snapshot.Labels) iter.Seq[*selector] {
	return func(yield func(*selector) bool) {
		under := func(anchor string) bool {
			for _, s := range ns.selectors.byAnchor[anchor] {
				if s.matches(group) && !yield(s) {
					return false
				}
			}
			return true
		}
		for pair := range group.Pairs() {
			if !under(pair) {
				return
			}
		}
		under("")
	}
}

// touchNeighbours marks the selectors that share a pod with s.
func (c *Cluster) touchNeighbours(ns *namespace, s *selector) {
	if s == nil {
		return
	}
	c.touchSelector(s)
	if len(ns.selectors.byText) == 1 {
		return
	}
	for group := range ns.pods.matching(s) {
		c.touchSelecting(ns, group)
	}
}

func (c *Cluster) touchSelecting(ns *namespace, group snapshot.Labels) {
	for s := range ns.selecting(group) {
		c.touchSelector(s)
	}
}

// touchSelector marks all the HPAs of a selector at the cost of one. TakeChanges lists them.
func (c *Cluster) touchSelector(s *selector) {
	s.active, s.byOwner = nil, nil
	c.touchedSelectors[s] = struct{}{}
}

// activeOn returns the HPAs that select one of a selector's pods. It leaves out one whose
// target is at zero, since the controller does not get as far as its selector.
func (ns *namespace) activeOn(s *selector) []*autoscaler {
	if s == nil {
		return nil
	}
	if s.active != nil {
		return s.active
	}
	s.active = []*autoscaler{}
	var seen []*selector
	for group := range ns.pods.matching(s) {
		for other := range ns.selecting(group) {
			if !slices.Contains(seen, other) {
				seen = append(seen, other)
			}
		}
	}
	for _, other := range seen {
		for _, a := range other.members {
			if a.competes() && (a.replicas > 0 || a.hpa.Min == 0) {
				s.active = append(s.active, a)
			}
		}
	}
	slices.SortFunc(s.active, byName)
	return s.active
}

func byName(a, b *autoscaler) int { return strings.Compare(a.hpa.Name, b.hpa.Name) }
