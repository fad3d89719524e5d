package kubeconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

// kubeconfigs holds two whole files, and one whose context borrows the cluster of another.
var kubeconfigs = map[string]string{
	"home": `{current-context: dev, contexts: [{name: dev, context: {cluster: dev, user: dev}}],
		clusters: [{name: dev, cluster: {server: "https://dev.test"}}], users: [{name: dev, user: {token: dev}}]}`,
	"prod": `{current-context: prod, contexts: [{name: prod, context: {cluster: prod, user: ops, namespace: shop}}],
		clusters: [{name: prod, cluster: {server: "https://prod.test"}}], users: [{name: ops, user: {}}]}`,
	"mine": `{current-context: mine, contexts: [{name: mine, context: {cluster: prod, user: ops}}]}`,
}

// inFolderOfKubeconfigs makes the file "home" the default one, and returns the folder.
func inFolderOfKubeconfigs(t *testing.T) string {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range kubeconfigs {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	usual := clientcmd.RecommendedHomeFile
	clientcmd.RecommendedHomeFile = filepath.Join(dir, "home")
	t.Cleanup(func() { clientcmd.RecommendedHomeFile = usual })
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	return dir
}

func TestPrintedFlagsLeadToTheSameCluster(t *testing.T) {
	dir := inFolderOfKubeconfigs(t)
	for name, c := range map[string]struct{ env, path, context, flags, host, want string }{
		"the default file": {host: "https://dev.test", want: "--context=dev"},
		"KUBECONFIG":       {env: "prod", host: "https://prod.test", want: "--kubeconfig=DIR/prod --context=prod"},
		"--kubeconfig": {
			env: "home", path: "prod",
			host: "https://prod.test", want: "--kubeconfig=DIR/prod --context=prod",
		},
		"one of several files": {
			env: "home:absent:prod", context: "prod",
			host: "https://prod.test", want: "--kubeconfig=DIR/prod --context=prod",
		},
		"the default among several": {env: "home:prod", host: "https://dev.test", want: "--context=dev"},
		"a context that spans files": {
			env:  "mine::prod",
			host: "https://prod.test", want: "KUBECONFIG=DIR/mine:DIR/prod --context=mine",
		},
		"a cluster from another file": {
			env: "home:prod", flags: "--cluster=prod",
			host: "https://prod.test", want: "KUBECONFIG=DIR/home:DIR/prod --context=dev --cluster=prod",
		},
		"impersonation": {
			flags: "--as=ana --as-group=a,b --as-group=c --request-timeout=5s",
			host:  "https://dev.test", want: "--context=dev --as=ana --as-group=a,b --as-group=c",
		},
		"a token and no kubeconfig": {
			env: "absent", flags: "-s https://other.test --token=secret --insecure-skip-tls-verify",
			host: "https://other.test", want: "--insecure-skip-tls-verify=true --server=https://other.test",
		},
		"passwords": {
			env: "prod", flags: "--username=ana --password=secret --proxy-url=http://ana:secret@proxy.test",
			host: "https://prod.test", want: "--kubeconfig=DIR/prod --context=prod --proxy-url=http://proxy.test",
		},
		"a password in an address with no scheme": {
			flags: "--server=ana:secret@other.test",
			host:  "ana:secret@other.test", want: "--context=dev --server=other.test",
		},
		"a relative path": {
			flags: "--certificate-authority=mine",
			host:  "https://dev.test", want: "--context=dev --certificate-authority=DIR/mine",
		},
	} {
		t.Setenv("KUBECONFIG", c.env)
		options := NewOptions()
		options.Path, options.Overrides.CurrentContext = c.path, c.context
		if err := options.Flags.Parse(strings.Fields(c.flags)); err != nil {
			t.Fatal(err)
		}
		connection, err := options.Load()
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := strings.ReplaceAll(strings.Join(connection.KubectlFlags, " "), dir, "DIR")
		if got != c.want || connection.Config.Host != c.host {
			t.Errorf("%s: %s by %q, want %s by %q", name, connection.Config.Host, got, c.host, c.want)
		}
	}
}

func TestGivenFlagsReadNoKubeconfig(t *testing.T) {
	inFolderOfKubeconfigs(t)
	t.Setenv("KUBECONFIG", "prod")
	options := NewOptions()
	if got := options.GivenFlags(); len(got) > 0 {
		t.Errorf("got %q from no flag", got)
	}
	options.Overrides.CurrentContext = "elsewhere"
	if got := strings.Join(options.GivenFlags(), " "); got != "--context=elsewhere" {
		t.Errorf("got %q", got)
	}
}
