package selection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// name is one argument: web, hpa/web, shop/web or deploy/web.
type name struct {
	// namespace is "" for wherever the command looks.
	namespace string
	// kind is set when the name is that of an HPA's target. prefix is the kind as it was typed.
	kind, prefix string
	name         string
}

// autoscalerWords holds what kubectl calls an autoscaler's resource, as in hpa/web.
var autoscalerWords = []string{
	"hpa", "horizontalpodautoscaler", "horizontalpodautoscalers", "scaledobject", "scaledobjects",
}

// targetKinds is by what kubectl calls the usual kinds of target, as in deploy/web.
var targetKinds = map[string]string{
	"deploy": "Deployment", "deployment": "Deployment", "deployments": "Deployment",
	"sts": "StatefulSet", "statefulset": "StatefulSet", "statefulsets": "StatefulSet",
	"rs": "ReplicaSet", "replicaset": "ReplicaSet", "replicasets": "ReplicaSet",
	"rc": "ReplicationController", "replicationcontroller": "ReplicationController",
	"dc": "DeploymentConfig", "deploymentconfig": "DeploymentConfig",
	"rollout": "Rollout", "rollouts": "Rollout",
}

func isNamespaceName(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

func isObjectName(text string) bool { return len(validation.IsDNS1123Subdomain(text)) == 0 }

func parseName(text string) (name, error) {
	invalid := fmt.Errorf("%q is not the name of an HPA; give NAME, NAMESPACE/NAME or deploy/NAME, "+
		"or a path after -f", text)
	prefix, rest, qualified := strings.Cut(text, "/")
	if !qualified {
		prefix, rest = "", text
	}
	resource, _, _ := strings.Cut(prefix, ".") // as in deployments.apps
	word := strings.ToLower(resource)
	switch {
	case !isObjectName(rest):
		return name{}, invalid
	case prefix == "" || slices.Contains(autoscalerWords, word):
		return name{name: rest}, nil
	case isNamespaceName(prefix) && targetKinds[word] == "":
		return name{namespace: prefix, name: rest}, nil
	case isObjectName(strings.ToLower(prefix)): // also a custom kind, as in Widget/web or widgets.example.com/web
		return name{kind: cmp.Or(targetKinds[word], resource), prefix: prefix, name: rest}, nil
	}
	return name{}, invalid
}

// String completes "no HPA".
func (n name) String() string {
	qualified := strings.TrimPrefix(n.namespace+"/"+n.name, "/")
	if n.kind != "" {
		return "for " + n.kind + " " + qualified
	}
	return qualified
}

func (n name) looksIn(namespace string) bool { return n.namespace == "" || n.namespace == namespace }

func (n name) means(c Candidate) bool {
	if !n.looksIn(c.Namespace) {
		return false
	}
	named := n.name == c.Name || n.name == c.ScaledObject
	if n.kind == "" {
		return named
	}
	// A namespace may be called deploy, too.
	return n.name == c.Target.Name && isWordFor(n.kind, c.Target.Kind) || named && n.prefix == c.Namespace
}

// isWordFor takes a kind in any case, and in the plural.
func isWordFor(word, kind string) bool {
	return slices.ContainsFunc([]string{"", "s", "es"}, func(ending string) bool {
		return strings.EqualFold(word, kind+ending)
	})
}
