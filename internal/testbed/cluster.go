package testbed

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// waitLimit bounds each wait for the control plane. It is long, for crowded machines.
const waitLimit = 2 * time.Minute

// Options adjusts a cluster. The zero value is good for tests.
type Options struct {
	// SyncPeriod is how often the HPA controller visits each HPA: 2s unless set. Real clusters use 15s.
	SyncPeriod time.Duration
	// APIServerEnv holds more NAME=value pairs for kube-apiserver.
	APIServerEnv []string
	// StartTimeout is how long kube-apiserver may take to be ready: two minutes unless set.
	StartTimeout time.Duration
}

// Cluster is a running control plane with its stand-ins. It is safe for concurrent use.
type Cluster struct {
	// Dir holds each program's log and the kubeconfigs. Close removes it.
	Dir string
	// Kubeconfig is the path of the administrator's kubeconfig. Config, Client and Dynamic act as that user.
	Kubeconfig string
	Config     *rest.Config
	Client     Client
	Dynamic    dynamic.Interface
	// Minor is the API server's minor version: 34 for 1.34.3.
	Minor int

	Kubelet *Kubelet
	Metrics *Metrics

	options                 Options
	programs                programs
	keys                    keys
	etcdAddress, apiAddress string
	unlock                  func()

	shell sync.Mutex

	mutex     sync.Mutex
	processes map[string]*Process
	servers   []*httptest.Server
}

// New starts a cluster that ends with the test. Without the programs it skips the test, or fails it in CI.
func New(t testing.TB, options Options) *Cluster {
	t.Helper()
	cluster, err := Start(t.Context(), options)
	Check(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// Start waits until no other cluster runs on this machine, and starts one. On return
// all controllers run and all three metrics APIs are Available. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	options.SyncPeriod = cmp.Or(options.SyncPeriod, 2*time.Second)
	options.StartTimeout = cmp.Or(options.StartTimeout, waitLimit)
	found, err := findPrograms()
	if err != nil {
		return nil, err
	}
	unlock, err := lockMachine()
	if err != nil {
		return nil, err
	}
	c := &Cluster{options: options, programs: found, unlock: unlock, processes: map[string]*Process{}}
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("starting a control plane: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	c.Dir, err = os.MkdirTemp("", "hpa-doctor-testbed-")
	if err != nil {
		return err
	}
	c.etcdAddress, err = FreeAddress()
	if err != nil {
		return err
	}
	c.apiAddress, err = FreeAddress()
	if err != nil {
		return err
	}
	if err := c.writeCredentials(); err != nil {
		return err
	}
	if err := os.WriteFile(c.path(auditPolicyFile), []byte(auditPolicy), 0o644); err != nil {
		return err
	}
	if err := c.connect(); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	c.Kubelet = newKubelet(c.Client.Core)
	if err := c.StartAPIServer(ctx); err != nil {
		return err
	}
	if err := c.readVersion(); err != nil {
		return err
	}
	if err := c.StartWorkloadControllers(); err != nil {
		return err
	}
	c.Metrics = newMetrics(c)
	if err := c.Metrics.SetState(ctx, Serving); err != nil {
		return err
	}
	if err := c.StartHPAController(); err != nil {
		return err
	}
	// This account comes from a controller, so it shows that they run.
	return c.awaitDefaultAccount(ctx, "default")
}

func (c *Cluster) connect() (err error) {
	c.Config = &rest.Config{
		Host: "https://" + c.apiAddress, BearerToken: c.keys.adminToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.keys.certPEM},
		UserAgent:       "testbed", QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	c.Client, err = newClient(c.Config)
	if err != nil {
		return err
	}
	c.Dynamic, err = dynamic.NewForConfig(c.Config)
	return err
}

func (c *Cluster) readVersion() error {
	info, err := c.Client.Discovery.ServerVersion()
	if err != nil {
		return err
	}
	release, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return err
	}
	c.Minor = int(release.Minor())
	return nil
}

// Close ends every process and stand-in, and lets the next cluster start.
func (c *Cluster) Close() {
	if c.Kubelet != nil {
		c.Kubelet.Stop()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, process := range c.processes {
		process.Kill()
	}
	for _, server := range c.servers {
		server.CloseClientConnections()
		server.Close()
	}
	c.processes, c.servers = map[string]*Process{}, nil
	os.RemoveAll(c.Dir)
	c.unlock()
}

// SyncPeriod is how often the HPA controller visits each HPA.
func (c *Cluster) SyncPeriod() time.Duration { return c.options.SyncPeriod }

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }
