// Package scenario is the one list of broken and healthy autoscalers. It feeds
// the end-to-end suite, the demo and the test of predictions from manifests.
//
// A scenario lives in the namespace of its name. Unless it says otherwise it has
// a Deployment web of two ready pods, each using 50m of a 100m CPU request, under
// an HPA web that aims at 50% with 1 to 10 replicas.
//
// To put scenarios on a cluster, call [Install] once and then [Play] for each world:
//
//	err := scenario.Install(ctx, cluster)
//	instances, err := scenario.Play(ctx, cluster, scenario.Normal, list)
package scenario

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

// Scenario is one state of an autoscaler, what hpa-doctor must say of it, and what mends it.
type Scenario struct {
	Name, About string
	// Founding marks the five real incidents that the project began with.
	Founding bool
	// Offline means that Manifests alone show the warnings and criticals in Expect, or that there are none.
	Offline bool
	// Since is the least minor version of Kubernetes that it needs.
	Since int
	// World is the state of the whole cluster. With Beforehand, the HPA works for a while before that sets in.
	World      World
	Beforehand bool

	// Setup is created first, then Targets, and HPAs once the pods have their status.
	Setup, Targets, HPAs []testbed.Object
	Usage                testbed.Usage
	Pods                 testbed.PodStates
	// Answers are what the adapters know, besides queue_length and requests_per_second, which are 10.
	Answers map[string]testbed.Answer
	// First runs between Setup and Targets. Then runs after the HPAs' first sync.
	First, Then Step

	// Expect is what each of the HPAs must show. No other warning or critical may ever show, but for those in Allow.
	Expect []Finding
	Allow  []reason.Reason
	// Names must each appear in a message or a fix.
	Names []string
	// Gauges maps a metric, less its prefix, to the sum of the HPA's series. Unknown means absent.
	Gauges map[string]report.Optional[float64]

	Repair Repair
}

// Finding is a problem without its words.
type Finding struct {
	Reason   reason.Reason
	Severity reason.Severity
}

func (f Finding) String() string { return string(f.Reason) + "/" + string(f.Severity) }

// Repair mends a scenario. Any world but Normal is left first, unless the repair is Printed.
type Repair struct {
	// Printed means that hpa-doctor must print a command for the first HPA.
	// Any command that it prints is run, unless Unaided.
	Printed, Unaided bool
	// By follows a Printed command. Otherwise it stands in for a command, when none is printed.
	By Step
	// Settles is how many ready pods the target then ends at. Where that would prove nothing it is 0,
	// and the proof is that the HPA answers a surge of load.
	Settles int
}

// All returns every scenario, the founding incidents first.
func All() []Scenario {
	// Those that take longest to play come early.
	all := slices.Concat(founding(), rivals(), customTargets(), keda(), newPods(), lookAlikes(),
		targets(), requests(), pipeline(), intent(), passingStates(), outages())
	for i := range all {
		s := &all[i]
		if s.World == "" {
			s.World = Normal
		}
		if s.Targets == nil {
			s.Targets = objects{deployment("web")}
		}
		if s.HPAs == nil {
			s.HPAs = objects{hpa("")}
		}
		*s = s.In(s.Name)
	}
	return all
}

// Named finds a scenario.
func Named(name string) (Scenario, bool) {
	for _, s := range All() {
		if s.Name == name {
			return s, true
		}
	}
	return Scenario{}, false
}

// In returns a copy that lives in another namespace.
func (s Scenario) In(namespace string) Scenario {
	s.Name = namespace
	s.Setup, s.Targets, s.HPAs = placed(namespace, s.Setup), placed(namespace, s.Targets), placed(namespace, s.HPAs)
	return s
}

// Alarms returns the warnings and criticals in Expect. A healthy scenario has none.
func (s Scenario) Alarms() []Finding {
	return slices.DeleteFunc(slices.Clone(s.Expect), func(f Finding) bool { return f.Severity == reason.Info })
}

// HasRepair says whether there is anything to mend.
func (s Scenario) HasRepair() bool {
	return s.Repair.Printed || s.Repair.By != nil || s.World != Normal && len(s.Expect) > 0
}

// HPANames lists the scenario's HPAs.
func (s Scenario) HPANames() []string {
	names := make([]string, len(s.HPAs))
	for i, autoscaler := range s.HPAs {
		names[i] = autoscaler.GetName()
	}
	return names
}

// Manifests renders the scenario as its owner would keep it: YAML documents in which no target pins spec.replicas.
func (s Scenario) Manifests() string {
	var documents []string
	namespace := testbed.Ref("v1", "Namespace", "", s.Name)
	for _, object := range slices.Concat(objects{namespace}, s.Setup, s.Targets, s.HPAs) {
		object = object.DeepCopy()
		unstructured.RemoveNestedField(object.Object, "spec", "replicas")
		documents = append(documents, string(must(yaml.Marshal(object.Object))))
	}
	return strings.Join(documents, "---\n")
}

type gauges = map[string]report.Optional[float64]

var absent report.Optional[float64]

func is(value float64) report.Optional[float64] { return report.Some(value) }

func critical(reasons ...reason.Reason) []Finding {
	findings := make([]Finding, len(reasons))
	for i, r := range reasons {
		findings[i] = Finding{r, reason.Critical}
	}
	return findings
}

func warning(r reason.Reason) []Finding { return []Finding{{r, reason.Warning}} }
func info(r reason.Reason) []Finding    { return []Finding{{r, reason.Info}} }
