package manifest

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// assemble turns the objects of all files into clusters.
func (r *reader) assemble() {
	var global, namespaced []*object
	var newest snapshot.Stamp
	for _, o := range r.objects {
		if newest = max(newest, o.newest); o.namespace == "" {
			global = append(global, o)
		} else {
			namespaced = append(namespaced, o)
		}
	}
	r.Newest = newest.Time()
	global = r.lastWins(global, func(*object) string { return "" })
	definitions := map[snapshot.Ref]*definition{rollouts.groupKind(): rollouts}
	for _, o := range global {
		if o.definition != nil {
			definitions[o.definition.groupKind()] = o.definition
		}
	}
	namespaced = r.lastWins(relevant(namespaced, definitions), func(o *object) string { return o.at.File })
	for _, objects := range r.variants(namespaced) {
		r.Clusters = append(r.Clusters, r.build(slices.Concat(global, objects), definitions))
	}
	r.noteUnreached(namespaced)
}

// lastWins keeps the last definition of each object within a scope, as kubectl apply would.
func (r *reader) lastWins(objects []*object, scopeOf func(*object) string) []*object {
	type scoped struct {
		scope string
		identity
	}
	last := make(map[scoped]*object, len(objects))
	for _, o := range objects {
		last[scoped{scopeOf(o), o.identity}] = o
	}
	return slices.DeleteFunc(objects, func(o *object) bool {
		winner := last[scoped{scopeOf(o), o.identity}]
		if winner.digest != o.digest {
			r.note(o.at, "%s %s is defined again at %s, which replaces this", shown(o.Kind), shown(o.Name), place(winner.at))
		}
		return winner != o
	})
}

func targetOf(namespace string, ref snapshot.Ref) identity {
	ref.Kind = strings.ToLower(ref.Kind) // the controller takes a kind in lower case too
	return identity{namespace, ref}
}

// relevant drops the custom objects that are no workloads: a ServiceMonitor is not what an HPA of the same name meant.
func relevant(objects []*object, definitions map[snapshot.Ref]*definition) []*object {
	named := map[identity]bool{}
	for _, o := range objects {
		switch trimmed := o.trimmed.(type) {
		case *snapshot.HPA:
			named[targetOf(o.namespace, trimmed.Target)] = true
		case *snapshot.Workload:
			named[targetOf(o.namespace, trimmed.Owner)] = true
		case *snapshot.Pod:
			named[targetOf(o.namespace, trimmed.Owner)] = true
		}
	}
	return slices.DeleteFunc(objects, func(o *object) bool {
		if o.custom == nil {
			return false
		}
		d := definitions[snapshot.Ref{Group: o.Group, Kind: o.Kind}]
		return o.pods == nil && !named[targetOf(o.namespace, o.Ref)] && (d == nil || !d.Scalable)
	})
}

func (r *reader) build(objects []*object, definitions map[snapshot.Ref]*definition) *store.Cluster {
	cluster := store.New()
	cluster.Offline = true
	var kinds []snapshot.Kind
	for _, d := range definitions {
		kinds = append(kinds, d.Kind)
	}
	slices.SortFunc(kinds, func(a, b snapshot.Kind) int { return strings.Compare(a.Kind, b.Kind) })
	cluster.SetKinds(snapshot.BuiltinKinds(kinds...))

	var scales []*snapshot.ScaleRead
	idle := map[identity]bool{}
	for _, o := range objects {
		if hpa, ok := o.trimmed.(*snapshot.HPA); ok && o.dump {
			r.dumped[hpa.File.Start] = true
		}
		if o.trimmed != nil {
			cluster.Put(o.trimmed)
		}
		if o.custom == nil {
			continue
		}
		if d := definitions[snapshot.Ref{Group: o.Group, Kind: o.Kind}]; d != nil && d.Scalable {
			read, pinned := o.scale(d)
			if scales = append(scales, read); pinned.Line != 0 {
				o.custom.workload.File.PinnedReplicas, o.custom.workload.Scale = pinned, &read.Scale
			}
			idle[o.identity] = read.Outcome == snapshot.ScaleAnswered && read.Scale.Spec == 0
		}
		cluster.Put(o.custom.workload)
	}
	// A scale and samples attach to HPAs that are already there.
	for _, read := range scales {
		cluster.Put(read)
	}
	r.putPredictedPods(cluster, objects, idle)
	r.putSamples(cluster, objects)
	return cluster
}

// putPredictedPods gives one pod to each workload of which the input holds none.
func (r *reader) putPredictedPods(cluster *store.Cluster, objects []*object, idle map[identity]bool) {
	var ranges, fleeting []*object
	for _, o := range objects {
		if o.limits != nil {
			ranges = append(ranges, o)
		}
	}
	slices.SortStableFunc(ranges, func(a, b *object) int { return strings.Compare(a.Name, b.Name) })
	limits := map[string][]corev1.LimitRangeItem{}
	for _, o := range ranges {
		limits[o.namespace] = append(limits[o.namespace], o.limits...)
	}
	populated := ownersOfPods(objects)
	for _, o := range objects {
		switch {
		case o.pods == nil, populated[o.identity], idle[o.identity]:
		case o.pods.fleeting:
			fleeting = append(fleeting, o)
		default:
			cluster.Put(o.predictPod(limits[o.namespace]))
		}
	}
	r.noteFleeting(cluster, fleeting)
}

// ownersOfPods marks the workloads above each real pod.
func ownersOfPods(objects []*object) map[identity]bool {
	above, populated := map[identity]snapshot.Ref{}, map[identity]bool{}
	for _, o := range objects {
		if w, ok := o.trimmed.(*snapshot.Workload); ok {
			above[o.identity] = w.Owner
		} else if o.custom != nil {
			above[o.identity] = o.custom.workload.Owner
		}
	}
	for _, o := range objects {
		pod, ok := o.trimmed.(*snapshot.Pod)
		if !ok {
			continue
		}
		for owner := (identity{o.namespace, pod.Owner}); owner.Name != "" && !populated[owner]; owner.Ref = above[owner] {
			populated[owner] = true
		}
		// A dump often lacks the ReplicaSets, whose names tell whose they are.
		hash := cmp.Or(pod.Labels.Get("pod-template-hash"), pod.Labels.Get("rollouts-pod-template-hash"))
		if name, cut := strings.CutSuffix(pod.Owner.Name, "-"+hash); cut {
			populated[identity{o.namespace, snapshot.Ref{Group: "apps", Kind: "Deployment", Name: name}}] = true
			populated[identity{o.namespace, snapshot.Ref{Group: rollouts.Group, Kind: rollouts.Kind.Kind, Name: name}}] = true
		}
	}
	return populated
}

// putSamples gives an HPA the dumped samples of its pods, unless there are none: a dump may have left them out.
func (r *reader) putSamples(cluster *store.Cluster, objects []*object) {
	samples := map[snapshot.Key]*metricsv1beta1.PodMetrics{}
	for _, o := range objects {
		if o.sample != nil {
			samples[snapshot.Key{Namespace: o.namespace, Name: o.Name}] = o.sample
		}
	}
	if len(samples) == 0 {
		return
	}
	for _, probe := range cluster.Probes() {
		var list metricsv1beta1.PodMetricsList
		read := r.Newest
		for _, pod := range cluster.Evidence(probe.HPA).Pods {
			if sample := samples[pod.Key]; sample != nil {
				// metrics-server stamps an answer with the moment of the request, which may be well before the rest was dumped.
				list.Items, read = append(list.Items, *sample), cmp.Or(sample.CreationTimestamp.Time, read)
			}
		}
		if len(list.Items) > 0 && probe.Selector != "" {
			cluster.Put(snapshot.TrimSamples(probe.HPA, probe.Selector, read, &list))
		}
	}
}
