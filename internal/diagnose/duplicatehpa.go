package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

func duplicateHPA(v *facts) []finding {
	if len(v.Duplicates) == 0 || v.LacksHPA() {
		return nil
	}
	at, _ := slices.BinarySearchFunc(v.Duplicates, v.HPA.Name, func(hpa *snapshot.HPA, name string) int {
		return strings.Compare(hpa.Name, name)
	})
	all := slices.Insert(slices.Clip(v.Duplicates), at, v.HPA)
	var since snapshot.Stamp
	for _, hpa := range all {
		since = max(since, hpa.SpecWritten)
	}
	return []finding{{
		reason: reason.DuplicateHPA, scope: selectingPods | writingScale, culprit: v.Duplicates[0].Name,
		message: fmt.Sprintf("%s is also the target of HPA %s. %s",
			v.TargetName(), remedy.HPANames(v.Duplicates), describeClash(v)),
		fix:      v.fix.KeepOne(all),
		position: v.refPosition(),
		Timing:   Timing{Since: times.Earliest(since.Time(), ambiguousSince(v).Since)},
	}}
}

// describeClash says what two HPAs on one pod come to.
func describeClash(v *facts) string {
	if v.Since(26) {
		return "The controller stops them all."
	}
	return "They work against each other."
}
