package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

func (r rig) viewer(t *testing.T, namespace string) (rig, testbed.Account) {
	account, err := r.Account(t.Context(), namespace, "viewer")
	testbed.Check(t, err)
	_, err = r.Client.RBAC.RoleBindings(namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "viewer"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "viewer"}},
	}, metav1.CreateOptions{})
	testbed.Check(t, err)
	r.kubeconfig = account.Kubeconfig
	return r, account
}

func (r rig) needsOnlyTheViewRole(t *testing.T) {
	for namespace, found := range map[string]string{"k3s": "MissingRequests", "camel-k": "ScaleReplicasUnset"} {
		viewer, account := r.viewer(t, namespace)
		testbed.Eventually(t, waitLimit, func() error {
			o := viewer.live("-n", namespace)
			return o.is(1, found, "Not checked: ", "verticalpodautoscalers", "you may not read them")
		})
		viewer.live("--all-namespaces=true").want(t, 2, "forbidden", "use -n")
		r.live("-A", "--as=system:serviceaccount:"+namespace+":viewer").want(t, 2, "forbidden", "use -n")
		viewer.live("-n", "steady").want(t, 2, "forbidden", "namespace steady")
		requests, err := r.Requests(account)
		testbed.Check(t, err)
		writes := func(q testbed.Request) bool { return !slices.Contains([]string{"get", "list", "watch"}, q.Verb) }
		if len(requests) == 0 || slices.ContainsFunc(requests, writes) {
			t.Errorf("want only reads: %+v", requests)
		}
	}
}

func (r rig) isAPlugin(t *testing.T) {
	plugins := t.TempDir()
	testbed.Check(t, os.Symlink(r.binary, filepath.Join(plugins, "kubectl-hpa_doctor")))
	r.env = []string{"PATH=" + plugins + string(os.PathListSeparator) + os.Getenv("PATH")}
	plugin := func(args ...string) outcome {
		return r.run(r.kubectl, slices.Concat([]string{"hpa-doctor"}, args, quick)...)
	}
	plugin("-n", "k3s").want(t, 1, "MissingRequests")
	plugin("check", "steady/web").want(t, 0, "1 HPA in namespace steady: 1 healthy.")
	plugin("web", "cart", "-n", "steady").want(t, 2, "1 healthy", "no HPA steady/cart")
	plugin("--help").want(t, 0, "usage: kubectl hpa-doctor")
	r.piping(lonelyHPA).run(r.kubectl, "hpa-doctor", "-f", "-").want(t, 0, "TargetNotInInput")
}

// followsTheContext pastes a fix into a shell whose own kubeconfig leads nowhere.
func (r rig) followsTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	instance := scenario.NewInstance(r.Cluster, named(t, "wrong-name")[0].In("pasted"))
	testbed.Check(t, instance.Prepare(ctx))
	testbed.Check(t, instance.Begin(ctx))
	config, err := clientcmd.LoadFromFile(r.Kubeconfig)
	testbed.Check(t, err)
	// The context is in one file, and its cluster and user in another.
	prod := config.Contexts[config.CurrentContext]
	prod.Namespace = instance.Name
	mine := api.Config{CurrentContext: "it's prod", Contexts: map[string]*api.Context{"it's prod": prod}}
	testbed.Check(t, clientcmd.WriteToFile(mine, filepath.Join(r.dir, "my config")))
	r.kubeconfig = "my config" + string(os.PathListSeparator) + r.Kubeconfig

	r.check("--context=staging").want(t, 2, "staging")
	r.check().want(t, 0, "Too young to tell: pasted/web: TargetNotFound")
	var o outcome
	testbed.Eventually(t, waitLimit, func() error {
		o = r.live("-o", "json")
		return o.is(1, `"command"`)
	})
	r.kubeconfig = os.DevNull
	r.env = []string{"PATH=" + filepath.Dir(r.kubectl) + string(os.PathListSeparator) + os.Getenv("PATH")}
	r.run("sh", "-c", "cd / && "+o.reports()[0].Problems[0].Command).want(t, 0, "patched")
	testbed.Eventually(t, waitLimit, func() error { return instance.Working(ctx) })
	testbed.Check(t, instance.Stop(ctx))
}
