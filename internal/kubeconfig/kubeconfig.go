// Package kubeconfig finds a cluster as kubectl does, and says how a printed
// kubectl command reaches that same cluster from any other shell.
package kubeconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs may name an auth provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

var errNoCluster = errors.New(
	"no cluster is configured: pass --kubeconfig or set KUBECONFIG, or try hpa-doctor --demo")

// Options is what the command line says about the connection.
type Options struct {
	// Path is the kubeconfig file. Without one, KUBECONFIG and ~/.kube/config apply.
	Path      string
	Overrides clientcmd.ConfigOverrides
	// Flags is kubectl's connection flags, which set Overrides. It lacks --context and --namespace.
	Flags *pflag.FlagSet
}

// NewOptions returns options in which nothing is set.
func NewOptions() *Options {
	o := &Options{Flags: pflag.NewFlagSet("connection", pflag.ContinueOnError)}
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.CurrentContext.LongName = ""
	names.ContextOverrideFlags.Namespace.LongName = ""
	names.ClusterOverrideFlags.APIServer.ShortName = "s" // kubectl adds this to the list
	clientcmd.BindOverrideFlags(&o.Overrides, o.Flags, names)
	return o
}

// Connection is the way to one cluster.
type Connection struct {
	Config *rest.Config
	// Namespace is the context's.
	Namespace string
	// KubectlFlags lead kubectl to the same cluster. They hold no token and no password.
	KubectlFlags []string
}

// Load resolves the options as kubectl would.
func (o *Options) Load() (*Connection, error) {
	connection, err := o.load()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errNoCluster
	case err != nil:
		return nil, fmt.Errorf("cannot use the kubeconfig: %w; check --kubeconfig, --context and KUBECONFIG", err)
	}
	return connection, nil
}

// Contexts returns the names of the kubeconfig's contexts, or none if it cannot be read.
func (o *Options) Contexts() []string {
	config, err := o.loadingRules().Load()
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(config.Contexts))
}

func (o *Options) loadingRules() *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.Path
	rules.MigrationRules = nil // hpa-doctor writes no files
	return rules
}

func (o *Options) load() (*Connection, error) {
	rules := o.loadingRules()
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &o.Overrides)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	merged, err := loader.RawConfig()
	if err != nil {
		return nil, err
	}
	return &Connection{Config: config, Namespace: namespace, KubectlFlags: o.resolvedFlags(&merged, rules)}, nil
}

// ServerConfig prefers the pod's own identity, unless a flag says otherwise.
func (o *Options) ServerConfig() (*rest.Config, error) {
	if o.Path == "" && o.Overrides.CurrentContext == "" {
		config, err := rest.InClusterConfig()
		if err == nil {
			return config, nil
		}
	}
	connection, err := o.Load()
	if err != nil {
		return nil, err
	}
	return connection.Config, nil
}
