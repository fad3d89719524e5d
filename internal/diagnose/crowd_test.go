package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/trend"
)

// diagnoseCrowd diagnoses n HPAs whose Deployments share a selector and lack requests.
func diagnoseCrowd(n int) (last Diagnosis) {
	cluster := store.New()
	for i := range n {
		s := fixture.New(fixture.Namespace, fmt.Sprint("web", i))
		s.Deployment.Spec.Selector.MatchLabels = map[string]string{"team": "retail"}
		s.PodSpec(`containers: [{name: app}]`)
		s.Load(cluster)
	}
	for _, hpa := range cluster.HPAs() {
		evidence := cluster.Evidence(hpa.Key)
		evidence.Now = fixture.Epoch
		last = Diagnose(evidence, having(trend.Trends{}), nil)
	}
	return last
}

// Allocations stand in for time, which a loaded machine would distort.
func TestManyHPAsOnOneSelectorCostEachTheSame(t *testing.T) {
	var d Diagnosis
	few := testing.AllocsPerRun(1, func() { diagnoseCrowd(50) })
	many := testing.AllocsPerRun(1, func() { d = diagnoseCrowd(500) })
	if many > 12*few {
		t.Errorf("ten times the HPAs took %.1f times the allocations", many/few)
	}
	if len(d.Candidates) != 2 || d.Candidates[1].Reason != reason.MissingRequests {
		t.Fatalf("found %+v", d.Candidates)
	}
	if message := d.Candidates[0].Message; !strings.Contains(message, "and 496 more") {
		t.Errorf("the message should name a few and count the rest: %s", message)
	}
}
