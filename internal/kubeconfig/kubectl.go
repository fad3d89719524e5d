package kubeconfig

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// printable lists the flags that a printed command repeats, and how it writes their values.
// It is a list of what is allowed, so that a secret which client-go adds later stays out.
var printable = map[string]func(string) string{
	clientcmd.FlagClusterName:      verbatim,
	clientcmd.FlagAuthInfoName:     verbatim,
	clientcmd.FlagTLSServerName:    verbatim,
	clientcmd.FlagInsecure:         verbatim,
	clientcmd.FlagImpersonate:      verbatim,
	clientcmd.FlagImpersonateUID:   verbatim,
	clientcmd.FlagImpersonateGroup: verbatim,
	clientcmd.FlagAPIServer:        withoutCredentials,
	clientcmd.FlagProxyURL:         withoutCredentials,
	clientcmd.FlagCAFile:           absolute,
	clientcmd.FlagCertFile:         absolute,
	clientcmd.FlagKeyFile:          absolute,
}

// GivenFlags repeats the command line's own words on the cluster. It reads no kubeconfig.
func (o *Options) GivenFlags() []string {
	return slices.Concat(fileFlag(o.Path), o.ContextFlag(), o.overrideFlags())
}

// ContextFlag repeats --context, if it was given.
func (o *Options) ContextFlag() []string { return contextFlag(o.Overrides.CurrentContext) }

// resolvedFlags also spells out what came from KUBECONFIG and from current-context, which the next shell may not share.
func (o *Options) resolvedFlags(config *api.Config, rules *clientcmd.ClientConfigLoadingRules) []string {
	context := cmp.Or(o.Overrides.CurrentContext, config.CurrentContext)
	var files []string
	switch origins := o.origins(config, context); {
	case o.Path != "":
		files = fileFlag(o.Path)
	case len(origins) > 1:
		files = []string{searchPath(rules.GetLoadingPrecedence())}
	case len(origins) == 1 && absolute(origins[0]) != clientcmd.RecommendedHomeFile:
		files = fileFlag(origins[0])
	}
	return slices.Concat(files, contextFlag(context), o.overrideFlags())
}

// origins returns the files that define a context, its cluster and its user.
func (o *Options) origins(config *api.Config, contextName string) []string {
	files := map[string]bool{}
	clusterName, userName := o.Overrides.Context.Cluster, o.Overrides.Context.AuthInfo
	if context := config.Contexts[contextName]; context != nil {
		files[context.LocationOfOrigin] = true
		clusterName = cmp.Or(clusterName, context.Cluster)
		userName = cmp.Or(userName, context.AuthInfo)
	}
	if cluster := config.Clusters[clusterName]; cluster != nil {
		files[cluster.LocationOfOrigin] = true
	}
	if user := config.AuthInfos[userName]; user != nil {
		files[user.LocationOfOrigin] = true
	}
	return slices.Collect(maps.Keys(files))
}

// searchPath sets KUBECONFIG, since --kubeconfig takes only one file.
func searchPath(files []string) string {
	var paths []string
	for _, file := range files {
		if file != "" {
			paths = append(paths, absolute(file))
		}
	}
	return clientcmd.RecommendedConfigPathEnvVar + "=" + strings.Join(paths, string(filepath.ListSeparator))
}

func (o *Options) overrideFlags() []string {
	var words []string
	o.Flags.Visit(func(flag *pflag.Flag) {
		write, allowed := printable[flag.Name]
		if !allowed {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if value != "" {
				words = append(words, "--"+flag.Name+"="+write(value))
			}
		}
	})
	return words
}

func fileFlag(path string) []string {
	if path == "" {
		return nil
	}
	return []string{"--kubeconfig=" + absolute(path)}
}

func contextFlag(name string) []string {
	if name == "" {
		return nil
	}
	return []string{"--context=" + name}
}

func verbatim(value string) string { return value }

func absolute(path string) string {
	full, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return full
}

// withoutCredentials takes user:password@ out of an address, which may lack a scheme.
func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address[strings.LastIndex(address, "@")+1:]
	}
	parsed.User = nil
	return parsed.String()
}
