package admission

import "slices"

// Set is objects that are taken to be applied together. A repository holds many applications, often
// once for each environment: as one cluster, one version would hide the others, and strangers would overlap.
type Set struct {
	Objects []*Object
	// ByKey has the last definition of each.
	ByKey map[Key]*Object
	// Unsettled means that a part of the input was left out, and may change any object.
	Unsettled bool
}

// NewSet returns a set of some objects.
func NewSet(objects ...*Object) *Set {
	s := &Set{ByKey: map[Key]*Object{}}
	s.Add(objects...)
	return s
}

// Add lets each object replace an earlier one of its name.
func (s *Set) Add(objects ...*Object) {
	s.Objects = append(s.Objects, objects...)
	for _, o := range objects {
		s.ByKey[o.Key] = o
	}
}

// Has reports whether any object passes a test.
func (s *Set) Has(test func(*Object) bool) bool { return slices.ContainsFunc(s.Objects, test) }

// Wanted returns what the autoscalers depend on: their targets, and those targets' namespaces, kinds and claims.
func (s *Set) Wanted() map[Key]bool {
	wanted := map[Key]bool{}
	for _, o := range s.Objects {
		if !o.Scales() {
			continue
		}
		// A Rollout can have a target in turn.
		for o != nil && o.Target.Name != "" && !wanted[o.Target] {
			wanted[o.Target] = true
			wanted[Key{Namespace: o.Namespace}] = true
			wanted[Key{Kind: o.Target.Kind}] = true
			if o = s.ByKey[o.Target]; o != nil {
				for _, claim := range o.claims {
					wanted[claim] = true
				}
			}
		}
	}
	return wanted
}

// Replaces returns the later definition that takes an object's place, or nil.
func (s *Set) Replaces(o *Object) *Object {
	if last := s.ByKey[o.Key]; last != o && last.Ref == o.Ref && !last.Rejected {
		return last
	}
	return nil
}

// applied returns the last sound definition of each object.
func (s *Set) applied() []*Object {
	return slices.DeleteFunc(slices.Clone(s.Objects), func(o *Object) bool {
		return o.Rejected || s.Replaces(o) != nil || s.Unsettled && o.IsWorkload()
	})
}
