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
	if s.hpas < 1 || s.namespaces < 1 || s.busy < 2*time.Minute {
		return errors.New("-hpas and -namespaces must be at least 1, and -duration at least 2m, to take in a whole round of probes")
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
	cluster, err := testbed.Start(ctx, testbed.Options{APIServerEnv: []string{"GOGC=100", "GOMEMLIMIT=14GiB"}, StartTimeout: 15 * time.Minute})
	if err != nil {
		return err
	}
	defer cluster.Close()
	rig, err := populate(ctx, cluster, s)
	if err != nil {
		return err
	}
	subjects := []subject{rig.doctor(binary)}
	if s.peer != "" {
		subjects = append(subjects, rig.kubeStateMetrics())
	}
	var columns []figures
	for _, subject := range subjects {
		log.Printf("measuring %s", subject.name)
		measured, err := rig.measure(ctx, subject)
		if err != nil {
			return fmt.Errorf("%s: %w", subject.name, err)
		}
		columns = append(columns, measured)
	}
	return printTable(os.Stdout, fmt.Sprintf("%d HPAs, %d pods, Kubernetes 1.%d", s.hpas, s.hpas*podsEach, cluster.Minor), columns)
}

func populate(ctx context.Context, cluster *testbed.Cluster, s settings) (*rig, error) {
	account, err := cluster.ExporterAccount(ctx)
	if err != nil {
		return nil, err
	}
	services, err := fleet.New(ctx, cluster, fleet.Shape{Namespaces: s.namespaces, Pods: podsEach, Settings: 12, OldRevisions: 2})
	if err != nil {
		return nil, err
	}
	log.Printf("writing %d HPAs and %d pods", s.hpas, s.hpas*podsEach)
	cluster.Kubelet.Stop()
	cluster.Metrics.SetSampler(services.Sampler(s.hpas))
	// The API server reads one list much faster than it follows as many changes.
	cluster.KillAPIServer()
	if err := services.Add(ctx, 0, s.hpas); err != nil {
		return nil, err
	}
	if err := cluster.StartAPIServer(ctx); err != nil {
		return nil, err
	}
	r := &rig{settings: s, cluster: cluster, fleet: services, account: account}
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
	return table.Flush()
}
