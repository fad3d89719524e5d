package check

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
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
	in, err := ReadFiles(ctx, paths, manifest.Options{
		Namespace: options.Namespace, Stdin: stdin, Exclude: options.Exclude, Values: options.Values, Set: options.Set,
	}, options.Progress)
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
	case in.Objects+len(in.Skipped)+len(in.MinorNotes) == 0:
		result.Scope = "the input, which holds no Kubernetes object at all"
	}
	result.Errors, result.Skipped = in.Errors, in.Skipped
	result.Notes, result.MinorNotes = in.Notes, in.MinorNotes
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

// cleanUpWait lets an interrupted read stop Helm, and remove its copies of charts.
const cleanUpWait = 300 * time.Millisecond

// step says how many of the files, overlays or charts have been begun.
type step struct {
	noun         string
	begun, total int
}

// ReadFiles reads with the helm on PATH. It shows progress, and gives up at Ctrl-C even while it waits for a pipe.
func ReadFiles(
	ctx context.Context, paths []string, options manifest.Options, progress Progress,
) (*manifest.Input, error) {
	if helm, err := exec.LookPath("helm"); err == nil {
		options.Helm = helm
	}
	var latest atomic.Pointer[step]
	done := make(chan *manifest.Input, 1)
	options.Progress = func(noun string, begun, total int) { latest.Store(&step{noun, begun, total}) }
	go func() { done <- manifest.Read(ctx, paths, options) }()
	began := time.Now()
	defer progress.Clear()
	for {
		select {
		case in := <-done:
			if ctx.Err() != nil { // it stopped short
				return nil, errInterrupted
			}
			return in, nil
		case <-ctx.Done():
			select {
			case <-done:
			case <-time.After(cleanUpWait):
			}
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
	bare.Position, bare.Problems = snapshot.Position{}, slices.Clone(r.Problems)
	for i := range bare.Problems {
		bare.Problems[i].Position = snapshot.Position{}
	}
	text, _ := json.Marshal(bare) // as -o json will
	return string(text)
}
