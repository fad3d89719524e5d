package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/check"
	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/demo"
	"hpa-doctor/internal/tune/subject"
	"hpa-doctor/internal/tune/view"
)

// tuneCommand holds the flags of tune. Those that are parsed here stay text, so that an error can name its flag.
type tuneCommand struct {
	*scopeFlags
	paths, tryPaths          []string
	url, configFile, matcher string
	since, until, output     string
	target, request, load    string
	minimum, maximum         string
	maxShort                 string
	demo                     bool
}

// A large fleet's heap is mostly arrays of numbers, which are cheap to collect often.
const largeFleet, tuneGCPercent = 50, 25

var tuneOutputs = []string{"text", "json", "yaml", "html"}

func registerTune(app *kingpin.Application, g *globals) command {
	clause := app.Command("tune", "Replay HPAs on the load in Prometheus, and advise settings.")
	c := &tuneCommand{scopeFlags: addScopeFlags(clause, g)}
	text := func(name, placeHolder, help string, value *string) {
		clause.Flag(name, help).PlaceHolder(placeHolder).StringVar(value)
	}
	clause.Flag("output", "One of "+strings.Join(tuneOutputs, ", ")+".").
		Short('o').Default("text").SetValue((*shortString)(&c.output))
	clause.Flag("since", "How much history to read, such as 12h or 2w.").Default("7d").StringVar(&c.since)
	text("until", "TIME", "Where the history ends, in RFC 3339 or Unix seconds. The default is now.", &c.until)
	text("target", "VALUE", "Try this target, such as 70 for 70% of the CPU request, or 500m.", &c.target)
	text("min", "N", "Try this minimum.", &c.minimum)
	text("max", "N", "Try this maximum.", &c.maximum)
	text("cpu-request", "CPU", "Try this CPU request for a pod, such as 250m.", &c.request)
	text("load", "FACTOR", "Try at this many times the load.", &c.load)
	clause.Flag("try", "Try the HPAs, ScaledObjects and requests in these manifests. May be repeated.").
		PlaceHolder("PATH").StringsVar(&c.tryPaths)
	text("max-short", "SHARE", "For how much of the time the advice may be short, such as 0.5%. "+
		"The default is as long as now, within 0.1% and 1%.", &c.maxShort)
	clause.Flag("filename", "Take the running objects from these files, in place of a cluster. May be repeated.").
		Short('f').PlaceHolder("PATH").StringsVar(&c.paths)
	text("prometheus.url", "URL", "Where to query. By default Prometheus is found in the cluster.", &c.url)
	text("prometheus.config.file", "PATH", "Auth, TLS and headers for that URL, as in a scrape config.", &c.configFile)
	text("prometheus.selector", "MATCHERS", `More label matchers, such as cluster="prod".`, &c.matcher)
	clause.Flag("demo", "Use a made-up week. It needs neither a cluster nor Prometheus.").BoolVar(&c.demo)
	return command{clause, c.run}
}

func (c *tuneCommand) run(ctx context.Context) (int, error) {
	options, err := c.options()
	if err != nil {
		return exitFailure, err
	}
	scope, err := c.checkOptions()
	if err != nil {
		return exitFailure, err
	}
	in, err := c.input(ctx, scope, &options)
	if err != nil {
		return exitFailure, err
	}
	if len(in.subjects) > 1 {
		options.Trial.Target = options.Trial.Target.OnlyPercent()
	}
	if len(in.subjects) >= largeFleet && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(tuneGCPercent)
	}
	var finished atomic.Int64
	options.Finished = func() { finished.Add(1) }
	stop := showProgress(scope.Progress, in, &finished)
	result, err := tune.Fleet(ctx, in.history, in.subjects, options)
	stop()
	result.Source = in.source
	if err == nil || len(result.HPAs) > 0 {
		err = errors.Join(c.print(result, in.scope), err)
	}
	if err = cmp.Or(err, in.missing); err != nil {
		return exitFailure, err
	}
	if !slices.ContainsFunc(result.HPAs, func(t *tune.Tuning) bool { return t.Ran != nil }) && len(result.HPAs) > 0 {
		return exitFailure, fmt.Errorf("no history was found in %s", in.source)
	}
	return exitClean, nil
}

// showProgress tells how far a long run is, until it is stopped. A log gets a line for each tenth.
func showProgress(progress check.Progress, in *tuneInput, finished *atomic.Int64) (stop func()) {
	const quietForLogs = 10 * time.Second
	began, ticker, done := time.Now(), time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			hpas, all := int(finished.Load()), len(in.subjects)
			if progress.Rewrites() {
				progress.Show("Replaying", fmt.Sprintf(": %d of %d HPAs, %d queries, %s (Ctrl-C prints what is done)",
					hpas, all, in.queries.Load(), time.Since(began).Round(time.Second)))
			} else if time.Since(began) > quietForLogs {
				progress.Show(fmt.Sprintf("Replaying %d HPAs: %d%% done", all, 10*hpas/max(1, all)*10), "")
			}
		}
	}()
	return func() {
		done <- struct{}{}
		ticker.Stop()
		progress.Clear()
	}
}

func (c *tuneCommand) print(result *tune.Result, scope string) error {
	switch c.output {
	case "json":
		return view.JSON(os.Stdout, result)
	case "yaml":
		return view.YAML(os.Stdout, result)
	case "html":
		return view.HTML(os.Stdout, result, scope)
	}
	return view.Text(terminal.NewScreen(os.Stdout), result, scope, len(c.names) > 0 || len(result.HPAs) == 1)
}

// options reads the flags that say what to work out.
func (c *tuneCommand) options() (tune.Options, error) {
	var options tune.Options
	var since time.Duration
	options.To = time.Now().Truncate(time.Minute)
	if c.demo {
		options.To = demo.End(options.To)
	}
	trial := &options.Trial
	err := cmp.Or(
		parseFlag("since", c.since, parseSince, &since),
		parseFlag("until", c.until, parseTime, &options.To),
		parseFlag("target", c.target, subject.ParseTarget, &trial.Target),
		parseFlag("min", c.minimum, parseReplicas, &trial.Min),
		parseFlag("max", c.maximum, parseReplicas, &trial.Max),
		parseFlag("cpu-request", c.request, parseCPU, &trial.CPURequest),
		parseFlag("load", c.load, parseFactor, &trial.Load),
		parseFlag("max-short", c.maxShort, parseShare, &options.MaxShort),
	)
	options.To = options.To.UTC()
	options.From = options.To.Add(-since)
	switch {
	case err != nil:
	case since == 0:
		err = errors.New("--since is empty")
	case !slices.Contains(tuneOutputs, c.output):
		err = fmt.Errorf("--output: %q is not one of %s", c.output, strings.Join(tuneOutputs, ", "))
	case trial.Max > 0 && trial.Min > trial.Max:
		err = errors.New("--min is above --max")
	case c.demo && (c.url != "" || len(c.paths) > 0):
		err = errors.New("--demo has its own objects and history, so it takes neither -f nor --prometheus.url")
	case c.url == "" && c.configFile != "":
		err = errors.New("--prometheus.config.file needs --prometheus.url: " +
			"the API server's proxy passes on no credentials")
	case c.url == "" && len(c.paths) > 0:
		err = errors.New("-f needs --prometheus.url, since there is no cluster in which to find Prometheus")
	}
	return options, err
}

// parseFlag leaves the value as it is if the flag was not given.
func parseFlag[T any](name, text string, parse func(string) (T, error), value *T) error {
	if text == "" {
		return nil
	}
	parsed, err := parse(text)
	if err != nil {
		return fmt.Errorf("--%s=%.40s: %w", name, text, err)
	}
	*value = parsed
	return nil
}

func parseSince(text string) (time.Duration, error) {
	since, err := model.ParseDuration(text)
	if err != nil || since < model.Duration(time.Minute) || since > model.Duration(tune.LongestPeriod) {
		return 0, fmt.Errorf("give a duration from 1m to %s, such as 12h or 7d", model.Duration(tune.LongestPeriod))
	}
	return time.Duration(since), nil
}

func parseTime(text string) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if seconds, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && seconds < math.MaxUint32 {
		moment, err = time.Unix(int64(seconds), 0), nil
	}
	if err != nil || moment.Year() < 2000 || moment.Year() > 2100 {
		return moment, errors.New("give a time such as 2026-01-31T09:00:00Z, or Unix seconds")
	}
	return moment.Truncate(time.Second), nil
}

func parseReplicas(text string) (int32, error) {
	replicas, err := strconv.ParseInt(text, 10, 32)
	if err != nil || replicas < 1 {
		return 0, errors.New("give a whole number of pods, 1 or more")
	}
	return int32(replicas), nil
}

func parseCPU(text string) (float64, error) {
	const mostCores = 1000
	cpu, err := resource.ParseQuantity(text)
	if err != nil || cpu.Sign() <= 0 || cpu.AsApproximateFloat64() > mostCores {
		return 0, errors.New("give an amount of CPU, such as 250m or 2")
	}
	return float64(cpu.MilliValue()), nil
}

func parseFactor(text string) (float64, error) {
	const most = 1000
	factor, err := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64)
	if err == nil && factor > 0 && factor <= most {
		return factor, nil
	}
	return 0, fmt.Errorf("give a factor above 0 and up to %d, such as 3 or 1.5", most)
}

func parseShare(text string) (optional.Value[float64], error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if isPercent {
		share /= 100
	}
	// A bare 0.5 is far more likely a slip for 0.5% than half of the time.
	if err == nil && share >= 0 && (share < 0.1 || isPercent && share < 1) {
		return optional.Some(share), nil
	}
	return optional.Value[float64]{}, errors.New("give a percentage such as 0.5%, or a share below 0.1 such as 0.005")
}
