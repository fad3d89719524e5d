package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"
	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/check"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/terminal"
)

// checkCommand holds the flags of check.
type checkCommand struct {
	*globals
	names, paths                        []string
	namespace, selector, output, failOn string
	allNamespaces                       bool
	observe                             time.Duration
}

const failNever = "never"

var (
	outputs    = []string{"text", "wide", "json", "yaml", "sarif"}
	thresholds = []string{string(reason.Critical), string(reason.Warning), string(reason.Info), failNever}
)

func registerCheck(app *kingpin.Application, g *globals) command {
	c := &checkCommand{globals: g}
	clause := app.Command("check", "Diagnose a cluster, or files, once. The exit status is 0 when clean, "+
		"1 for a warning or a critical problem, and 2 when it could not do its job.")
	clause.Arg("name", "Explain only these HPAs or ScaledObjects, as NAME or NAMESPACE/NAME.").StringsVar(&c.names)
	clause.Flag("namespace", "The namespace, in place of the context's. With -f, that of objects that name none.").
		Short('n').PlaceHolder("NAME").StringVar(&c.namespace)
	clause.Flag("all-namespaces", "Check every namespace.").Short('A').BoolVar(&c.allNamespaces)
	clause.Flag("selector", "Only the HPAs with these labels, as in team=shop.").
		Short('l').PlaceHolder("LABELS").StringVar(&c.selector)
	clause.Flag("filename", "Check manifests or dumps: a file, a folder, or - for standard input. May be repeated.").
		Short('f').PlaceHolder("PATH").StringsVar(&c.paths)
	clause.Flag("output", "One of "+strings.Join(outputs, ", ")+".").Short('o').Default("text").StringVar(&c.output)
	clause.Flag("fail-on", "The least severity that makes the exit status 1: "+strings.Join(thresholds, ", ")+".").
		Default(string(reason.Warning)).StringVar(&c.failOn)
	clause.Flag("observe", "Watch this long first, such as 1m, to see fights over the replica count, and flapping.").
		PlaceHolder("DURATION").DurationVar(&c.observe)
	addFlagSet(clause, g.cluster.Flags)
	return command{clause, c.run}
}

// normalize reads the arguments as kubectl's users mean them, where kingpin does not.
func (c *checkCommand) normalize() {
	for _, value := range []*string{&c.namespace, &c.selector, &c.output} {
		*value = strings.TrimPrefix(*value, "=") // -o=json
	}
	var paths, names []string
	for _, path := range c.paths {
		switch {
		case path == "" && slices.Contains(os.Args, "-"): // kingpin reads a lone dash as nothing
			paths = append(paths, "-")
		case exists(path):
			paths = append(paths, path)
		default:
			paths = append(paths, strings.Split(strings.TrimPrefix(path, "="), ",")...)
		}
	}
	for _, name := range c.names {
		// The shell turns -f *.yaml into one file for the flag, and arguments.
		if len(c.paths) > 0 && isManifest(name) {
			paths = append(paths, name)
		} else {
			names = append(names, name)
		}
	}
	c.paths, c.names = paths, names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isManifest(name string) bool {
	return exists(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func (c *checkCommand) validate() error {
	file := slices.IndexFunc(c.names, isManifest)
	switch {
	case !slices.Contains(outputs, c.output):
		return fmt.Errorf("--output: %q is not one of %s", c.output, strings.Join(outputs, ", "))
	case !slices.Contains(thresholds, c.failOn):
		return fmt.Errorf("--fail-on: %q is not one of %s", c.failOn, strings.Join(thresholds, ", "))
	case file >= 0:
		return fmt.Errorf("%q is a file; check it with -f", c.names[file])
	case slices.Contains(c.paths, ""):
		return errors.New("--filename is empty; give a file, a folder, or - for standard input")
	case c.observe < 0:
		return errors.New("--observe cannot be negative")
	case c.observe > 0 && len(c.paths) > 0:
		return errors.New("--observe needs a cluster, and -f reads files")
	case c.output == "sarif" && len(c.paths) == 0:
		return errors.New("-o sarif points into files, so it needs -f")
	case c.namespace != "" && len(validation.IsDNS1123Label(c.namespace)) > 0:
		return fmt.Errorf("--namespace: %q is not the name of a namespace", c.namespace)
	}
	return nil
}

func (c *checkCommand) run(ctx context.Context) (int, error) {
	c.normalize()
	if err := c.validate(); err != nil {
		return exitFailure, err
	}
	result, err := c.diagnose(ctx)
	if err != nil {
		return exitFailure, errors.New(terminal.Clean(err.Error()))
	}
	err = errors.Join(c.print(result), terminal.Errors(terminal.NewScreen(os.Stderr), result), result.MissingError())
	switch {
	case err != nil || len(result.InputErrors()) > 0:
		return exitFailure, err
	case c.failOn != failNever && result.Reaches(reason.Severity(c.failOn)):
		return exitProblems, nil
	}
	return exitClean, nil
}

func (c *checkCommand) diagnose(ctx context.Context) (*terminal.Result, error) {
	selection, err := check.ParseSelection(c.names, c.selector)
	if err != nil {
		return nil, err
	}
	options := check.Options{
		Selection:     selection,
		Namespace:     c.namespace,
		AllNamespaces: c.allNamespaces,
		Engine:        engine.Options{Grace: c.grace, Logger: c.logger, KubectlFlags: c.cluster.GivenFlags()},
		Progress:      &terminal.Progress{Screen: terminal.NewScreen(os.Stderr)},
	}
	if len(c.paths) > 0 {
		return check.Files(ctx, c.paths, os.Stdin, options)
	}
	connection, err := c.cluster.Load()
	if err != nil {
		return nil, err
	}
	options.Namespace = cmp.Or(c.namespace, connection.Namespace)
	options.Engine.KubectlFlags = connection.KubectlFlags
	live := check.ClusterOptions{Options: options, Observe: c.observe, ProbeInterval: c.probeInterval}
	return check.Cluster(ctx, connection.Config, live)
}

func (c *checkCommand) print(result *terminal.Result) error {
	forPrograms := c.output != "text" && c.output != "wide"
	if !forPrograms && len(result.HPAs) == 0 && len(result.Missing) > 0 {
		return nil // the error says all
	}
	if err := terminal.Notes(terminal.NewScreen(os.Stderr), result, forPrograms); err != nil {
		return err
	}
	switch c.output {
	case "json":
		return terminal.JSON(os.Stdout, result)
	case "yaml":
		return terminal.YAML(os.Stdout, result)
	case "sarif":
		return terminal.SARIF(os.Stdout, result, version.Version)
	}
	detail := terminal.Detail{Wide: c.output == "wide", Explain: len(c.names) > 0}
	detail.Info = detail.Wide || detail.Explain || c.failOn == string(reason.Info)
	return terminal.Text(terminal.NewScreen(os.Stdout), result, detail)
}
