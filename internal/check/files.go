package check

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Files diagnoses manifests and dumps. The path "-" stands for stdin.
func Files(ctx context.Context, paths []string, stdin io.Reader, options Options) (*report.Outcome, error) {
	in, err := readFiles(ctx, paths, stdin, options)
	if err != nil {
		return nil, err
	}
	result := &report.Outcome{FromFiles: true, Now: in.Newest, Scope: "the input"}
	if in.Newest.IsZero() {
		result.Now = time.Now()
	}
	// -n narrows a dump as it does a cluster. A manifest is about to be applied, whichever namespace it names.
	narrowed := options.Namespace != "" && !options.AllNamespaces
	chooser, elsewhere := newChooser(options), 0
	for _, cluster := range in.Clusters {
		fleet := engine.Once(cluster, result.Now, options.Engine)
		for _, r := range chooser.from(cluster, fleet) {
			if narrowed && r.Namespace != options.Namespace && in.Dumped[r.Position] {
				elsewhere++
				continue
			}
			markUnread(in, cluster, r)
			result.HPAs = append(result.HPAs, r)
		}
	}
	if elsewhere > 0 {
		if err := chooser.requireNamespace(options.Namespace); err != nil {
			return nil, err
		}
	}
	result.HPAs = distinct(result.HPAs)
	switch {
	case elsewhere > 0:
		result.Scope = "namespace " + options.Namespace + " of the input"
	case in.Objects == 0:
		result.Scope = "the input, which holds no Kubernetes object at all"
	}
	result.Errors, result.Notes = in.Errors, in.Notes
	chooser.finish(result)
	return result, nil
}

// markUnread says so if a target is in the input and could not be used: it has an error, or its CRD is missing.
func markUnread(in *manifest.Input, cluster *store.Cluster, r *report.Report) {
	target := cluster.Evidence(keyOf(r)).Target
	if target.State != snapshot.TargetUnread || target.Workload == nil {
		return
	}
	r.Unchecked = snapshot.TargetScale.Names()
	hint := report.Remark{Message: "to check " + r.Target.Kind + " targets in full, pass their CRD too"}
	if target.Kind == (snapshot.Kind{}) && !slices.Contains(in.Notes, hint) {
		in.Notes = append(in.Notes, hint)
	}
}

// longWait is how long reading may take before a log, too, is told why.
const longWait = 10 * time.Second

// step says how many of the files, or of the overlays, have been begun.
type step struct {
	noun         string
	begun, total int
}

// readFiles shows progress, and gives up at Ctrl-C although a read cannot be cancelled.
func readFiles(ctx context.Context, paths []string, stdin io.Reader, options Options) (*manifest.Input, error) {
	defer muteKustomize()()
	var latest atomic.Pointer[step]
	done := make(chan *manifest.Input, 1)
	go func() {
		progress := func(noun string, begun, total int) { latest.Store(&step{noun, begun, total}) }
		done <- manifest.Read(paths, manifest.Options{Namespace: options.Namespace, Stdin: stdin, Progress: progress})
	}()
	progress, began := options.Progress, time.Now()
	defer progress.Clear()
	for {
		select {
		case in := <-done:
			return in, nil
		case <-ctx.Done():
			return nil, errInterrupted
		case <-time.After(quietWait):
		}
		now, waited := latest.Load(), time.Since(began)
		switch {
		case now != nil && (now.total > 1 || now.noun != "file") && (progress.Rewrites() || waited > longWait):
			stage := "Reading the " + now.noun + "s"
			progress.Show(stage, fmt.Sprintf(", %d of %d, %s", now.begun, now.total, seconds(waited)))
		case progress.Rewrites() && slices.Contains(paths, "-"):
			progress.Show("Reading standard input", ", "+seconds(waited))
		case progress.Rewrites():
			progress.Show("Reading the input", ", "+seconds(waited))
		}
	}
}

// muteKustomize discards standard error until it is undone. Kustomize warns
// there of deprecated fields, which change no answer, and has no switch for it.
func muteKustomize() (undo func()) {
	stderr, logged := os.Stderr, log.Writer()
	os.Stderr = nil
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logged)
	}
}

// distinct sorts reports, and makes one of those that differ only in their places.
func distinct(reports []*report.Report) []*report.Report {
	slices.SortStableFunc(reports, report.ByName)
	firsts := map[string]*report.Report{}
	return slices.DeleteFunc(reports, func(r *report.Report) bool {
		content := withoutPlaces(r)
		first := firsts[content]
		if first == nil {
			firsts[content] = r
			return false
		}
		for i, problem := range r.Problems {
			same := &first.Problems[i]
			if problem.Position != same.Position && !slices.Contains(same.Copies, problem.Position) {
				same.Copies = append(same.Copies, problem.Position)
			}
		}
		return true
	})
}

func withoutPlaces(r *report.Report) string {
	bare := *r
	bare.Position, bare.Problems = report.Position{}, slices.Clone(r.Problems)
	for i := range bare.Problems {
		bare.Problems[i].Position = report.Position{}
	}
	text, _ := json.Marshal(bare) // as -o json will
	return string(text)
}
