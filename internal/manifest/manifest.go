// Package manifest reads Kubernetes objects from files into stores, as they would be applied.
// It runs the stages, each a package below this one, and decides what of their remarks is told.
package manifest

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Options says how to read.
type Options struct {
	// Namespace is for objects that name none. Empty means default.
	Namespace string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Exclude has globs for the files and folders to leave out, as in .gitignore.
	Exclude []string

	// Helm is the path of that program. Without it, charts are not rendered.
	Helm string
	// HelmTimeout limits each run of it. Zero means the default.
	HelmTimeout time.Duration
	// Values and Set are laid over the values of each chart that is rendered, as by Helm's flags of those names.
	Values, Set []string

	// Keep, if set, chooses the kinds whose objects go into Input.Kept.
	Keep func(kind string) bool
	// Progress, if set, is told of each file, overlay or chart as it is begun, from several goroutines.
	Progress func(noun string, number, total int)
}

// Input is what some files hold.
type Input struct {
	// Clusters has one for each application: some autoscalers, and what is applied with them.
	Clusters []*store.Cluster
	// Errors are in a named file, in an autoscaler, or in something that one depends on.
	Errors []report.Remark
	// Notes may change how an answer is to be read. MinorNotes concern no autoscaler.
	Notes, MinorNotes []report.Remark
	// Skipped is what may hold an autoscaler, and was not checked.
	Skipped []report.Skipped
	// Objects counts those of any kind.
	Objects int
	// Dumped has the autoscalers that are copies of live objects, as opposed to manifests.
	Dumped map[snapshot.Position]bool
	// Newest is the latest timestamp of a dumped object, or zero.
	Newest time.Time
	// Kept has the sound objects that Options.Keep chose, as they would be applied. An HPA is in autoscaling/v2.
	Kept []*unstructured.Unstructured
}

type reader struct {
	Input
	ctx       context.Context
	options   Options
	namespace string
	tree      *source.Tree
	loader    *kustomize.Loader
	// units are the files and builds that count so far. A delivery replaces those that it applies.
	units      []*unit
	deliveries deliveries
	charts     charts
	// valuesUsed has the real paths of the values files that were given or that a release names.
	valuesUsed map[string]bool
	// unreadable and unrendered are the skipped things that make an error of an input with nothing else to check.
	unreadable, unrendered []report.Remark
}

// Read reads files, folders, charts and standard input. It goes on after an error.
func Read(ctx context.Context, paths []string, options Options) *Input {
	r := &reader{ctx: ctx, options: options, namespace: cmp.Or(options.Namespace, "default")}
	r.loader = kustomize.NewLoader()
	r.Dumped = map[snapshot.Position]bool{}
	r.valuesUsed = map[string]bool{}
	excludes, err := source.ParseExcludes(options.Exclude)
	if err != nil {
		return &Input{Errors: []report.Remark{{Message: err.Error()}}}
	}
	r.tree = source.Find(paths, excludes)

	r.readFiles(r.loadOverlays())
	r.followDeliveries()
	r.renderCharts()
	r.reviewFiles()
	r.buildOverlays()
	r.reviewObjects()
	r.findUnread()
	r.predict()
	r.finishRemarks(paths)
	return &r.Input
}

// predict divides the objects into applications, and gives each a store.
func (r *reader) predict() {
	var parts []*application.Part
	unitOf := map[*source.Source]*unit{}
	for _, u := range r.units {
		parts = append(parts, &u.Part)
		unitOf[u.Source] = u
	}
	grouping := application.Group(parts, application.Options{
		Namespace:      r.namespace,
		NamespaceGiven: r.options.Namespace != "",
		AllRead:        len(r.Skipped)+len(r.MinorNotes)+len(r.tree.Charts) == 0,
	})
	r.Errors = append(r.Errors, grouping.Errors...)
	r.Notes = append(r.Notes, grouping.Notes...)
	for _, app := range grouping.Applications {
		wanted := app.Wanted()
		for _, o := range app.Objects {
			if o.Scales() || wanted[o.Key] || wanted[o.Serves] {
				r.tellFaults(o, unitOf[o.Source], app)
			}
			if o.Scales() {
				r.Dumped[o.At] = o.Dump
			}
		}
		r.Clusters = append(r.Clusters, admission.Predict(app, r.Newest))
	}
}

// inParallel does some work for each of a list, and shows the progress.
func inParallel[T any](r *reader, noun string, list []T, work func(T)) {
	workqueue.ParallelizeUntil(r.ctx, runtime.GOMAXPROCS(0), len(list), func(i int) {
		if r.options.Progress != nil {
			r.options.Progress(noun, i+1, len(list))
		}
		work(list[i])
	})
}
