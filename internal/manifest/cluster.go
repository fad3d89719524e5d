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

// cluster returns what applying an application's objects would make.
func (r *reader) cluster(app *group) *store.Cluster {
	cluster := store.New()
	cluster.Offline = true
	objects := r.applied(app)
	definitions := map[snapshot.Ref]*definition{}
	for _, o := range objects {
		if o.definition != nil {
			definitions[o.definition.groupKind()] = o.definition
		}
		if o.trimmed != nil {
			cluster.Put(o.trimmed)
		}
		if o.scales() {
			r.Dumped[o.at], o.autoscaler.Partial = o.dump, app.partial
		}
	}
	definitions[rollouts.groupKind()], definitions[deploymentConfigs.groupKind()] = rollouts, deploymentConfigs
	var kinds []snapshot.Kind
	for _, d := range definitions {
		kinds = append(kinds, d.Kind)
	}
	cluster.SetKinds(snapshot.BuiltinKinds(kinds...))
	putWorkloads(cluster, app, objects, definitions)
	r.putSamples(cluster, objects)
	return cluster
}

// applied returns the last sound definition of each object, and tells what is wrong with those that matter.
func (r *reader) applied(app *group) (objects []*object) {
	wanted := app.wanted()
	for _, o := range app.objects {
		last := app.byKey[o.key]
		replaced := last != o && last.ref == o.ref && !last.rejected
		if o.scales() || wanted[o.key] || wanted[o.serves] {
			told := &r.Errors
			if app.unsettled || o.source.aside && !o.source.named && o.source.overlay == nil {
				told = &r.Notes
			}
			r.Notes = append(r.Notes, o.notes...)
			*told = append(*told, o.errors...)
			if replaced && o.source == last.source && o.differsFrom(last) {
				r.Notes = append(r.Notes, remark(last.at, "%s is defined again, and this one counts", o.ref))
			}
		}
		if !replaced && !o.rejected && (o.workload == nil || !app.unsettled) {
			objects = append(objects, o)
		}
	}
	return objects
}

// putWorkloads also gives one pod to each workload of which the input holds none.
func putWorkloads(cluster *store.Cluster, app *group, objects []*object, definitions map[snapshot.Ref]*definition) {
	for _, hpa := range cluster.HPAs() {
		target := app.byKey[keyOf(hpa.Namespace, hpa.Target.Kind, hpa.Target.Name)]
		if target != nil && (target.rejected || app.unsettled) { // it is there, and its scale is unknown
			cluster.Put(&snapshot.Workload{Namespace: hpa.Namespace, Ref: hpa.Target})
		}
	}
	sound, limits := newGroup(objects...), map[string][]corev1.LimitRangeItem{}
	slices.SortStableFunc(objects, func(a, b *object) int { return cmp.Compare(a.name, b.name) })
	for _, o := range objects {
		limits[o.namespace] = append(limits[o.namespace], o.limits...)
	}
	populated, wanted := sound.populated(), sound.wanted()
	for _, o := range objects {
		w, read := o.workload, (*snapshot.ScaleRead)(nil)
		d := cmp.Or(definitions[snapshot.Ref{Group: o.ref.Group, Kind: o.ref.Kind}], &definition{})
		// A ServiceMonitor is not what an HPA of the same name meant.
		if w == nil || !o.makesPods() && !wanted[o.key] && !populated[o.key] && !d.Scalable {
			continue
		}
		if w.custom != nil {
			w, read = w.resolved(d, cmp.Or(sound.byKey[o.target], o).workload)
		}
		cluster.Put(w.Workload)
		if read != nil {
			cluster.Put(read)
		}
		if !w.idle && !populated[o.key] {
			cluster.Put(w.predictPod(limits[o.namespace]))
		}
	}
}

// populated marks the workloads whose pods need no predicting: those above a real pod, and those that a Rollout parks.
func (g *group) populated() map[key]bool {
	marked := map[key]bool{}
	for _, o := range g.objects {
		if w := o.workload; w != nil && w.custom != nil {
			scaleDown := w.custom.get("spec", "workloadRef", "scaleDown")
			marked[o.target] = marked[o.target] || scaleDown != nil && scaleDown != "never"
		}
		pod, isPod := o.trimmed.(*snapshot.Pod)
		if !isPod {
			continue
		}
		for owner := keyOf(o.namespace, pod.Owner.Kind, pod.Owner.Name); !marked[owner]; {
			marked[owner] = true
			if w := cmp.Or(g.byKey[owner], o).workload; w != nil {
				owner = keyOf(o.namespace, w.Owner.Kind, w.Owner.Name)
			}
		}
		// A dump often lacks the ReplicaSets, whose names tell whose they are.
		hash := cmp.Or(pod.Labels.Get("pod-template-hash"), pod.Labels.Get("rollouts-pod-template-hash"))
		if name, cut := strings.CutSuffix(pod.Owner.Name, "-"+hash); cut {
			marked[keyOf(o.namespace, "Deployment", name)], marked[keyOf(o.namespace, "Rollout", name)] = true, true
		}
	}
	return marked
}

// putSamples gives an HPA the dumped samples of its pods, unless there are none: a dump may have left them out.
func (r *reader) putSamples(cluster *store.Cluster, objects []*object) {
	samples := map[snapshot.Key]*metricsv1beta1.PodMetrics{}
	for _, o := range objects {
		if o.sample != nil {
			samples[snapshot.Key{Namespace: o.namespace, Name: o.name}] = o.sample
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
				// metrics-server stamps the moment of the request, maybe well before the rest was dumped.
				list.Items, read = append(list.Items, *sample), cmp.Or(sample.CreationTimestamp.Time, read)
			}
		}
		if len(list.Items) > 0 && probe.Selector != "" {
			cluster.Put(snapshot.TrimSamples(probe.HPA, probe.Selector, read, &list))
		}
	}
}
