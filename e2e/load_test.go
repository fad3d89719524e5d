package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/fleet"
)

const (
	fleetSize = 300
	mebibyte  = 1 << 20
)

// fleetRig is a rig with a fleet, and with its controllers stopped.
type fleetRig struct {
	rig
	fleet *fleet.Fleet
}

// TestMemory judges what the exporter keeps. Each limit is relative to what the same process needs for the fleet.
func TestMemory(t *testing.T) {
	r := newRig(t)
	t.Cleanup(func() { r.restartControllers(t) })
	services, err := fleet.New(t.Context(), r.Cluster, fleet.Shape{Namespaces: 40, Pods: 1})
	testbed.Check(t, err)
	c := fleetRig{r, services}
	t.Run("churn leaves the heap flat", c.churn)
	t.Run("shards", c.shards)
	t.Run("pod contents are dropped", c.podContentsAreDropped)
	t.Run("slow and concurrent scrapes", c.slowScrapes)
}

// populate adds services until the test ends.
func (c fleetRig) populate(t *testing.T) {
	testbed.Check(t, c.fleet.Add(t.Context(), 0, fleetSize))
	t.Cleanup(func() { testbed.Check(t, c.fleet.Remove(context.Background(), 0, fleetSize)) })
}

// awaitHPAs waits until the exporters together show so many of the fleet's HPAs.
func awaitHPAs(t *testing.T, want int, exporters ...*testbed.Exporter) {
	t.Helper()
	eventually(t, func() error {
		got := 0
		for _, exporter := range exporters {
			_, page, err := exporter.Get(t.Context(), "/metrics")
			if err != nil {
				return err
			}
			for line := range strings.Lines(page) {
				if strings.HasPrefix(line, "hpa_doctor_broken{") && strings.Contains(line, `namespace="team-`) {
					got++
				}
			}
		}
		if got != want {
			return fmt.Errorf("%d of the fleet's HPAs show, want %d", got, want)
		}
		return nil
	})
}

func (c fleetRig) churn(t *testing.T) {
	const rounds, warmUp = 6, 2
	ctx, exporter := t.Context(), c.exporter(t)
	var full, emptied float64
	for round := range rounds {
		first, end := round*fleetSize, (round+1)*fleetSize
		testbed.Check(t, c.fleet.Add(ctx, first, end))
		awaitHPAs(t, fleetSize, exporter)
		if round == warmUp-1 {
			full = liveHeap(t, exporter)
		}
		testbed.Check(t, c.fleet.Remove(ctx, first, end))
		awaitHPAs(t, 0, exporter)
		if round == warmUp-1 {
			emptied = liveHeap(t, exporter)
		}
	}
	// Over four rounds, a leak of an eighth of what a service takes would pass this limit.
	limit := emptied + (full-emptied)/2
	eventually(t, func() error {
		heap := liveHeap(t, exporter)
		t.Logf("live heap: %.2f MiB with the fleet, %.2f without, and %.2f after %d more fleets",
			full/mebibyte, emptied/mebibyte, heap/mebibyte, rounds-warmUp)
		if heap > limit {
			return errors.New("the heap grows with what was deleted")
		}
		return nil
	})
}

func (c fleetRig) shards(t *testing.T) {
	whole := c.exporter(t)
	shards := []*testbed.Exporter{
		c.exporter(t, "--total-shards=2", "--shard=0"),
		c.exporter(t, "--total-shards=2", "--shard=1"),
	}
	all := append([]*testbed.Exporter{whole}, shards...)
	empty := map[*testbed.Exporter]float64{}
	for _, exporter := range all {
		empty[exporter] = liveHeap(t, exporter)
	}
	c.populate(t)
	awaitHPAs(t, fleetSize, whole)
	awaitHPAs(t, fleetSize, shards...)

	eventually(t, func() error {
		want, err := perHPASeries(t.Context(), whole)
		if err != nil {
			return err
		}
		got, err := perHPASeries(t.Context(), shards...)
		if err != nil {
			return err
		}
		problems := 0
		for series := range want {
			if strings.HasPrefix(series, "hpa_doctor_problem{") {
				problems++
			}
		}
		if problems < fleetSize/fleet.BrokenEvery || !maps.Equal(got, want) {
			const complaint = "the shards have %d series, and one exporter has %d with %d problems"
			return fmt.Errorf(complaint, len(got), len(want), problems)
		}
		return nil
	})
	eventually(t, func() error {
		var growth []float64
		for _, exporter := range all {
			growth = append(growth, (liveHeap(t, exporter)-empty[exporter])/mebibyte)
		}
		t.Logf("the fleet takes %.2f MiB unsharded, and %.2f in the shards", growth[0], growth[1:])
		// Shards that each kept everything would need twice as much.
		if growth[1]+growth[2] > 1.4*growth[0] {
			return errors.New("the shards keep more than their own namespaces")
		}
		return nil
	})
}

// perHPASeries counts each line about an HPA. When a problem began is left out, as exporters see it moments apart.
func perHPASeries(ctx context.Context, exporters ...*testbed.Exporter) (map[string]int, error) {
	lines := map[string]int{}
	for _, exporter := range exporters {
		_, page, err := exporter.Get(ctx, "/metrics")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(page) {
			if strings.Contains(line, "horizontalpodautoscaler=") && !strings.HasPrefix(line, "hpa_doctor_problem_since") {
				lines[line]++
			}
		}
	}
	return lines, nil
}

func (c fleetRig) podContentsAreDropped(t *testing.T) {
	const pods, bulk = 40, 100_000
	ctx, exporter, client := t.Context(), c.exporter(t), c.Client.Core.Pods(c.fleet.Namespace(0))
	before := liveHeap(t, exporter)
	for i := range pods {
		filler := fmt.Sprint(i, strings.Repeat("x", bulk))
		_, err := client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "bulky-", Annotations: map[string]string{"notes": "a" + filler}},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Name: "app", Image: "app:1", Args: []string{"b" + filler},
				Env: []corev1.EnvVar{{Name: "SETTINGS", Value: "c" + filler}},
			}}},
		}, metav1.CreateOptions{})
		testbed.Check(t, err)
	}
	t.Cleanup(func() {
		testbed.Check(t, client.DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})

	// Pods arrive in order, so an exporter that counts this service's has seen the bulky ones.
	testbed.Check(t, c.fleet.Add(ctx, 1, 2))
	t.Cleanup(func() { testbed.Check(t, c.fleet.Remove(context.Background(), 1, 2)) })
	eventually(t, func() error {
		r, err := exporter.Report(ctx, c.fleet.Namespace(1), fleet.Name(1))
		if err != nil || int(r.Replicas.Current.Value) != c.fleet.Pods {
			return fmt.Errorf("the last pods have not arrived: %w", err)
		}
		return nil
	})
	eventually(t, func() error {
		if growth := liveHeap(t, exporter) - before; growth > pods*bulk/2 {
			return fmt.Errorf("the heap grew by %.1f MiB, so a pod's contents are kept", growth/mebibyte)
		}
		return nil
	})
}

func (c fleetRig) slowScrapes(t *testing.T) {
	const clients = 200
	ctx, exporter := t.Context(), c.exporter(t)
	open := func(request string) net.Conn {
		connection, err := net.Dial("tcp", exporter.Address)
		testbed.Check(t, err)
		t.Cleanup(func() { connection.Close() })
		_, err = io.WriteString(connection, request)
		testbed.Check(t, err)
		return connection
	}
	unfinished := open("GET /metrics HTTP/1.1\r\n")
	c.populate(t)
	awaitHPAs(t, fleetSize, exporter)
	_, page, err := exporter.Get(ctx, "/metrics")
	testbed.Check(t, err)
	before := liveHeap(t, exporter)

	// Each of these asks for more pages than the kernel will buffer, and reads none.
	var stalled []net.Conn
	for range clients {
		stalled = append(stalled, open(strings.Repeat("GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n", 20)))
	}
	var scrapes errgroup.Group
	for range clients / 4 {
		scrapes.Go(func() error {
			status, _, err := exporter.Get(ctx, "/metrics")
			if err == nil && status != http.StatusOK && status != http.StatusServiceUnavailable {
				return fmt.Errorf("a concurrent scrape got status %d", status)
			}
			return err
		})
	}
	testbed.Check(t, scrapes.Wait())
	testbed.Check(t, answers(ctx, exporter, "/healthz", http.StatusOK))
	// The stalled clients must not keep Prometheus out for good.
	eventually(t, func() error { return answers(ctx, exporter, "/metrics", http.StatusOK) })
	growth := liveHeap(t, exporter) - before
	t.Logf("%d stalled scrapes of a %.2f MiB page take %.2f MiB", clients, float64(len(page))/mebibyte, growth/mebibyte)
	if growth > float64(clients*len(page)/2) {
		t.Error("memory grows by much of a page for each stalled scrape")
	}
	for _, connection := range stalled {
		connection.Close()
	}

	testbed.Check(t, unfinished.SetReadDeadline(time.Now().Add(*waitLimit)))
	if _, err := io.Copy(io.Discard, unfinished); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server waits for ever for a request that is never finished")
	}
}
