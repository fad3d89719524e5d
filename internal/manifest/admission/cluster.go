package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Predict returns what applying a set would make. newest is the time of a dump.
func Predict(app *Set, newest time.Time) *store.Cluster {
	cluster := store.New()
	cluster.Offline = true
	objects := app.applied()
	definitions := map[snapshot.Ref]*definition{}
	for _, o := range objects {
		if o.definition != nil {
			definitions[o.definition.groupKind()] = o.definition
		}
		if o.trimmed != nil {
			cluster.Put(o.trimmed)
		}
	}
	definitions[rollouts.groupKind()] = rollouts
	definitions[deploymentConfigs.groupKind()] = deploymentConfigs
	var kinds []snapshot.Kind
	for _, d := range definitions {
		kinds = append(kinds, d.Kind)
	}
	cluster.SetKinds(snapshot.BuiltinKinds(kinds...))
	putWorkloads(cluster, app, objects, definitions)
	putSamples(cluster, objects, newest)
	return cluster
}

// putWorkloads also gives one pod to each workload of which the input holds none.
func putWorkloads(cluster *store.Cluster, app *Set, objects []*Object, definitions map[snapshot.Ref]*definition) {
	for _, hpa := range cluster.HPAs() {
		target := app.ByKey[keyOf(hpa.Namespace, hpa.Target.Kind, hpa.Target.Name)]
		if target != nil && (target.Rejected || app.Unsettled) { // it is there, and its scale is unknown
			cluster.Put(&snapshot.Workload{Namespace: hpa.Namespace, Ref: hpa.Target})
		}
	}
	sound, limits := NewSet(objects...), map[string][]corev1.LimitRangeItem{}
	slices.SortStableFunc(objects, func(a, b *Object) int { return cmp.Compare(a.Name, b.Name) })
	for _, o := range objects {
		limits[o.Namespace] = append(limits[o.Namespace], o.Limits...)
	}
	populated, wanted := sound.populated(), sound.Wanted()
	for _, o := range objects {
		w := o.workload
		d := cmp.Or(definitions[snapshot.Ref{Group: o.Ref.Group, Kind: o.Ref.Kind}], &definition{})
		// A ServiceMonitor is not what an HPA of the same name meant.
		if w == nil || !o.MakesPods() && !wanted[o.Key] && !populated[o.Key] && !d.Scalable {
			continue
		}
		var read *snapshot.ScaleRead
		if w.custom != nil {
			templateFrom := cmp.Or(sound.ByKey[o.Target], o)
			w, read = w.resolved(d, templateFrom.workload)
		}
		if w.File != nil {
			w.File.ReplicasIgnoredAt = o.ReplicasIgnoredAt
			if o.ReplicasLeftAlone {
				w.File.PinnedReplicas = snapshot.Position{}
			}
		}
		cluster.Put(w.Workload)
		if read != nil {
			cluster.Put(read)
		}
		if !w.idle && !populated[o.Key] {
			cluster.Put(w.predictPod(limits[o.Namespace]))
		}
	}
}

// populated marks the workloads whose pods need no predicting: those above a real pod, and those that a Rollout parks.
func (s *Set) populated() map[Key]bool {
	marked := map[Key]bool{}
	for _, o := range s.Objects {
		if w := o.workload; w != nil && w.custom != nil {
			scaleDown := w.custom.get("spec", "workloadRef", "scaleDown")
			marked[o.Target] = marked[o.Target] || scaleDown != nil && scaleDown != "never"
		}
		pod, isPod := o.trimmed.(*snapshot.Pod)
		if !isPod {
			continue
		}
		for owner := keyOf(o.Namespace, pod.Owner.Kind, pod.Owner.Name); !marked[owner]; {
			marked[owner] = true
			if w := cmp.Or(s.ByKey[owner], o).workload; w != nil {
				owner = keyOf(o.Namespace, w.Owner.Kind, w.Owner.Name)
			}
		}
		// A dump often lacks the ReplicaSets, whose names tell whose they are.
		hash := cmp.Or(pod.Labels.Get("pod-template-hash"), pod.Labels.Get("rollouts-pod-template-hash"))
		if name, cut := strings.CutSuffix(pod.Owner.Name, "-"+hash); cut {
			marked[keyOf(o.Namespace, "Deployment", name)] = true
			marked[keyOf(o.Namespace, "Rollout", name)] = true
		}
	}
	return marked
}

// putSamples gives an HPA the dumped samples of its pods, unless there are none: a dump may have left them out.
func putSamples(cluster *store.Cluster, objects []*Object, newest time.Time) {
	samples := map[snapshot.Key]*metricsv1beta1.PodMetrics{}
	for _, o := range objects {
		if o.sample != nil {
			samples[snapshot.Key{Namespace: o.Namespace, Name: o.Name}] = o.sample
		}
	}
	if len(samples) == 0 {
		return
	}
	for _, probe := range cluster.Probes() {
		var list metricsv1beta1.PodMetricsList
		read := newest
		for _, pod := range cluster.Evidence(probe.HPA).Pods {
			if sample := samples[pod.Key]; sample != nil {
				// metrics-server stamps the moment of the request, maybe well before the rest was dumped.
				read = cmp.Or(sample.CreationTimestamp.Time, read)
				list.Items = append(list.Items, *sample)
			}
		}
		if len(list.Items) > 0 && probe.Selector != "" {
			cluster.Put(snapshot.TrimSamples(probe.HPA, probe.Selector, read, &list))
		}
	}
}
