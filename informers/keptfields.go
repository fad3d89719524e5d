package informers

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// What pruning keeps of each kind. A field that a check comes to read has to be kept here too.
var (
	keptOfContainer = only{
		1:  whole,           // name
		8:  whole,           // resources
		11: inside{1: none}, // readinessProbe, less its handler
		22: inside{1: none}, // startupProbe, likewise
		24: whole,           // restartPolicy
	}
	keptOfContainerStatus = only{
		1: whole, // name
		2: whole, // state
		3: whole, // lastState
		4: whole, // ready
		5: whole, // restartCount
	}
	keptOfPod = only{
		1: inside{ // metadata
			5:  none,                                        // uid
			12: mapEntry(metav1.InitialEventsAnnotationKey), // annotations: this one ends a streamed list
			17: none,                                        // managedFields
		},
		2: only{ // spec
			2:  keptOfContainer, // containers
			10: whole,           // nodeName
			20: keptOfContainer, // initContainers
			24: whole,           // priorityClassName
			32: whole,           // overhead
			34: only{},          // ephemeralContainers
			38: whole,           // schedulingGates
			40: whole,           // resources
		},
		3: only{ // status
			1:  whole,                 // phase
			2:  whole,                 // conditions
			4:  whole,                 // reason
			7:  whole,                 // startTime
			8:  keptOfContainerStatus, // containerStatuses
			10: keptOfContainerStatus, // initContainerStatuses
		},
	}
	keptOfTemplateSpec = only{
		1:  whole,           // volumes
		2:  keptOfContainer, // containers
		7:  whole,           // nodeSelector
		10: whole,           // nodeName
		18: whole,           // affinity
		20: keptOfContainer, // initContainers
	}
	keptOfWorkload = inside{
		2: inside{3: inside{2: keptOfTemplateSpec}}, // spec.template.spec
	}
	keptOfHPA = inside{
		1: inside{ // metadata
			17: only{1: whole, 2: whole, 4: whole, 8: whole}, // of managedFields: manager, operation, time and subresource
		},
	}

	keptOfKind = map[string]pruner{
		"Pod":                     keptOfPod,
		"Deployment":              keptOfWorkload,
		"ReplicaSet":              keptOfWorkload,
		"StatefulSet":             keptOfWorkload,
		"HorizontalPodAutoscaler": keptOfHPA,
	}
	keptOfWatchEvent = inside{2: inside{1: envelope{}}} // object.raw
)
