package deploy_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

// grant describes one permission of a role.
func grant(verb, group, resource string, names ...string) string {
	return fmt.Sprintf("%s %s in %q %v", verb, resource, group, names)
}

// grants lists what the chart's roles of one kind allow.
func grants(t *testing.T, values, kind string) []string {
	var all []string
	for _, manifest := range manifests(t, values) {
		if manifest.GetKind() != kind {
			continue
		}
		var role rbacv1.ClusterRole
		testbed.Check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, &role))
		for _, rule := range role.Rules {
			all = append(all, ruleGrants(rule)...)
		}
	}
	return all
}

func ruleGrants(rule rbacv1.PolicyRule) []string {
	var all []string
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				all = append(all, grant(verb, group, resource, rule.ResourceNames...))
			}
		}
	}
	return all
}

func TestRolesGrantExactlyWhatIsRead(t *testing.T) {
	samples := snapshot.PodSamples.Resource().Kind
	probes := []string{grant("list", samples.Group, samples.Resource), grant("get", "*", "*/scale")}
	clusterWide := slices.Clone(probes)
	namespaced := append(slices.Clone(probes), grant("get", "", "namespaces", "shop"))
	for _, watched := range snapshot.Resources() {
		kind := watched.Kind
		watch := []string{grant("list", kind.Group, kind.Resource), grant("watch", kind.Group, kind.Resource)}
		clusterWide = append(clusterWide, watch...)
		if !kind.ClusterScoped {
			namespaced = append(namespaced, watch...)
		}
	}

	for _, test := range []struct {
		values, kind string
		want         []string
	}{
		{"", "ClusterRole", clusterWide},
		{"namespaces: [shop]", "Role", namespaced},
	} {
		got := grants(t, test.values, test.kind)
		slices.Sort(got)
		slices.Sort(test.want)
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("the %s differs from snapshot.Resources (-read +granted):\n%s", test.kind, diff)
		}
	}
}
