package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/collector"
	"hpa-doctor/informers"
	"hpa-doctor/internal/demo"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/web"
)

const defaultAddress = ":19472"

// serveCommand holds the exporter's flags.
type serveCommand struct {
	*globals
	web                       *toolkit.FlagConfig
	metricsPath, probeAddress string
	namespaces, labels        commaList
	shard, totalShards        int
	demo, addressGiven        bool
}

func registerServe(app *kingpin.Application, g *globals) command {
	s := &serveCommand{globals: g}
	clause := app.Command("serve", "Serve metrics, the status page and the JSON API.")
	clause.Flag("demo", "Serve a built-in recording of a real control plane, on loopback. It needs no cluster.").
		BoolVar(&s.demo)
	clause.Flag("namespaces", "Watch only these namespaces, for which Roles are enough.").
		PlaceHolder("A,B").SetValue(&s.namespaces)
	clause.Flag("shard", "Which shard of the namespaces to watch, from 0.").Default("0").IntVar(&s.shard)
	clause.Flag("total-shards", "How many shards there are.").Default("1").IntVar(&s.totalShards)
	clause.Flag("label-allowlist", "Labels of the HPA or its namespace to put on hpa_doctor_info.").
		PlaceHolder("A,B").SetValue(&s.labels)
	s.web = kingpinflag.AddFlags(clause, defaultAddress)
	clause.GetFlag("web.listen-address").IsSetByUser(&s.addressGiven)
	clause.Flag("web.telemetry-path", "Path under which to serve metrics.").
		Default("/metrics").StringVar(&s.metricsPath)
	clause.Flag("probe.listen-address", "A plain HTTP address for /healthz and /readyz alone, beside TLS or auth.").
		PlaceHolder("ADDRESS").StringVar(&s.probeAddress)
	return command{clause, func(ctx context.Context) (int, error) { return exitClean, s.run(ctx) }}
}

func (s *serveCommand) validate() error {
	if s.totalShards < 1 {
		return errors.New("--total-shards has to be 1 or more")
	}
	if s.shard < 0 || s.shard >= s.totalShards {
		return fmt.Errorf("--shard has to be from 0 to %d, since --total-shards is %d", s.totalShards-1, s.totalShards)
	}
	for _, name := range s.namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("--namespaces: %q is not the name of a namespace; put commas between names", name)
		}
	}
	for _, label := range s.labels {
		if len(validation.IsQualifiedName(label)) > 0 {
			return fmt.Errorf("--label-allowlist: %q is not a label key; put commas between keys", label)
		}
	}
	if err := web.ValidateMetricsPath(s.metricsPath); err != nil {
		return fmt.Errorf("--web.telemetry-path: %w", err)
	}
	if err := toolkit.Validate(*s.web.WebConfigFile); err != nil {
		return fmt.Errorf("--web.config.file: %w", err)
	}
	return nil
}

func (s *serveCommand) run(ctx context.Context) error {
	if err := s.validate(); err != nil {
		return err
	}
	if s.demo && !s.addressGiven {
		*s.web.WebListenAddresses = []string{"127.0.0.1" + defaultAddress}
	}
	site := web.Options{MetricsPath: s.metricsPath, Version: version.Version, Demo: s.demo}
	metrics, err := collector.New(func() *report.Fleet { return site.Fleet() }, s.labels)
	if err != nil {
		return fmt.Errorf("--label-allowlist: %w", err)
	}
	server, err := web.Listen(s.web, s.probeAddress, s.logger)
	if err != nil {
		return err
	}
	own := s.ownMetrics()
	site.Metrics = metrics.Handler(own)
	if err := s.startDiagnosis(ctx, own, &site); err != nil {
		return err
	}
	go metrics.RenderAhead(ctx)
	go boundMemory(ctx, site.Fleet, s.logger)
	s.logger.Info("Starting hpa-doctor.", "version", version.Version, "demo", s.demo)
	return server.Serve(ctx, site)
}

// startDiagnosis starts whatever keeps the site's reports coming.
func (s *serveCommand) startDiagnosis(ctx context.Context, own prometheus.Registerer, site *web.Options) error {
	options := engine.Options{Grace: s.grace, Labels: s.labels, Logger: s.logger, Registerer: own}
	options.KubectlFlags = s.cluster.ContextFlag() // a file's path would mean nothing to the page's readers
	if s.demo {
		fleet, err := demo.Fleet(time.Now(), options)
		site.Fleet = func() *report.Fleet { return fleet }
		site.Alive = func() bool { return true }
		return err
	}
	config, err := s.cluster.ServerConfig()
	if err != nil {
		return err
	}
	watcher, err := informers.Start(ctx, config, informers.Options{
		Namespaces: s.namespaces, Shard: s.shard, TotalShards: s.totalShards,
		Grace: s.grace, ProbeInterval: s.probeInterval,
		Logger: s.logger, Registerer: own,
	})
	if err != nil {
		return err
	}
	doctor := engine.New(watcher.Cluster(), options)
	doctor.Step(watcher.SyncStatus()) // so that the very first scrape says which sources are not up yet
	go doctor.Run(ctx, watcher.SyncStatus)
	site.Fleet, site.Alive = doctor.Fleet, doctor.Alive
	return nil
}

func (s *serveCommand) ownMetrics() *prometheus.Registry {
	own := prometheus.NewRegistry()
	own.MustRegister(
		versioncollector.NewCollector("hpa_doctor"),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	promauto.With(own).NewGauge(prometheus.GaugeOpts{
		Name: "hpa_doctor_total_shards", Help: "How many shards there should be, and which one this is.",
		ConstLabels: prometheus.Labels{"shard_ordinal": strconv.Itoa(s.shard)},
	}).Set(float64(s.totalShards))
	return own
}
