package check

import (
	"context"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/terminal"
)

// Files diagnoses manifests and dumps. The path "-" stands for stdin.
func Files(ctx context.Context, paths []string, stdin io.Reader, options Options) (*terminal.Result, error) {
	in, err := readFiles(ctx, paths, stdin, options)
	if err != nil {
		return nil, err
	}
	result := &terminal.Result{Input: in, Now: in.Newest, Scope: "the input"}
	if in.Newest.IsZero() {
		result.Now = time.Now()
	}
	// -n narrows a dump as it does a cluster. A manifest is about to be applied, whichever namespace it names.
	narrowed := options.Namespace != "" && !options.AllNamespaces
	elsewhere := 0
	for _, cluster := range in.Clusters {
		fleet := engine.Once(cluster, result.Now, options.Engine)
		for _, r := range options.Selection.reportsOf(cluster, fleet) {
			if narrowed && r.Namespace != options.Namespace && in.Dumped(r.Position) {
				elsewhere++
				continue
			}
			if lacksDefinition(cluster, r) {
				r.Unchecked = snapshot.TargetScale.Names()
			}
			result.HPAs = append(result.HPAs, r)
		}
	}
	result.HPAs = distinct(result.HPAs)
	switch {
	case elsewhere > 0:
		result.Scope = "namespace " + options.Namespace + " of the input"
	case in.Objects == 0:
		result.Scope = "the input, which holds no Kubernetes object at all"
	}
	options.Selection.describe(result)
	return result, nil
}

// lacksDefinition reports whether a custom target is in the input and its CRD is not.
func lacksDefinition(cluster *store.Cluster, r *report.Report) bool {
	if !strings.Contains(r.Target.APIVersion, ".") {
		return false
	}
	target := cluster.Evidence(keyOf(r)).Target
	return target.State == snapshot.TargetUnread && target.Workload != nil
}

// readFiles shows progress, and gives up at Ctrl-C although a read cannot be cancelled.
func readFiles(ctx context.Context, paths []string, stdin io.Reader, options Options) (*manifest.Input, error) {
	done := make(chan *manifest.Input, 1)
	go func() { done <- manifest.Read(paths, manifest.Options{Namespace: options.Namespace, Stdin: stdin}) }()
	stage := "Reading the input"
	if slices.Contains(paths, "-") {
		stage = "Reading standard input"
	}
	progress, began := options.Progress, time.Now()
	defer progress.Clear()
	for {
		select {
		case in := <-done:
			return in, nil
		case <-ctx.Done():
			return nil, errInterrupted
		case <-time.After(quietWait):
			if progress.Width > 0 { // a log should hold only what is about the files
				progress.Show(stage, ", "+seconds(time.Since(began)))
			}
		}
	}
}

// distinct sorts reports, and keeps one for each outcome of an HPA that was checked in several variants.
func distinct(reports []*report.Report) []*report.Report {
	slices.SortStableFunc(reports, report.ByName)
	var kept []*report.Report
	first := 0 // of the kept reports with this name
	for _, r := range reports {
		if first < len(kept) && report.ByName(kept[first], r) != 0 {
			first = len(kept)
		}
		sameOutcome := func(k *report.Report) bool {
			return k.Position == r.Position && reflect.DeepEqual(k.Problems, r.Problems)
		}
		if !slices.ContainsFunc(kept[first:], sameOutcome) {
			kept = append(kept, r)
		}
	}
	return kept
}
