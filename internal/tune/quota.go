package tune

import "hpa-doctor/internal/snapshot"

// quotaShare says how a tried HPA stands to its tightest quota.
type quotaShare struct {
	// name is "" without a quota.
	name string
	// running is today's count, and ceiling the one at which this HPA alone would fill the quota.
	running, ceiling int32
}

// noteSharedQuotas tells the HPAs that would outgrow a quota together. Each replay had all its free room to itself.
func noteSharedQuotas(tunings []*Tuning) {
	sharing := map[snapshot.Key][]*Tuning{}
	for _, t := range tunings {
		if t.Tried != nil && t.quota.ceiling > t.quota.running && t.quota.name != "" {
			key := snapshot.Key{Namespace: t.Namespace, Name: t.quota.name}
			sharing[key] = append(sharing[key], t)
		}
	}
	for quota, group := range sharing {
		var most float64
		for column := range group[0].Tried.Chart {
			var filled float64
			for _, t := range group {
				pods := min(t.Tried.Chart[column].Replicas, t.quota.ceiling)
				filled += float64(pods-t.quota.running) / float64(t.quota.ceiling-t.quota.running)
			}
			most = max(most, filled)
		}
		for _, t := range group {
			if most > 1 {
				t.noteOnTrial("In the trial, %d HPAs together would need %.1f times the room that "+
					"ResourceQuota %s has free. Each was replayed with all of that room, so expect more shortage.",
					len(group), most, quota.Name)
			}
		}
	}
}
