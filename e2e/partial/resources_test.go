package partial

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// optionalResourceIsForbidden is an exporter that was upgraded without its RBAC rules.
func (r rig) optionalResourceIsForbidden(t *testing.T) {
	const claims, retryPause = "persistentvolumeclaims", 10 * probeInterval
	broken, p := r.play(t, "wrong-name", "no-claims"), r.proxy(t, r.account)
	p.set(failing(pathHas(claims), http.StatusForbidden))
	began := time.Now()
	e := r.exporter(t, p, broken.Name)

	testbed.Consistently(t, grace, func() error { return e.lacksSource(claims) })
	eventually(t, func() error {
		return errors.Join(e.shows(broken.Name, reason.TargetNotFound), e.logs("level=INFO", claims, "list and watch"))
	})
	tries := 1 + int(time.Since(began)/retryPause)
	if requests := p.count(pathHas(claims)); requests > 2*tries { // a streamed list, then a plain one
		t.Errorf("it asked %d times in %s", requests, time.Since(began))
	}

	p.set(nil)
	eventually(t, func() error { return e.sourceIs(claims, 1) })
}

// clusterLacksKEDA hides KEDA's group from discovery.
func (r rig) clusterLacksKEDA(t *testing.T) {
	steady, p := r.play(t, "steady", "no-add-on"), r.proxy(t, r.account)
	p.rewrite(func(_ *http.Response, line string) string {
		return strings.ReplaceAll(line, "keda.sh", "example.org")
	}, func(http.Header) {})
	e := r.exporter(t, p, steady.Name)

	testbed.Consistently(t, 2*probeInterval, func() error { return e.lacksSource(scaledObjectSource) })
	isForKEDA := func(r *http.Request) bool { return strings.Contains(strings.ToLower(r.RequestURI), "scaledobject") }
	if n := p.count(isForKEDA); n > 0 {
		t.Errorf("%d requests were for ScaledObjects or their events", n)
	}
}

// crdChangesVersion is the only test here that uses KEDA's CRD.
func (r rig) crdChangesVersion(t *testing.T) {
	const password = "do-not-repeat-this"
	scaled, p := r.play(t, "keda-fallback", "crd-version"), r.proxy(t, r.account)
	testbed.Check(t, r.CreateYAML(t.Context(), scaled.Name, `
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: malformed}
spec: {maxReplicaCount: `+password+`, triggers: [{type: redis, metadata: {password: `+password+`}}]}`))
	e := r.exporter(t, p, scaled.Name)
	eventually(t, func() error { return e.shows(scaled.Name, reason.ScalerFailing) })

	version := func(name string, current bool) string {
		const schema = "{openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"
		return fmt.Sprintf("{name: %s, served: %t, storage: %[2]t, schema: %s}", name, current, schema)
	}
	crd := testbed.Ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", scaledObjectSource)
	versions := fmt.Sprintf("spec: {versions: [%s, %s]}", version("v1alpha1", false), version("v1", true))
	testbed.Check(t, r.Patch(t.Context(), "helm", crd, versions))

	eventually(t, func() error {
		if _, err := e.reportOf(scaled.Name); err != nil {
			return testbed.Final(err)
		}
		if p.count(pathHas("/keda.sh/v1/")) < 3 {
			return errors.New("the new version is not watched")
		}
		return errors.Join(e.sourceIs(scaledObjectSource, 1), e.shows(scaled.Name, reason.ScalerFailing))
	})
	testbed.Check(t, e.logs("cannot be read", "malformed"))
	if strings.Contains(e.Log(), password) {
		t.Error("the log repeats a ScaledObject's contents")
	}
}
