package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// Real clusters sync every 15s under a grace period of 2m. These keep the tests short.
const (
	syncPeriod = 2 * time.Second
	grace      = 6 * time.Second
)

var (
	quick     = []string{"--grace-period=" + grace.String(), "--probe-interval=" + syncPeriod.String()}
	waitLimit = flag.Duration("wait-limit", 90*time.Second, "how long to wait for something that must happen")
)

// The tests share one control plane, and each leaves it healthy.
var (
	shared      *testbed.Cluster
	startShared = sync.OnceValue(func() (err error) {
		shared, err = testbed.Start(context.Background(), testbed.Options{SyncPeriod: syncPeriod})
		if err != nil {
			return err
		}
		return scenario.Install(context.Background(), shared)
	})
)

func TestMain(m *testing.M) {
	code := m.Run()
	if shared != nil {
		shared.Close()
	}
	os.Exit(code)
}

// rig is a cluster and the binary to hold against it.
type rig struct {
	*testbed.Cluster
	binary string
}

func newRig(t *testing.T) rig {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that need a control plane")
	}
	binary := testbed.RequireBinary(t)
	testbed.Check(t, startShared())
	return rig{shared, binary}
}

// exporter starts hpa-doctor with the shipped RBAC, and waits until it is ready.
func (r rig) exporter(t *testing.T, args ...string) *testbed.Exporter {
	t.Helper()
	return r.RequireExporter(t, r.binary, append(args, quick...)...)
}

// exporterAs starts hpa-doctor and does not wait.
func (r rig) exporterAs(t *testing.T, account testbed.Account, args ...string) *testbed.Exporter {
	t.Helper()
	return testbed.NewExporter(t, r.binary, append(append(args, "--kubeconfig="+account.Kubeconfig), quick...)...)
}

// play sets up scenarios of the normal world, each in a new namespace that begins with prefix.
func (r rig) play(t *testing.T, prefix string, names ...string) []*scenario.Instance {
	t.Helper()
	instances := make([]*scenario.Instance, len(names))
	for i, name := range names {
		s, found := scenario.Named(name)
		if !found {
			t.Fatalf("no scenario is named %s", name)
		}
		instances[i] = r.instance(t, s.In(fmt.Sprintf("%s-%s-%d", prefix, name, namespaces.Add(1))))
	}
	var group errgroup.Group
	for _, instance := range instances {
		group.Go(func() error {
			if err := instance.Prepare(t.Context()); err != nil {
				return err
			}
			return instance.Begin(t.Context())
		})
	}
	testbed.Check(t, group.Wait())
	return instances
}

var namespaces atomic.Int32

func eventually(t *testing.T, try func() error) {
	t.Helper()
	testbed.Eventually(t, *waitLimit, try)
}

// together runs subtests all at once. They mostly wait, so t.Parallel's limit would waste minutes.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var group sync.WaitGroup
	for name, test := range tests {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
}
