// Command hpa-doctor says which HorizontalPodAutoscalers are broken, why, and what fixes them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	promslogflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	"k8s.io/klog/v2"

	"hpa-doctor/internal/kubeconfig"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/terminal"
)

// The exit statuses.
const (
	exitClean    = 0
	exitProblems = 1
	exitFailure  = 2
)

// globals holds the flags that every command takes.
type globals struct {
	cluster              *kubeconfig.Options
	grace, probeInterval time.Duration
	logging              promslog.Config
	logger               *slog.Logger
}

// command is a subcommand. An error from run is printed as one line, with exitFailure.
type command struct {
	clause *kingpin.CmdClause
	run    func(ctx context.Context) (exitStatus int, err error)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	name := programName(os.Args[0])
	status, err := run(ctx, name, os.Args[1:])
	if err != nil {
		status = exitFailure
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, terminal.Clean(redact.Credentials(err.Error())))
	}
	os.Exit(status)
}

const pluginName = "kubectl hpa-doctor"

func programName(path string) string {
	if strings.HasPrefix(filepath.Base(path), "kubectl-") {
		return pluginName
	}
	return "hpa-doctor"
}

func newApplication(name string) (*kingpin.Application, *globals) {
	app := kingpin.New(name, "Says which HorizontalPodAutoscalers are broken, why, and what fixes them.")
	version.Version = cmp.Or(version.Version, "devel")
	app.Version(version.Print("hpa-doctor")).UsageWriter(os.Stdout).HelpFlag.Short('h')
	g := &globals{cluster: kubeconfig.NewOptions()}
	app.Flag("kubeconfig", "Path of the kubeconfig file.").PlaceHolder("PATH").StringVar(&g.cluster.Path)
	app.Flag("context", "The kubeconfig context to use.").
		PlaceHolder("NAME").HintAction(g.cluster.Contexts).StringVar(&g.cluster.Overrides.CurrentContext)
	app.Flag("grace-period", "How long a problem must last before it shows.").Default("2m").DurationVar(&g.grace)
	app.Flag("probe-interval", "How often to read what cannot be watched: pod samples, and the scale of custom kinds.").
		Default("1m").DurationVar(&g.probeInterval)
	promslogflag.AddFlags(app, &g.logging)
	useShortHelp(app, g)
	return app, g
}

func run(ctx context.Context, name string, args []string) (int, error) {
	app, g := newApplication(name)
	commands := registerCommands(app, g)
	switch {
	case isCompleting(args): // with a default command, kingpin would offer no other
		args = forCompletion(app, args)
	case name == pluginName:
		commands["check"].clause.Default()
	default:
		commands["serve"].clause.Default()
	}
	args = withKingpinBools(app, args)
	chosen, err := app.Parse(args)
	switch {
	case err != nil:
		return exitFailure, fmt.Errorf("%s%w; %s", blamedFlag(app, args), err, adviceFor(app, args))
	case g.grace < 0:
		return exitFailure, errors.New("--grace-period cannot be negative")
	case g.probeInterval < time.Second:
		return exitFailure, errors.New("--probe-interval has to be 1s or more")
	}
	g.logger = redact.Logger(promslog.New(&g.logging))
	setClientLog.Do(func() { klog.SetSlogLogger(clientLogger(ctx, g.logger)) })
	return commands[chosen].run(ctx)
}

// registerCommands returns the subcommands by name.
func registerCommands(app *kingpin.Application, g *globals) map[string]command {
	commands := map[string]command{}
	for _, c := range []command{registerCheck(app, g), registerTune(app, g), registerServe(app, g)} {
		commands[c.clause.FullCommand()] = c
	}
	return commands
}

// setClientLog guards klog's logger, which belongs to the process and must not change under a running client.
var setClientLog sync.Once

// clientLogger is silent below debug: client-go repeats each failure at every retry, where hpa-doctor says it once.
func clientLogger(ctx context.Context, logger *slog.Logger) *slog.Logger {
	if logger.Enabled(ctx, slog.LevelDebug) {
		return logger
	}
	return slog.New(slog.DiscardHandler)
}
