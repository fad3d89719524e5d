package informers

import (
	"fmt"
	"testing"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

func TestSamplesAreReadAsWidelyAsPays(t *testing.T) {
	const podsEach = 10
	type widths struct{ hpas, namespaces, clusters int }
	for name, c := range map[string]struct {
		namespaces, hpasEach, otherPodsEach int
		rolesAlone                          bool
		want                                widths
	}{
		"a few HPAs":                {namespaces: 20, hpasEach: 3, want: widths{hpas: 60}},
		"many in each namespace":    {namespaces: 100, hpasEach: 30, want: widths{namespaces: 100}},
		"3,000 in one namespace":    {namespaces: 1, hpasEach: 3000, want: widths{namespaces: 1}},
		"among many other pods":     {namespaces: 2, hpasEach: 5, otherPodsEach: 4000, want: widths{hpas: 10}},
		"too many to read singly":   {namespaces: 200, hpasEach: 2, want: widths{namespaces: 200}},
		"a namespace for each":      {namespaces: 3000, hpasEach: 1, want: widths{clusters: 1}},
		"with Roles alone":          {namespaces: 300, hpasEach: 1, rolesAlone: true, want: widths{hpas: 300}},
		"too many pods for a read":  {namespaces: 1500, hpasEach: 10, want: widths{namespaces: 1500}},
		"one namespace of too many": {namespaces: 1, hpasEach: 6000, want: widths{hpas: 6000}},
	} {
		planner := samplePlanner{podCounts: map[string]int{}, budget: maxReadsPerRound}
		probes := []store.Probe{{HPA: snapshot.Key{Namespace: "queues", Name: "needs-no-samples"}}}
		for n := range c.namespaces {
			namespace := fmt.Sprint("team-", n)
			planner.podCounts[namespace] = c.hpasEach*podsEach + c.otherPodsEach
			if !c.rolesAlone {
				planner.clusterPods += planner.podCounts[namespace]
			}
			for i := range c.hpasEach {
				key := snapshot.Key{Namespace: namespace, Name: fmt.Sprint("web-", i)}
				probes = append(probes, store.Probe{HPA: key, Selector: "app=" + key.Name, Pods: podsEach})
			}
		}
		var got widths
		for _, r := range planner.plan(probes) {
			switch {
			case r.probe != nil:
				got.hpas++
			case r.Namespace != "":
				got.namespaces++
			default:
				got.clusters++
			}
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
