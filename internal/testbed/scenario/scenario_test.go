package scenario

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

func TestEveryLiveReasonIsBrokenAndMended(t *testing.T) {
	all := All()
	for _, spec := range reason.All() {
		// DiagnosisFailed is a fault of hpa-doctor's own, which the fault tests inject.
		if spec.ManifestsOnly || spec.Reason == reason.DiagnosisFailed {
			continue
		}
		shown := Finding{spec.Reason, spec.Severity}
		repairs := func(s Scenario) bool { return s.HasRepair() && slices.Contains(s.Expect, shown) }
		if !slices.ContainsFunc(all, repairs) {
			t.Errorf("no scenario shows %s and repairs it", shown)
		}
	}
}

func TestScenariosAreWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range All() {
		if faults := validation.IsDNS1123Label(s.Name); len(faults) > 0 || seen[s.Name] {
			t.Errorf("%q must be a namespace of its own: %v", s.Name, faults)
		}
		seen[s.Name] = true
		if !strings.HasSuffix(s.About, ".") {
			t.Errorf("%s does not say what it is about", s.Name)
		}
		if len(s.Alarms()) > 0 && !s.HasRepair() {
			t.Errorf("%s is broken and has no repair", s.Name)
		}
		if !slices.Contains(Worlds(), s.World) {
			t.Errorf("%s is in the unknown world %q", s.Name, s.World)
		}
	}
}

func TestManifestsHoldEveryObjectAndPinNoReplicas(t *testing.T) {
	for _, s := range All() {
		text := s.Manifests()
		parsed, err := testbed.Parse("elsewhere", text)
		if want := 1 + len(s.Setup) + len(s.Targets) + len(s.HPAs); err != nil || len(parsed) != want {
			t.Fatalf("%s renders %d objects, want %d: %v", s.Name, len(parsed), want, err)
		}
		for _, object := range parsed {
			if testbed.Namespaced(object) && object.GetNamespace() != s.Name {
				t.Errorf("%s: its %s is in namespace %q", s.Name, object.GetKind(), object.GetNamespace())
			}
			if spec, _ := object.Object["spec"].(map[string]any); spec["replicas"] != nil {
				t.Errorf("%s: %s %s pins replicas", s.Name, object.GetKind(), object.GetName())
			}
		}
	}
}
