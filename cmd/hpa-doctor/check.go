package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"

	"hpa-doctor/internal/check"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/terminal"
)

// checkCommand holds the flags of check.
type checkCommand struct {
	*globals
	*scopeFlags
	paths, values, set, exclude []string
	ignore                      commaList
	output, failOn              string
	observe                     time.Duration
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
	c.scopeFlags = addScopeFlags(clause, g)
	clause.Flag("filename", "Check a file, a folder, a chart, or - for standard input, and no cluster.").
		Short('f').PlaceHolder("PATH").StringsVar(&c.paths)
	clause.Flag("values", "With -f, render charts with this values file.").PlaceHolder("PATH").StringsVar(&c.values)
	clause.Flag("set", "With -f, render charts with this value.").PlaceHolder("KEY=VALUE").StringsVar(&c.set)
	clause.Flag("exclude", "With -f, leave out the files and folders that match.").
		PlaceHolder("GLOB").StringsVar(&c.exclude)
	clause.Flag("ignore", "Accept the problems that have this reason, such as ReplicasPinned.").
		PlaceHolder("REASON").HintAction(reasonNames).SetValue(&c.ignore)
	clause.Flag("output", "One of "+strings.Join(outputs, ", ")+".").Short('o').Default("text").
		HintOptions(outputs...).SetValue((*shortString)(&c.output))
	clause.Flag("fail-on", "The least severity that makes the exit status 1: "+strings.Join(thresholds, ", ")+".").
		Default(string(reason.Warning)).HintOptions(thresholds...).StringVar(&c.failOn)
	clause.Flag("observe", "Watch this long first, such as 1m, to see a count that is reset or keeps swinging.").
		PlaceHolder("DURATION").DurationVar(&c.observe)
	return command{clause, c.run}
}

// normalize takes the files among the names for paths: the shell turns -f *.yaml into one value, and arguments.
func (c *checkCommand) normalize() {
	c.paths, c.values = expandPaths(c.paths), expandPaths(c.values)
	if len(c.paths) == 0 {
		return
	}
	for _, name := range c.names {
		if isManifest(name) {
			c.paths = append(c.paths, name)
		}
	}
	c.names = slices.DeleteFunc(c.names, isManifest)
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
	case slices.Contains(c.values, "") || slices.Contains(c.values, "-"):
		return errors.New("--values takes a file, and not standard input")
	case c.observe < 0:
		return errors.New("--observe cannot be negative")
	case c.observe > 0 && len(c.paths) > 0:
		return errors.New("--observe needs a cluster, and -f reads files")
	case c.output == "sarif" && len(c.paths) == 0:
		return errors.New("-o sarif points into files, so it needs -f")
	case len(c.values)+len(c.set)+len(c.exclude) > 0 && len(c.paths) == 0:
		return errors.New("--values, --set and --exclude are for files, so they need -f")
	}
	return nil
}

func reasonNames() []string {
	var names []string
	for _, spec := range reason.All() {
		names = append(names, string(spec.Reason))
	}
	return names
}

// parseReasons takes names in any case, as the annotation does.
func parseReasons(names []string) ([]reason.Reason, error) {
	var reasons []reason.Reason
	known := reasonNames()
	for _, name := range names {
		i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) })
		if i >= 0 {
			reasons = append(reasons, reason.Reason(known[i]))
			continue
		}
		advice := "give a name from the REASON column, such as " + string(reason.ReplicasPinned)
		if near := selection.Nearest(name, known); len(near) > 0 {
			advice = "did you mean " + strings.Join(near, " or ") + "?"
		}
		return nil, fmt.Errorf("--ignore: %q is not a reason; %s", name, advice)
	}
	return reasons, nil
}

func (c *checkCommand) run(ctx context.Context) (int, error) {
	c.normalize()
	if err := c.validate(); err != nil {
		return exitFailure, err
	}
	outcome, err := c.diagnose(ctx)
	if err != nil {
		return exitFailure, err
	}
	err = errors.Join(c.print(outcome), terminal.MissingError(outcome, "check -o wide"))
	switch {
	case err != nil || len(outcome.Errors) > 0:
		return exitFailure, err
	case c.failOn != failNever && outcome.Reaches(reason.Severity(c.failOn)):
		return exitProblems, nil
	}
	return exitClean, nil
}

func (c *checkCommand) diagnose(ctx context.Context) (*report.Outcome, error) {
	options, err := c.checkOptions()
	if err != nil {
		return nil, err
	}
	options.Ignore, err = parseReasons(c.ignore)
	if err != nil {
		return nil, err
	}
	if len(c.paths) > 0 {
		options.Values, options.Set, options.Exclude = c.values, c.set, c.exclude
		return check.Files(ctx, c.paths, os.Stdin, options)
	}
	connection, err := c.connect(&options)
	if err != nil {
		return nil, err
	}
	live := check.ClusterOptions{Options: options, Observe: c.observe, ProbeInterval: c.probeInterval}
	return check.Cluster(ctx, connection.Config, live)
}

// print puts notes before the answer and errors after it, where they are seen last.
func (c *checkCommand) print(outcome *report.Outcome) error {
	detail := terminal.Detail{Wide: c.output == "wide", Explain: len(c.names) > 0}
	detail.Info = detail.Wide || detail.Explain || c.failOn == string(reason.Info)
	detail.ForPrograms = c.output != "text" && !detail.Wide
	stderr := terminal.NewScreen(os.Stderr)
	return errors.Join(
		terminal.Notes(stderr, outcome, detail),
		c.printAnswer(outcome, detail),
		terminal.Errors(stderr, outcome),
	)
}

func (c *checkCommand) printAnswer(outcome *report.Outcome, detail terminal.Detail) error {
	switch c.output {
	case "json":
		return terminal.JSON(os.Stdout, outcome)
	case "yaml":
		return terminal.YAML(os.Stdout, outcome)
	case "sarif":
		return terminal.SARIF(os.Stdout, outcome, version.Version)
	}
	if len(outcome.HPAs) == 0 && len(outcome.Missing) > 0 {
		return nil // the error says all
	}
	return terminal.Text(terminal.NewScreen(os.Stdout), outcome, detail)
}
