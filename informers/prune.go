package informers

import (
	"google.golang.org/protobuf/encoding/protowire"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Decoding is most of the cost of a start, and most of a pod is never read. So
// those fields are cut out of the protobuf before the generated code sees it.

// cuts says, by field number, what to do within a message: a nil entry drops
// the field, and another looks inside it. Field numbers never change.
type cuts map[protowire.Number]cuts

var (
	containerCuts = cuts{
		2:  nil, // image
		3:  nil, // command
		4:  nil, // args
		6:  nil, // ports
		7:  nil, // env
		9:  nil, // volumeMounts
		10: nil, // livenessProbe
		12: nil, // lifecycle
		15: nil, // securityContext
		19: nil, // envFrom
	}
	// The annotations stay: one marks the end of a streamed list.
	podCuts = cuts{
		1: {17: nil}, // metadata.managedFields
		2: { // spec
			1:  nil,           // volumes
			2:  containerCuts, // containers
			18: nil,           // affinity
			20: containerCuts, // initContainers
			22: nil,           // tolerations
		},
	}
	// A template keeps its volumes and affinity, which tell whether its replicas can share a claim.
	templateSpecCuts = cuts{
		2:  containerCuts, // containers
		20: containerCuts, // initContainers
		22: nil,           // tolerations
	}
	templateCuts = cuts{2: {3: {2: templateSpecCuts}}} // spec.template.spec of a Deployment or ReplicaSet
	hpaCuts      = cuts{1: {17: {7: nil}}}             // metadata.managedFields.fieldsV1
)

// apply shortens a message in place. What it cannot parse it leaves for the decoder to refuse.
func (c cuts) apply(message []byte) []byte {
	kept := message[:0]
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return append(kept, message...)
		}
		field := message[:length]
		message = message[length:]
		switch inside, listed := c[number]; {
		case !listed || kind != protowire.BytesType:
			kept = append(kept, field...)
		case inside != nil:
			_, _, tagLength := protowire.ConsumeTag(field)
			body, _ := protowire.ConsumeBytes(field[tagLength:])
			kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), inside.apply(body))
		}
	}
	return kept
}

// listOf makes the cuts for a list's items.
func listOf(item cuts) cuts { return cuts{2: item} }

type (
	prunedPod            struct{ corev1.Pod }
	prunedPodList        struct{ corev1.PodList }
	prunedDeployment     struct{ appsv1.Deployment }
	prunedDeploymentList struct{ appsv1.DeploymentList }
	prunedReplicaSet     struct{ appsv1.ReplicaSet }
	prunedReplicaSetList struct{ appsv1.ReplicaSetList }
	prunedHPA            struct {
		autoscalingv2.HorizontalPodAutoscaler
	}
)

func (o *prunedPod) Unmarshal(data []byte) error { return o.Pod.Unmarshal(podCuts.apply(data)) }

func (o *prunedPodList) Unmarshal(data []byte) error {
	return o.PodList.Unmarshal(listOf(podCuts).apply(data))
}

func (o *prunedDeployment) Unmarshal(data []byte) error {
	return o.Deployment.Unmarshal(templateCuts.apply(data))
}

func (o *prunedDeploymentList) Unmarshal(data []byte) error {
	return o.DeploymentList.Unmarshal(listOf(templateCuts).apply(data))
}

func (o *prunedReplicaSet) Unmarshal(data []byte) error {
	return o.ReplicaSet.Unmarshal(templateCuts.apply(data))
}

func (o *prunedReplicaSetList) Unmarshal(data []byte) error {
	return o.ReplicaSetList.Unmarshal(listOf(templateCuts).apply(data))
}

func (o *prunedHPA) Unmarshal(data []byte) error {
	return o.HorizontalPodAutoscaler.Unmarshal(hpaCuts.apply(data))
}

// unwrapped returns the API object inside a pruned one.
func unwrapped(object runtime.Object) runtime.Object {
	switch pruned := object.(type) {
	case *prunedPod:
		return &pruned.Pod
	case *prunedDeployment:
		return &pruned.Deployment
	case *prunedReplicaSet:
		return &pruned.ReplicaSet
	case *prunedHPA:
		return &pruned.HorizontalPodAutoscaler
	}
	return object
}

// prunedCodecs decodes the built-in kinds, the bulky ones through their pruned types.
func prunedCodecs() runtime.NegotiatedSerializer {
	full, scheme := runtime.NewScheme(), runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme)
	utilruntime.Must(builder.AddToScheme(full))
	pruned := map[string]runtime.Object{
		"Pod": &prunedPod{}, "PodList": &prunedPodList{},
		"Deployment": &prunedDeployment{}, "DeploymentList": &prunedDeploymentList{},
		"ReplicaSet": &prunedReplicaSet{}, "ReplicaSetList": &prunedReplicaSetList{},
		"HorizontalPodAutoscaler": &prunedHPA{},
	}
	for kind := range full.AllKnownTypes() {
		object, err := full.New(kind)
		utilruntime.Must(err)
		if pruned[kind.Kind] != nil {
			object = pruned[kind.Kind]
		}
		scheme.AddKnownTypeWithName(kind, object)
	}
	return serializer.NewCodecFactory(scheme).WithoutConversion()
}
