package remedy

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// HPANames lists HPAs by name, as in "a, b and c".
func HPANames(hpas []*snapshot.HPA) string {
	return prose.ListOf(hpas, func(hpa *snapshot.HPA) string { return hpa.Name })
}

// KeepOne is the fix for HPAs that share a target, and is the same for each of them.
// It has a command only where the survivor already does all that the others do.
func (p *Planner) KeepOne(all []*snapshot.HPA) Fix {
	if fix, copied := p.retargetCopies(all); copied {
		return fix
	}
	kept := slices.MinFunc(all, func(a, b *snapshot.HPA) int {
		return cmp.Or(staying(b)-staying(a), len(b.Metrics)-len(a.Metrics), cmp.Compare(a.Created, b.Created))
	})
	rest := slices.DeleteFunc(slices.Clone(all), func(hpa *snapshot.HPA) bool { return hpa == kept })
	surplus := prose.ListOf(rest, sourceOf)
	fix := Advise("Delete %s: %s does all that is asked for there.", surplus, sourceOf(kept))
	losses := slices.DeleteFunc([]string{lostMetrics(kept, rest), lostBehavior(kept, rest), p.lostBounds(kept, rest)},
		func(loss string) bool { return loss == "" })
	if len(losses) > 0 {
		fix = Advise("Merge them into %s, and only then delete %s.", sourceOf(kept), surplus)
		fix = fix.and("%s", strings.Join(losses, " "))
	} else if bounds := differentBounds(kept, rest); bounds != "" {
		fix = fix.and("%s", bounds)
	}
	if i := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return staying(hpa) > 0 }); i >= 0 {
		if rest[i].OwnedByKEDA() {
			return fix
		}
		return fix.On("HPA "+rest[i].Name, rest[i].Owner, rest[i].Delivery)
	}
	if len(losses) > 0 || len(rest) > prose.MostNamed {
		return fix
	}
	for _, hpa := range rest {
		fix = fix.Run(p.Kubectl("delete", "hpa/"+hpa.Name))
	}
	return fix
}

// staying ranks how surely an HPA would come back if it were deleted.
func staying(hpa *snapshot.HPA) int {
	switch {
	case hpa.Owner != snapshot.Ref{}:
		return 3
	case hpa.Delivery.Restores():
		return 2
	case hpa.Delivery != nil:
		return 1
	}
	return 0
}

// sourceOf names the object in which the user writes an autoscaler's settings.
func sourceOf(hpa *snapshot.HPA) string {
	if hpa.OwnedByKEDA() {
		return hpa.Owner.String()
	}
	return "HPA " + hpa.Name
}

// lostMetrics names the metrics and targets that only the others have, or returns "".
func lostMetrics(kept *snapshot.HPA, rest []*snapshot.HPA) string {
	var lost []string
	for _, hpa := range rest[:min(len(rest), prose.MostNamed)] {
		for _, metric := range hpa.Metrics {
			// Neither the object that a metric describes nor a trigger's source is kept, so those may differ unseen.
			fullyKnown := metric.Type != snapshot.ObjectMetric && (metric.FromSamples() || !hpa.OwnedByKEDA())
			if fullyKnown && slices.Contains(kept.Metrics, metric) {
				continue
			}
			m := explain.Metric{Metric: &metric}
			if text := m.Label() + " at " + m.Show(m.Target); !slices.Contains(lost, text) {
				lost = append(lost, text)
			}
		}
	}
	if len(lost) == 0 {
		return ""
	}
	if kept.OwnedByKEDA() {
		return fmt.Sprintf("Give it a trigger for %s, if that is still wanted.", prose.List(lost))
	}
	return fmt.Sprintf("It needs %s, if that is still wanted: an HPA follows whichever metric asks for most pods.",
		prose.List(lost))
}

// lostBehavior says how the survivor's rules for growing and shrinking fall short, or returns "".
func lostBehavior(kept *snapshot.HPA, rest []*snapshot.HPA) string {
	const oneWay = "It has behavior.%s.selectPolicy: Disabled, so alone it could never %s: take that out. " +
		"One HPA can have rules for both directions."
	grows, shrinks := !replicas.Up(kept).Disabled(), !replicas.Down(kept).Disabled()
	for _, hpa := range rest {
		switch {
		case !grows && !replicas.Up(hpa).Disabled():
			return fmt.Sprintf(oneWay, "scaleUp", "add a pod")
		case !shrinks && !replicas.Down(hpa).Disabled():
			return fmt.Sprintf(oneWay, "scaleDown", "remove a pod")
		case hpa.Behavior != nil && !reflect.DeepEqual(hpa.Behavior, kept.Behavior):
			return fmt.Sprintf("%s has other rules under behavior: carry over those that are wanted.", sourceOf(hpa))
		}
	}
	return ""
}

// lostBounds says where the survivor would cut the count, or lower a floor or a ceiling, or returns "".
func (p *Planner) lostBounds(kept *snapshot.HPA, rest []*snapshot.HPA) string {
	wider := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return hpa.Min > kept.Min || hpa.Max > kept.Max })
	switch {
	case wider >= 0:
		return differentBounds(kept, rest[wider:])
	case p.Wanted > kept.Max && !p.IsManifest():
		return fmt.Sprintf("Alone it would cut the %d replicas that run now to its maximum of %d.", p.Wanted, kept.Max)
	}
	return ""
}

func differentBounds(kept *snapshot.HPA, rest []*snapshot.HPA) string {
	for _, hpa := range rest {
		if hpa.Min != kept.Min || hpa.Max != kept.Max {
			return fmt.Sprintf("Their bounds differ: %s allows %d to %d replicas, and %s %d to %d.",
				kept.Name, kept.Min, kept.Max, hpa.Name, hpa.Min, hpa.Max)
		}
	}
	return ""
}
