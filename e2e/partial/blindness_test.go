package partial

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

func (r rig) livezFails(t *testing.T) {
	const namespace = "not-live"
	p := r.proxy(t, r.account)
	p.set(failing(pathEnds("/livez"), http.StatusInternalServerError))
	e := r.exporter(t, p, namespace)

	r.play(t, "wrong-name", namespace)
	eventually(t, func() error { return e.shows(namespace, reason.TargetNotFound) })
	if e.logs("out of reach") == nil {
		t.Error("the exporter took the server to be out of reach")
	}
	testbed.Check(t, r.check(p.kubeconfig, namespace, 1, string(reason.TargetNotFound)))
}

// shortBlindSpells never lets the exporter see for a whole grace period at a time.
func (r rig) shortBlindSpells(t *testing.T) {
	const namespace, spells = "blind-spells", 7
	p := r.proxy(t, r.account)
	e := r.exporter(t, p, namespace)
	time.Sleep(probeInterval) // past the start, at which timestamps tell a problem's age
	r.play(t, "wrong-name", namespace)

	for range spells {
		p.set(failing(anyRequest, http.StatusServiceUnavailable))
		eventually(t, func() error { return e.sourceIs(hpaSource, 0) })
		p.set(nil)
		eventually(t, func() error { return e.sourceIs(hpaSource, 1) })
		time.Sleep(grace / 3)
		if e.shows(namespace, reason.TargetNotFound) == nil {
			return
		}
	}
	t.Errorf("the problem does not show after %d thirds of a grace period in sight", spells)
}

func (r rig) loginIsSlow(t *testing.T) {
	steady, p := r.play(t, "steady", "slow-login"), r.proxy(t, r.account)
	config, err := clientcmd.LoadFromFile(p.kubeconfig)
	testbed.Check(t, err)
	const version = "client.authentication.k8s.io/v1"
	answer := filepath.Join(t.TempDir(), "credential.json")
	for _, user := range config.AuthInfos {
		const form = `{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`
		credential := fmt.Sprintf(form, version, user.Token)
		*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", `sleep 12; cat "$0"`, answer},
		}}
		testbed.Check(t, os.WriteFile(answer, []byte(credential), 0o600))
	}
	testbed.Check(t, clientcmd.WriteToFile(*config, p.kubeconfig))
	testbed.Check(t, r.check(p.kubeconfig, steady.Name, 0, "healthy"))
}
