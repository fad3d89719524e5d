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

	"hpa-doctor/internal/optional"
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
	// NeedsHistory means that only an exporter that saw it happen can judge it.
	NeedsHistory bool
	// Since is the least minor version of Kubernetes that it needs.
	Since int
	// World is the state of the whole cluster. With Beforehand, the HPA works for a while before that sets in.
	World      World
	Beforehand bool

	// Setup is created first, then Targets, and HPAs once the pods have their status.
	// A ScaledObject among the HPAs stands for the HPA that KEDA makes of it.
	Setup, Targets, HPAs []testbed.Object
	Usage                testbed.Usage
	Pods                 testbed.PodStates
	// Answers are what the adapters know, besides the usual queue, rate and trigger, which are 10.
	Answers map[string]testbed.Answer
	// First runs between Setup and Targets. Then runs after the HPAs' first sync.
	First, Then Step

	// Expect is what each of the HPAs must show. No other warning or critical may ever show, but for those in Allow.
	Expect []Finding
	Allow  []reason.Reason
	// Names must each appear in a message or a fix, and Never must not.
	Names, Never []string
	// NoHPA means that KEDA has made no HPA, or has deleted it.
	NoHPA bool
	// HeldBy is what the decision must say holds the count, if it is set.
	HeldBy report.Hold
	// Gauges maps a metric, less its prefix, to the sum of the HPA's series. Unknown means absent.
	Gauges map[string]optional.Value[float64]

	Repair Repair
}

// Repair mends a scenario. Any world but Normal is left first, unless the repair is Printed.
type Repair struct {
	// Printed means that hpa-doctor must print a command for the first HPA, which is then run.
	// Unaided means that it prints one which is not run. With neither, it must print none.
	Printed, Unaided bool
	// By follows a Printed command, or else does what the advice says.
	By Step
	// Settles is how many ready pods the target then ends at. Where that would prove nothing it is 0,
	// and the proof is that the HPA answers a surge of load.
	Settles int
}

// All returns every scenario, the founding incidents first.
func All() []Scenario {
	// Those that take longest to play come early.
	all := slices.Concat(
		founding(), rivals(), customTargets(), decisions(), wrongCounts(), newPods(), unsafeFixes(),
		partialFixes(), kedaCounts(), stuckAtZero(), uncountedPods(),
		kedaFaults(), kedaIntent(), targets(), requests(), pipeline(), intent(), beforeTheLoad(),
		passingStates(), lookAlikes(), rightCounts(), underOperators(), outages(), kedaOutages(),
	)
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

// HasRepair says whether there is anything to mend.
func (s Scenario) HasRepair() bool {
	return s.Repair.Printed || s.Repair.By != nil || s.World != Normal && len(s.Expect) > 0
}

// HPANames lists the scenario's HPAs.
func (s Scenario) HPANames() []string {
	names := make([]string, len(s.HPAs))
	for i, autoscaler := range s.HPAs {
		names[i] = autoscaler.GetName()
		if isScaledObject(autoscaler) {
			names[i] = theKEDAHPA.GetName()
		}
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
