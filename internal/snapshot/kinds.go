package snapshot

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind that the cluster serves.
type Kind struct {
	Group, Version, Kind, Resource string
	Scalable, ClusterScoped        bool
}

// APIVersion is how a reference to the kind is written.
func (k Kind) APIVersion() string {
	return schema.GroupVersion{Group: k.Group, Version: k.Version}.String()
}

// Qualified is the kind's name for kubectl and RBAC, as in deployments.apps.
func (k Kind) Qualified() string {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}.String()
}

// IsBuiltin reports whether the kind is one of the four that Kubernetes itself scales.
func (k Kind) IsBuiltin() bool { return k.Source() != 0 }

// Source returns the source that watches a built-in scalable kind, or 0.
func (k Kind) Source() Source {
	return workloadSources[schema.GroupKind{Group: k.Group, Kind: k.Kind}]
}

// Kinds is what discovery, or the CRDs among some files, say a cluster serves.
type Kinds struct {
	groups map[string][]Kind
	// doubtful marks groups of which some kinds may be missing from groups.
	doubtful map[string]bool
	// complete means that a group which is not listed is not served.
	complete bool
	apis     map[string]*APIService
	// Minor is the server's minor release, or 0 when unknown.
	Minor int
}

var builtinKinds = []Kind{
	{"apps", "v1", "Deployment", "deployments", true, false},
	{"apps", "v1", "ReplicaSet", "replicasets", true, false},
	{"apps", "v1", "StatefulSet", "statefulsets", true, false},
	{"", "v1", "ReplicationController", "replicationcontrollers", true, false},
	{"apps", "v1", "DaemonSet", "daemonsets", false, false},
	{"batch", "v1", "Job", "jobs", false, false},
	{"batch", "v1", "CronJob", "cronjobs", false, false},
	{"", "v1", "Pod", "pods", false, false},
	{"", "v1", "Service", "services", false, false},
}

// BuiltinKinds returns the workload kinds of every cluster, and the given custom ones.
// Of other groups nothing is known.
func BuiltinKinds(custom ...Kind) *Kinds {
	kinds := &Kinds{groups: map[string][]Kind{}, doubtful: map[string]bool{}}
	for _, kind := range builtinKinds {
		kinds.add(kind)
	}
	for _, kind := range custom {
		kinds.add(kind)
		kinds.doubtful[kind.Group] = true
	}
	return kinds
}

// DiscoveredKinds reads discovery's resource lists, best version first. A failed
// group version is registered and does not answer.
func DiscoveredKinds(lists []*metav1.APIResourceList, failed []schema.GroupVersion, minor int) *Kinds {
	kinds := &Kinds{groups: map[string][]Kind{}, doubtful: map[string]bool{}, complete: true, Minor: minor}
	kinds.apis = map[string]*APIService{}
	register := func(gv schema.GroupVersion, status corev1.ConditionStatus) {
		if name := gv.Version + "." + gv.Group; strings.HasSuffix(gv.Group, ResourceAPI.Group()) {
			kinds.apis[name] = &APIService{Name: name, Available: Condition{Status: status}}
		}
	}
	for _, list := range lists {
		gv, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		register(gv, corev1.ConditionTrue)
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				scalable := slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool {
					parent, isScale := strings.CutSuffix(sub.Name, "/scale")
					return isScale && parent == r.Name
				})
				kinds.add(Kind{gv.Group, gv.Version, r.Kind, r.Name, scalable, !r.Namespaced})
			}
		}
	}
	for _, gv := range failed {
		register(gv, corev1.ConditionFalse)
		kinds.doubtful[gv.Group] = true
	}
	return kinds
}

// add keeps one version of a kind: the first, unless only a later one scales. The controller tries them all.
func (k *Kinds) add(kind Kind) {
	known := k.groups[kind.Group]
	switch i := slices.IndexFunc(known, func(other Kind) bool { return other.Kind == kind.Kind }); {
	case i < 0:
		k.groups[kind.Group] = append(known, kind)
	case kind.Scalable && !known[i].Scalable:
		known[i] = kind
	}
}

// Find resolves a kind as the controller does: by its exact name or all in lower case.
func (k *Kinds) Find(group, name string) (Kind, bool) {
	for _, kind := range k.groups[group] {
		if kind.Kind == name || strings.EqualFold(kind.Kind, name) && name == strings.ToLower(name) {
			return kind, true
		}
	}
	return Kind{}, false
}

// SurelyLacks reports whether a kind that Find does not know is not served, as opposed to unknown.
func (k *Kinds) SurelyLacks(group string) bool {
	if k.doubtful[group] {
		return false
	}
	// A custom group needs a dot, and every built-in group without one that has workloads is listed.
	return k.complete || !strings.Contains(group, ".")
}

// MetricsAPIs returns the metrics APIs that discovery lists, by APIService name, and whether there was a discovery.
func (k *Kinds) MetricsAPIs() (apis map[string]*APIService, discovered bool) {
	return k.apis, k.complete
}

// Scalable lists the kinds that an HPA can target.
func (k *Kinds) Scalable() []Kind {
	var found []Kind
	for _, kinds := range k.groups {
		for _, kind := range kinds {
			if kind.Scalable && !kind.ClusterScoped {
				found = append(found, kind)
			}
		}
	}
	slices.SortFunc(found, func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return found
}
