package remedy

import (
	"cmp"
	"fmt"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

func HPANames(hpas []*snapshot.HPA) string {
	return prose.ListOf(hpas, func(hpa *snapshot.HPA) string { return hpa.Name })
}

// staying ranks how surely an HPA would come back if it were deleted.
func staying(hpa *snapshot.HPA) int {
	switch {
	case hpa.Owner != snapshot.Ref{}:
		return 3
	case isKept(hpa.Owner, hpa.Delivery):
		return 2
	case hpa.Delivery != nil:
		return 1
	}
	return 0
}

// KeepOne names the same survivor for every HPA of a clash: one that would come back, else the oldest.
func (p *Planner) KeepOne(all []*snapshot.HPA) Fix {
	kept := slices.MinFunc(all, func(a, b *snapshot.HPA) int {
		return cmp.Or(staying(b)-staying(a), cmp.Compare(a.Created, b.Created))
	})
	rest := slices.DeleteFunc(all, func(hpa *snapshot.HPA) bool { return hpa == kept })
	fix := Advise("Move the metrics that you need into HPA %s, and delete %s.", kept.Name, HPANames(rest))
	if kept.OwnedByKEDA() {
		fix = Advise("Add the metrics that you need as triggers of ScaledObject %s, and delete %s.",
			kept.Owner.Name, HPANames(rest))
	}
	other := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return hpa.Min != kept.Min || hpa.Max != kept.Max })
	if other >= 0 {
		fix.Advice += fmt.Sprintf(" Their bounds differ: %s allows %d to %d replicas, and %s %d to %d.",
			kept.Name, kept.Min, kept.Max, rest[other].Name, rest[other].Min, rest[other].Max)
	}
	if i := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return staying(hpa) > 0 }); i >= 0 {
		return fix.On("HPA "+rest[i].Name, rest[i].Owner, rest[i].Delivery)
	}
	// The survivor must not cut the count, nor lower a floor or a ceiling that someone relies on.
	narrows := slices.ContainsFunc(rest, func(hpa *snapshot.HPA) bool {
		return hpa.Min > kept.Min || hpa.Max > kept.Max
	})
	if narrows || p.Wanted > kept.Max || len(rest) > prose.MostNamed {
		return fix
	}
	for _, hpa := range rest {
		fix = fix.Run(p.Kubectl("delete", "hpa/"+hpa.Name))
	}
	return fix
}
