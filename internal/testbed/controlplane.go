package testbed

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// The processes, named as their logs in Dir are.
const (
	etcdProcess      = "etcd"
	apiServerProcess = "kube-apiserver"
	workloadsProcess = "workload-controllers"
	hpaProcess       = "hpa-controller"
)

// StartAPIServer starts kube-apiserver, always on the same address, and waits until it is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) error {
	host, port, err := net.SplitHostPort(c.apiAddress)
	if err != nil {
		return err
	}
	server, err := c.run(apiServerProcess, c.options.APIServerEnv, c.programs.apiServer,
		"--etcd-servers=http://"+c.etcdAddress,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port,
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		"--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file="+c.path(certFile), "--tls-private-key-file="+c.path(keyFile),
		"--token-auth-file="+c.path(tokensFile), "--authorization-mode=RBAC",
		"--service-account-issuer=https://localhost",
		"--service-account-key-file="+c.path(keyFile), "--service-account-signing-key-file="+c.path(keyFile),
		"--audit-policy-file="+c.path(auditPolicyFile),
		"--audit-log-path="+c.path(auditLogFile), "--audit-log-maxsize=10000",
	)
	if err != nil {
		return err
	}
	err = Poll(ctx, c.options.StartTimeout, func() error {
		if err := server.Alive(); err != nil {
			return err
		}
		ready := c.Client.Discovery.RESTClient().Get().AbsPath("/readyz")
		return ready.Timeout(10 * time.Second).MaxRetries(0).Do(ctx).Error()
	})
	if err != nil {
		return fmt.Errorf("waiting for kube-apiserver: %w", err)
	}
	return c.Kubelet.resume(ctx)
}

// KillAPIServer ends kube-apiserver without warning. StartAPIServer brings it back.
func (c *Cluster) KillAPIServer() {
	c.Kubelet.pause()
	c.kill(apiServerProcess)
}

// FreezeAPIServer makes kube-apiserver hang with its connections open.
func (c *Cluster) FreezeAPIServer() error { return c.signal(apiServerProcess, syscall.SIGSTOP) }

// ThawAPIServer undoes FreezeAPIServer.
func (c *Cluster) ThawAPIServer() error { return c.signal(apiServerProcess, syscall.SIGCONT) }

// StartHPAController starts or restarts the HPA controller. It has a
// kube-controller-manager of its own, so that it can fail alone, and takes more of its flags.
func (c *Cluster) StartHPAController(flags ...string) error {
	flags = append(flags, "--horizontal-pod-autoscaler-sync-period="+c.options.SyncPeriod.String())
	if c.Minor >= 26 {
		// The usual five workers cannot keep a short period on a busy machine.
		flags = append(flags, "--concurrent-horizontal-pod-autoscaler-syncs=10")
	}
	return c.runControllers(hpaProcess, "horizontalpodautoscaling", flags...)
}

// StopHPAController ends the HPA controller. Statuses stay as they are.
func (c *Cluster) StopHPAController() { c.kill(hpaProcess) }

// StartWorkloadControllers starts or restarts the controllers that make pods, count quota and collect garbage.
func (c *Cluster) StartWorkloadControllers() error {
	return c.runControllers(workloadsProcess, "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,"+
		"serviceaccount,resourcequota,garbagecollector,namespace,clusterrole-aggregation")
}

// StopWorkloadControllers ends what StartWorkloadControllers started.
func (c *Cluster) StopWorkloadControllers() { c.kill(workloadsProcess) }

func (c *Cluster) runControllers(name, controllers string, flags ...string) error {
	usual := []string{
		"--controllers=" + controllers, "--kubeconfig=" + c.Kubeconfig, "--use-service-account-credentials",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000",
	}
	_, err := c.run(name, nil, c.programs.controllerManager, append(usual, flags...)...)
	return err
}

// run starts a process in place of any other of that name.
func (c *Cluster) run(name string, env []string, program string, args ...string) (*Process, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.processes[name].Kill()
	cmd := exec.Command(program, args...)
	// Memory is cheaper here than the CPU that collecting it takes. A later setting wins.
	cmd.Env = slices.Concat([]string{"GOGC=300"}, os.Environ(), env)
	process, err := Spawn(cmd, c.path(name+".log"))
	c.processes[name] = process
	return process, err
}

func (c *Cluster) kill(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.processes[name].Kill()
	delete(c.processes, name)
}

func (c *Cluster) isRunning(name string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.processes[name] != nil
}

func (c *Cluster) signal(name string, signal os.Signal) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.processes[name] == nil {
		return fmt.Errorf("%s is not running", name)
	}
	return c.processes[name].Signal(signal)
}
