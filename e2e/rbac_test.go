package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hpa-doctor/internal/testbed"
)

// shippedRulesWithout returns the rules of deploy/install.yaml, less some resources of the core group or of any other.
func shippedRulesWithout(t *testing.T, resources ...string) (rules []rbacv1.PolicyRule) {
	isWithheld := func(name string) bool { return slices.Contains(resources, name) }
	objects, err := testbed.ShippedRBAC()
	testbed.Check(t, err)
	for _, object := range objects {
		var role rbacv1.ClusterRole
		testbed.Check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role))
		for _, rule := range role.Rules {
			if !slices.Contains(rule.APIGroups, string(testbed.ResourceAPI)) {
				rule.Resources = slices.DeleteFunc(rule.Resources, isWithheld)
			}
			if len(rule.Resources) > 0 {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// grant binds rules to the ServiceAccount doctor of the namespace home: in a namespace, or cluster-wide for "".
func (r rig) grant(t *testing.T, home, name, namespace string, rules []rbacv1.PolicyRule) testbed.Account {
	ctx, rbac, options := t.Context(), r.Client.RBAC, metav1.CreateOptions{}
	meta := metav1.ObjectMeta{Name: home + "-" + name, Namespace: namespace}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: home, Name: "doctor"}}
	var roleErr, bindingErr error
	if namespace == "" {
		ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, roleErr = rbac.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, options)
		_, bindingErr = rbac.ClusterRoleBindings().Create(ctx, binding, options)
	} else {
		ref := rbacv1.RoleRef{Kind: "Role", Name: meta.Name}
		binding := &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: ref}
		_, roleErr = rbac.Roles(namespace).Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: rules}, options)
		_, bindingErr = rbac.RoleBindings(namespace).Create(ctx, binding, options)
	}
	account, err := r.Account(ctx, home, "doctor")
	testbed.Check(t, errors.Join(roleErr, bindingErr, err))
	return account
}

// lacksRules takes away pods, which most checks need, and one kind of target.
// What cannot be read must raise no problem.
func (r rig) lacksRules(t *testing.T) {
	instances := r.play(t, "rbac", "steady", "namesakes", "wrong-name", "vpa-on-cpu", "all-crashing")
	home, readable, needsPods := instances[0].Name, instances[:4], instances[4]
	withheld := []string{"pods", "statefulsets"}
	w := observe(t, "the exporter", r.exporterAs(t, r.grant(t, home, "most", "", shippedRulesWithout(t, withheld...))))

	eventually(t, func() error {
		return errors.Join(w.shows(readable...), w.sees(func(v view) error {
			if blind, err := v.find(needsPods.Name, "web"); err != nil || !slices.Contains(blind.Unchecked, "pods") {
				return fmt.Errorf("the report does not say that pods went unchecked: %s", describe(blind))
			}
			return errors.Join(
				v.sourceIs("pods", 0), v.sourceIs("statefulsets.apps", 0),
				v.sourceIs(hpaSource, 1), v.sourceIs("deployments.apps", 1))
		}))
	})
	for _, resource := range withheld {
		namesRule := func(line string) bool {
			return strings.Contains(line, resource) && strings.Contains(line, "list") && strings.Contains(line, "watch")
		}
		if !slices.ContainsFunc(strings.Split(w.Log(), "\n"), namesRule) {
			t.Errorf("the log does not name the missing rule for %s", resource)
		}
	}

	r.grant(t, home, "all", "", shippedRulesWithout(t))
	eventually(t, func() error { return errors.Join(w.sees(view.allSourcesUp), w.shows(instances...)) })
	for _, instance := range readable {
		w.assertNoFalseAlarms(t, instance.Scenario)
	}
}

func (r rig) hasRolesAlone(t *testing.T) {
	instances := r.play(t, "roles", "steady", "k3s", "no-samples", "quota", "camel-k", "wrong-name")
	watched, elsewhere := instances[:5], instances[5]
	var account testbed.Account
	var names []string
	for _, instance := range watched {
		account = r.grant(t, watched[0].Name, "own", instance.Name, shippedRulesWithout(t, "apiservices", "namespaces"))
		names = append(names, instance.Name)
	}
	w := observe(t, "the exporter", r.exporterAs(t, account, "--namespaces="+strings.Join(names, ",")))
	eventually(t, func() error {
		return errors.Join(w.shows(watched...), w.sees(func(v view) error {
			available, _ := v.page.Sum("hpa_doctor_metrics_api_available", "api_group", string(testbed.ResourceAPI))
			if available != 1 {
				return errors.New("discovery did not tell that the resource metrics API is up")
			}
			return errors.Join(v.sourceIs(hpaSource, 1), v.sourceIs("pods", 1), v.forgets(elsewhere.Name))
		}))
	})
	requests, err := r.Requests(account)
	testbed.Check(t, err)
	for _, request := range requests {
		if request.Resource != "" && !slices.Contains(names, request.Namespace) {
			t.Fatalf("it read beyond its namespaces: %+v", request)
		}
	}
}
