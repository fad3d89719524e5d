// Command bench measures hpa-doctor, and optionally kube-state-metrics, on a large and busy real API server.
//
//	go run ./internal/testbed/bench -hpas 3000 -kube-state-metrics PATH
//
// It builds hpa-doctor from this checkout unless HPA_DOCTOR_BINARY names one. It needs Linux, for /proc.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"text/tabwriter"
	"time"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/fleet"
)

const podsEach = 10

type settings struct {
	hpas, namespaces int
	busy             time.Duration
	peer             string
}

func main() {
	var s settings
	flag.IntVar(&s.hpas, "hpas", 3000, "how many HPAs, with ten pods each")
	flag.IntVar(&s.namespaces, "namespaces", 100, "how many namespaces they are dealt among")
	flag.DurationVar(&s.busy, "duration", 2*time.Minute, "how long each exporter watches the cluster change")
	flag.StringVar(&s.peer, "kube-state-metrics", "", "the `path` of a kube-state-metrics to measure in the same run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings) error {
	if s.hpas < 1 || s.namespaces < 1 {
		return errors.New("-hpas and -namespaces must be at least 1")
	}
	if s.busy < 2*time.Minute {
		return errors.New("-duration must be at least 2m, to take in a whole round of probes")
	}
	if s.peer != "" {
		if _, err := exec.LookPath(s.peer); err != nil {
			return fmt.Errorf("-kube-state-metrics: %w", err)
		}
	}
	binary, err := testbed.Binary()
	if err != nil {
		return err
	}
	// The limit lets 150,000 pods fit a machine of 24 GiB.
	env := []string{"GOGC=100", "GOMEMLIMIT=14GiB"}
	cluster, err := testbed.Start(ctx, testbed.Options{APIServerEnv: env, StartTimeout: waitLimit})
	if err != nil {
		return err
	}
	defer cluster.Close()
	rig, err := populate(ctx, cluster, s)
	if err != nil {
		return err
	}
	exporters := []exporter{rig.doctor(binary)}
	if s.peer != "" {
		exporters = append(exporters, rig.kubeStateMetrics())
	}
	var columns []figures
	for _, exporter := range exporters {
		log.Printf("measuring %s", exporter.name)
		measured, err := rig.measure(ctx, exporter)
		if err != nil {
			return fmt.Errorf("%s: %w", exporter.name, err)
		}
		columns = append(columns, measured)
	}
	title := fmt.Sprintf("%d HPAs, %d pods, Kubernetes 1.%d", s.hpas, s.hpas*podsEach, cluster.Minor)
	return printTable(os.Stdout, title, columns)
}

func populate(ctx context.Context, cluster *testbed.Cluster, s settings) (*rig, error) {
	account, err := cluster.ExporterAccount(ctx)
	if err != nil {
		return nil, err
	}
	shape := fleet.Shape{Namespaces: s.namespaces, Pods: podsEach, Settings: 12, OldRevisions: 2}
	services, err := fleet.New(ctx, cluster, shape)
	if err != nil {
		return nil, err
	}
	log.Printf("writing %d HPAs and %d pods", s.hpas, s.hpas*podsEach)
	cluster.Kubelet.Stop()
	r := &rig{settings: s, cluster: cluster, fleet: services, account: account}
	cluster.Metrics.SetSampler(r.samples.counting(services.Sampler(s.hpas)))
	// The API server reads one list much faster than it follows as many changes.
	cluster.KillAPIServer()
	if err := services.Add(ctx, 0, s.hpas); err != nil {
		return nil, err
	}
	if err := cluster.StartAPIServer(ctx); err != nil {
		return nil, err
	}
	return r, errors.Join(r.awaitCaches(ctx), cluster.Metrics.SetState(ctx, testbed.Serving))
}

func printTable(out io.Writer, title string, columns []figures) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(name string, cell func(figures) string) {
		fmt.Fprint(table, name)
		for _, column := range columns {
			fmt.Fprint(table, "\t", cell(column))
		}
		fmt.Fprintln(table)
	}
	row(title, func(f figures) string { return f.name })
	row("Time to a complete page", func(f figures) string { return fmt.Sprintf("%.1f s", f.ready.Seconds()) })
	row("Peak RSS", func(f figures) string { return fmt.Sprintf("%.0f MiB", f.peakMiB) })
	row("CPU while busy", func(f figures) string { return fmt.Sprintf("%.1f millicores", f.millicores) })
	row("Scrape, median", func(f figures) string { return fmt.Sprintf("%.1f ms", f.scrape.Seconds()*1000) })
	row("Series", func(f figures) string { return fmt.Sprint(f.series) })
	row("API reads, busiest minute", func(f figures) string { return fmt.Sprint(f.readsAMinute) })
	row("Watches opened, busiest minute", func(f figures) string { return fmt.Sprint(f.watchesAMinute) })
	row("Pod samples read a minute", func(f figures) string { return fmt.Sprintf("%.0f", f.samplesAMinute) })
	row("Longest wait for a sample", func(f figures) string { return fmt.Sprintf("%.0f s", f.sampleWait.Seconds()) })
	return table.Flush()
}
