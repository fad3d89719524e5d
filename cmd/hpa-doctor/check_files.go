package main

import (
	"context"
	"errors"
	"os"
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

func (c *checker) checkFiles(ctx context.Context, wanted *selection) (*terminal.Result, error) {
	in, err := c.readFiles(ctx)
	if err != nil {
		return nil, err
	}
	result := &terminal.Result{Input: in, Now: in.Newest, Scope: "the input"}
	if in.Newest.IsZero() {
		result.Now = time.Now()
	}
	elsewhere := 0
	for _, cluster := range in.Clusters {
		for _, r := range wanted.reportsOf(cluster, engine.Once(cluster, result.Now, c.engineOptions())) {
			// -n narrows a dump as it does a cluster. A manifest is about to be applied, whichever namespace it names.
			if c.namespace != "" && !c.allNamespaces && r.Namespace != c.namespace && in.Dumped(r.Position) {
				elsewhere++
				continue
			}
			if lacksDefinition(cluster, r) {
				r.Unchecked = snapshot.TargetScale.Names()
			}
			result.HPAs = append(result.HPAs, r)
		}
	}
	switch result.HPAs = distinct(result.HPAs); {
	case elsewhere > 0:
		result.Scope = "namespace " + c.namespace + " of the input"
	case in.Objects == 0:
		result.Scope = "the input, which holds no Kubernetes object at all"
	}
	result.Scope = wanted.narrow(result.Scope)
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
func (c *checker) readFiles(ctx context.Context) (*manifest.Input, error) {
	done := make(chan *manifest.Input, 1)
	go func() { done <- manifest.Read(c.paths, manifest.Options{Namespace: c.namespace, Stdin: os.Stdin}) }()
	stage := "Reading the input"
	if slices.Contains(c.paths, "-") {
		stage = "Reading standard input"
	}
	progress, began := terminal.Progress{Screen: terminal.NewScreen(os.Stderr)}, time.Now()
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

var errInterrupted = errors.New("interrupted")

// distinct sorts reports, and keeps one for each outcome of an HPA that was checked with several variants of its surroundings.
func distinct(reports []*report.Report) []*report.Report {
	slices.SortStableFunc(reports, report.ByName)
	var kept []*report.Report
	first := 0 // of the kept reports with this name
	for _, r := range reports {
		if first < len(kept) && report.ByName(kept[first], r) != 0 {
			first = len(kept)
		}
		if !slices.ContainsFunc(kept[first:], func(k *report.Report) bool {
			return k.Position == r.Position && reflect.DeepEqual(k.Problems, r.Problems)
		}) {
			kept = append(kept, r)
		}
	}
	return kept
}
