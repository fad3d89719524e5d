package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Account is a ServiceAccount that a program can run as.
type Account struct {
	// User is the name that the API server knows it by.
	User       string
	Kubeconfig string
}

// Account makes a ServiceAccount, unless it exists, and a kubeconfig for it.
func (c *Cluster) Account(ctx context.Context, namespace, name string) (Account, error) {
	if err := c.Apply(ctx, "testbed-account", Ref("v1", "ServiceAccount", namespace, name)); err != nil {
		return Account{}, err
	}
	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(24 * 60 * 60))
	request, err := c.Client.Core.ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return Account{}, err
	}
	file, err := os.CreateTemp(c.Dir, name+"-*.kubeconfig")
	if err != nil {
		return Account{}, err
	}
	file.Close()
	account := Account{User: "system:serviceaccount:" + namespace + ":" + name, Kubeconfig: file.Name()}
	return account, c.writeKubeconfig(account.Kubeconfig, request.Status.Token)
}

// ShippedRBAC returns the namespace, ServiceAccount, roles and bindings of deploy/install.yaml.
func ShippedRBAC() ([]Object, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(root, "deploy", "install.yaml"))
	if err != nil {
		return nil, err
	}
	objects, err := Parse("default", string(text))
	kinds := []string{"Namespace", "ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"}
	isOther := func(object Object) bool { return !slices.Contains(kinds, object.GetKind()) }
	return slices.DeleteFunc(objects, isOther), err
}

// ExporterAccount applies ShippedRBAC and returns its ServiceAccount, which may do just what users grant.
func (c *Cluster) ExporterAccount(ctx context.Context) (Account, error) {
	objects, err := ShippedRBAC()
	if err != nil {
		return Account{}, err
	}
	if err := c.Apply(ctx, "testbed", objects...); err != nil {
		return Account{}, err
	}
	for _, object := range objects {
		if object.GetKind() == "ServiceAccount" {
			return c.Account(ctx, object.GetNamespace(), object.GetName())
		}
	}
	return Account{}, fmt.Errorf("deploy/install.yaml has no ServiceAccount among its %d RBAC objects", len(objects))
}
