package admission

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

const (
	hpaKind          = "HorizontalPodAutoscaler"
	scaledObjectKind = "ScaledObject"
	kedaVersion      = snapshot.KEDAGroup + "/v1alpha1"
)

// builtin is a kind that every cluster has and a check reads.
type builtin struct {
	// served lists the apiVersions of today, best first. removed lists those of old, which mean the same here.
	served, removed []string
	read            func(*objectReader)
}

var (
	core    = []string{"v1"}
	apps    = []string{"apps/v1"}
	batch   = []string{"batch/v1"}
	oldApps = []string{"extensions/v1beta1", "apps/v1beta1", "apps/v1beta2"}
	// The old versions of an HPA are a finding, not a note.
	autoscaling = []string{"autoscaling/v2", "autoscaling/v1", "autoscaling/v2beta2", "autoscaling/v2beta1"}

	builtins = map[string]builtin{
		hpaKind:                 {autoscaling, nil, readHPA},
		"Deployment":            {apps, oldApps, readWorkload[appsv1.Deployment]},
		"ReplicaSet":            {apps, oldApps, readWorkload[appsv1.ReplicaSet]},
		"StatefulSet":           {apps, oldApps, readWorkload[appsv1.StatefulSet]},
		"DaemonSet":             {apps, oldApps, readWorkload[appsv1.DaemonSet]},
		"ReplicationController": {core, nil, readWorkload[corev1.ReplicationController]},
		"Job":                   {batch, nil, readWorkload[batchv1.Job]},
		"CronJob":               {batch, []string{"batch/v1beta1"}, readWorkload[batchv1.CronJob]},
		"Pod":                   {core, nil, readWorkload[corev1.Pod]},
		"Namespace":             {core, nil, readNamespace},
		"LimitRange":            {core, nil, readLimitRange},
		"ResourceQuota":         {core, nil, readPlain[corev1.ResourceQuota]},
		"PersistentVolumeClaim": {core, nil, readPlain[corev1.PersistentVolumeClaim]},
		"Event":                 {[]string{"v1", "events.k8s.io/v1", "events.k8s.io/v1beta1"}, nil, readEvent},
	}
	builtinNames = slices.Sorted(maps.Keys(builtins))

	addOns = map[string]func(*objectReader){
		"CustomResourceDefinition.apiextensions.k8s.io": readDefinition,
		"APIService.apiregistration.k8s.io":             func(r *objectReader) { r.trim(&r.raw) },
		"ScaledObject." + snapshot.KEDAGroup:            readScaledObject,
		"VerticalPodAutoscaler." + snapshot.VPAGroup:    readVPA,
		"PodMetrics.metrics.k8s.io":                     readSample,
	}
)

// chooseReader returns nil for a kind that no check reads, or that no cluster serves.
func (r *objectReader) chooseReader() func(*objectReader) {
	apiVersion, group := r.raw.GetAPIVersion(), r.Ref.Group
	kind, known := builtins[r.Ref.Kind]
	addOn := addOns[r.Ref.Kind+"."+group]
	meant := Nearest(norm.NFKC.String(r.Ref.Kind), builtinNames)
	// Only a group with a dot can be a custom one, and may then reuse a built-in kind's name.
	custom := strings.Contains(group, ".") && (group != snapshot.VPAGroup || !known)
	likeHPA := meant == hpaKind || r.get("spec", "scaleTargetRef") != nil
	likeScaledObject := Nearest(r.Ref.Kind, []string{scaledObjectKind}) != "" && strings.HasPrefix(group, "keda")
	if likeHPA && !custom || likeScaledObject {
		r.readAutoscaler()
	}
	switch cause := placeholder(apiVersion + r.Ref.Kind); {
	case slices.Contains(kind.served, apiVersion):
		return kind.read
	case slices.Contains(kind.removed, apiVersion):
		r.oldVersion = true
		r.Ref.Group = path.Dir(kind.served[0])
		r.note("apiVersion", "clusters no longer serve %s; read as %s", apiVersion, kind.served[0])
		return kind.read
	case cause != "":
		r.reject("apiVersion", "%s", cause)
	case known && !custom:
		r.rejectVersion(kind.served[0])
	case r.Ref.Kind == "":
		r.reject("apiVersion", "kind is missing")
	case likeScaledObject && r.Ref.Kind != scaledObjectKind:
		r.reject("kind", "no such kind; did you mean %s?", scaledObjectKind)
	case r.Ref.Kind == scaledObjectKind && r.Scales() && apiVersion != kedaVersion:
		r.rejectVersion(kedaVersion)
	case addOn != nil:
		return addOn
	case r.Ref.Kind == "ConfigMap" && apiVersion == "v1" && !r.Dump:
		r.keepFields()
	case custom:
		return readCustom
	case r.Scales() || meant != "": // a slip would otherwise pass for a kind that is of no interest
		r.Key = keyOf(r.Namespace, meant, r.Name)
		r.reject("kind", "no such kind; did you mean %s?", cmp.Or(meant, hpaKind))
	}
	return nil
}

func (r *objectReader) rejectVersion(right string) {
	written := document.Quote(r.raw.GetAPIVersion())
	r.reject("apiVersion", "apiVersion %s does not have this kind; use %s", written, right)
}

// served returns what an object bears on, where its kind and name tell.
func served(k Key) Key {
	switch k.Kind {
	case "limitrange", "resourcequota":
		return Key{Namespace: k.Namespace}
	case "persistentvolumeclaim":
		return k
	}
	return Key{}
}

func readPlain[T any](r *objectReader) { r.trim(any(decode[T](r)).(runtime.Object)) }

func readNamespace(r *objectReader) {
	in := decode[corev1.Namespace](r)
	if !r.Rejected { // an error in one bears on no autoscaler
		in.Namespace, r.Namespace = "", ""
		r.Serves = Key{Namespace: r.Name}
		r.trim(in)
	}
}

func readLimitRange(r *objectReader) {
	forOthers := func(item corev1.LimitRangeItem) bool { return item.Type != corev1.LimitTypeContainer }
	r.Limits = slices.DeleteFunc(decode[corev1.LimitRange](r).Spec.Limits, forOthers)
}

func readEvent(r *objectReader) {
	if fields := r.raw.Object; r.Ref.Group != "" { // events.k8s.io has other names for the fields
		fields["involvedObject"], fields["message"] = fields["regarding"], fields["note"]
		fields["firstTimestamp"] = fields["deprecatedFirstTimestamp"]
		fields["lastTimestamp"] = fields["deprecatedLastTimestamp"]
	}
	r.Dump = true // nobody applies one
	readPlain[corev1.Event](r)
	r.seeTimes(r.get("lastTimestamp"), r.get("eventTime"), r.get("series", "lastObservedTime"))
}

func readSample(r *objectReader) {
	r.Dump = true
	r.sample = decode[metricsv1beta1.PodMetrics](r)
}

func readVPA(r *objectReader) {
	target := r.get("spec", "targetRef")
	r.Serves = keyOf(r.Namespace, document.Get[string](target, "kind"), document.Get[string](target, "name"))
	_, isBoolean := r.get("spec", "updatePolicy", "updateMode").(bool)
	if r.require(!isBoolean, "spec.updatePolicy.updateMode", `YAML reads this as a boolean; write "Off" in quotes`) {
		r.trim(&r.raw)
	}
	if vpa, kept := r.trimmed.(*snapshot.VPA); kept {
		vpa.Position = r.locate("apiVersion")
	}
}
