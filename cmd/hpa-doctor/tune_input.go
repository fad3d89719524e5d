package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/check"
	"hpa-doctor/internal/kubeconfig"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/demo"
	"hpa-doctor/internal/tune/prom"
	"hpa-doctor/internal/tune/subject"
)

// tuneInput is the HPAs to tune, and the way to their history.
type tuneInput struct {
	subjects []*subject.Subject
	// scope says where the HPAs were looked for, and missing which names were not there.
	scope   string
	missing error

	history tune.History
	source  string
	queries atomic.Int64
}

// input also gives the options the files to try.
func (c *tuneCommand) input(ctx context.Context, scope check.Options, options *tune.Options) (*tuneInput, error) {
	matchers, err := prom.ParseSelector(c.matcher)
	if err != nil {
		return nil, err
	}
	in := &tuneInput{}
	var connection *kubeconfig.Connection
	switch {
	case c.demo:
		err = in.fromFiles(ctx, []string{"-"}, demo.Manifests(), scope, "the demo")
	case len(c.paths) > 0:
		err = in.fromFiles(ctx, expandPaths(c.paths), os.Stdin, scope, "the input")
	default:
		if connection, err = c.connect(&scope); err == nil {
			err = in.fromCluster(ctx, connection, scope)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(in.subjects) == 0:
		return in, in.missing
	}
	if len(c.tryPaths) > 0 {
		if options.Trial.Files, err = in.readTrial(ctx, expandPaths(c.tryPaths), scope); err != nil {
			return nil, fmt.Errorf("--try: %w", err)
		}
	}
	if c.demo {
		in.history, in.source = demo.NewHistory(in.subjects), "made up"
		return in, nil
	}
	var server *prom.Server
	if c.url != "" {
		server, err = prom.Dial(ctx, c.url, c.configFile)
	} else {
		if scope.Progress.Rewrites() {
			scope.Progress.Show("Looking for Prometheus", "")
		}
		server, err = findPrometheus(ctx, connection, options.To)
		scope.Progress.Clear()
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	if err != nil {
		return nil, err
	}
	in.history = &prom.Reader{Server: server, Matchers: matchers, Asked: func() { in.queries.Add(1) }}
	in.source = server.Name
	if c.url == "" && c.output != "text" { // text says so itself
		fmt.Fprintln(os.Stderr, "Reading the history from "+terminal.Clean(in.source)+".")
	}
	return in, nil
}

func findPrometheus(ctx context.Context, connection *kubeconfig.Connection, at time.Time) (*prom.Server, error) {
	lister, err := subject.NewLister(connection.Config)
	if err != nil {
		return nil, err
	}
	var services []prom.Service
	err = lister.Services(ctx, func(in *corev1.Service) {
		if service, ok := prom.ServiceOf(in); ok {
			services = append(services, service)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for Prometheus: %w; give its address with --prometheus.url", err)
	}
	cluster := prom.Cluster{Config: connection.Config, KubectlFlags: connection.KubectlFlags}
	return prom.Choose(ctx, cluster, services, at)
}

func (in *tuneInput) fromCluster(ctx context.Context, connection *kubeconfig.Connection, scope check.Options) error {
	cluster, outcome, err := check.Read(ctx, connection.Config, scope)
	if err != nil {
		return err
	}
	in.scope, in.missing = outcome.Scope, terminal.MissingError(outcome, "tune")
	var evidence []*snapshot.Evidence
	for _, r := range outcome.HPAs {
		if e := cluster.Evidence(snapshot.Key{Namespace: r.Namespace, Name: r.Name}); e != nil {
			e.Now, evidence = outcome.Now, append(evidence, e)
		}
	}
	lister, err := subject.NewLister(connection.Config)
	if err != nil {
		return err
	}
	objects, err := lister.Objects(ctx, evidence, scope.AllNamespaces)
	if err != nil {
		return err
	}
	for _, e := range evidence {
		in.subjects = append(in.subjects, subject.New(e, objects, connection.KubectlFlags))
	}
	return nil
}

func (in *tuneInput) fromFiles(
	ctx context.Context, paths []string, stdin io.Reader, scope check.Options, name string,
) error {
	files, objects, err := readObjects(ctx, paths, stdin, scope.Namespace, scope.Progress)
	if err != nil {
		return err
	}
	narrowed := scope.Namespace != "" && !scope.AllNamespaces
	if narrowed {
		name = "namespace " + scope.Namespace + " of " + name
	}
	var candidates []selection.Candidate
	seen := map[snapshot.Key]bool{}
	for _, cluster := range files.Clusters {
		for _, hpa := range cluster.HPAs() {
			if seen[hpa.Key] || narrowed && hpa.Namespace != scope.Namespace {
				continue
			}
			e := cluster.Evidence(hpa.Key)
			candidate := selection.CandidateOf(hpa, e.Namespace)
			seen[hpa.Key], candidates = true, append(candidates, candidate)
			if scope.Selection.Picks(candidate) {
				in.subjects = append(in.subjects, subject.New(e, objects, scope.Engine.KubectlFlags))
			}
		}
	}
	in.scope = scope.Selection.Describe(name)
	outcome := &report.Outcome{Scope: in.scope, Missing: scope.Selection.Missing(candidates)}
	in.missing = terminal.MissingError(outcome, "tune")
	return nil
}

// readTrial takes objects that name no namespace to be in that of the HPAs, if they all have the same.
func (in *tuneInput) readTrial(ctx context.Context, paths []string, scope check.Options) (*subject.Objects, error) {
	namespace := in.subjects[0].HPA.Namespace
	if slices.ContainsFunc(in.subjects, func(s *subject.Subject) bool { return s.HPA.Namespace != namespace }) {
		namespace = scope.Namespace
	}
	_, objects, err := readObjects(ctx, paths, os.Stdin, namespace, scope.Progress)
	if err == nil && !slices.ContainsFunc(in.subjects, objects.Concerns) {
		err = fmt.Errorf("no HPA, ScaledObject or workload there has the namespace and name of one in %s", in.scope)
	}
	return objects, err
}

// readObjects fails at any error in the files: an answer for the rest could pass for the whole.
func readObjects(
	ctx context.Context, paths []string, stdin io.Reader, namespace string, progress check.Progress,
) (*manifest.Input, *subject.Objects, error) {
	options := manifest.Options{Namespace: cmp.Or(namespace, "default"), Stdin: stdin, Keep: subject.Keeps}
	files, err := check.ReadFiles(ctx, paths, options, progress)
	if err != nil {
		return nil, nil, err
	}
	outcome, stderr := &report.Outcome{Errors: files.Errors, Skipped: files.Skipped}, terminal.NewScreen(os.Stderr)
	err = errors.Join(terminal.Notes(stderr, outcome, terminal.Detail{}), terminal.Errors(stderr, outcome))
	if err != nil {
		return nil, nil, err
	}
	if len(files.Errors) > 0 {
		return nil, nil, errors.New("the files have errors")
	}
	objects, err := subject.NewObjects(files.Kept...)
	return files, objects, err
}
