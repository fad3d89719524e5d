package admission

import (
	"cmp"
	"slices"
)

// Set is objects that are taken to be applied together. A repository holds many applications, often
// once for each environment: as one cluster, one version would hide the others, and strangers would overlap.
type Set struct {
	Objects   []*Object
	ByKey     map[Key]*Object // the last definition of each
	Partial   bool            // it is an overlay, and a part was left out
	Unsettled bool            // that part may change any object
}

func NewSet(objects ...*Object) *Set { return (&Set{ByKey: map[Key]*Object{}}).Add(objects...) }

func (g *Set) Add(objects ...*Object) *Set {
	for _, o := range objects {
		g.Objects, g.ByKey[o.Key] = append(g.Objects, o), o
	}
	return g
}

func (g *Set) Has(test func(*Object) bool) bool { return slices.ContainsFunc(g.Objects, test) }

// Wanted returns what the group's autoscalers depend on.
func (g *Set) Wanted() map[Key]bool {
	keys := map[Key]bool{}
	for _, o := range g.Objects {
		if !o.Scales() {
			continue
		}
		for ; o != nil && o.Target.Name != "" && !keys[o.Target]; o = g.ByKey[o.Target] {
			keys[o.Target], keys[Key{Namespace: o.Namespace}], keys[Key{Kind: o.Target.Kind}] = true, true, true
			for _, claim := range cmp.Or(g.ByKey[o.Target], o).claims {
				keys[claim] = true
			}
		}
	}
	return keys
}
