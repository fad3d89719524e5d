package main

import (
	"fmt"
	"maps"
	"net"
	"os/exec"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/fleet"
)

// exporter is an exporter to measure.
type exporter struct {
	name string
	// command serves /metrics on address.
	command func(address string) (*exec.Cmd, error)
	// complete maps a metric to how many series it has once the whole cluster is on the page.
	complete map[string]int
	// verify judges the last page, so that no figure comes from skipped work.
	verify func(page string) error
}

func (r *rig) doctor(binary string) exporter {
	return exporter{
		name: "hpa-doctor",
		command: func(address string) (*exec.Cmd, error) {
			return exec.Command(binary, "--kubeconfig="+r.account.Kubeconfig,
				"--web.listen-address="+address, "--grace-period=30s"), nil
		},
		complete: map[string]int{"hpa_doctor_broken": r.hpas},
		verify:   r.verifyDiagnosis,
	}
}

func (r *rig) verifyDiagnosis(text string) error {
	page, err := testbed.ParsePage(text)
	if err != nil {
		return err
	}
	want, got := map[string]bool{}, map[string]bool{}
	for service := 0; service < r.hpas; service += fleet.BrokenEvery {
		want[fleet.Name(service)+" "+string(reason.MissingRequests)] = true
	}
	for _, series := range page["hpa_doctor_problem"] {
		got[series.Labels["horizontalpodautoscaler"]+" "+series.Labels["reason"]] = true
	}
	if !maps.Equal(got, want) {
		const complaint = "it shows %d problems, and should show MissingRequests alone, on %d HPAs: %.500s"
		return fmt.Errorf(complaint, len(got), len(want), fmt.Sprint(got))
	}
	return nil
}

// kubeStateMetrics is cut down to the series that one needs to look for the same faults.
func (r *rig) kubeStateMetrics() exporter {
	series := []string{
		"kube_horizontalpodautoscaler_.*", "kube_deployment_spec_replicas", "kube_deployment_status_replicas.*",
		"kube_pod_owner", "kube_pod_status_ready", "kube_pod_container_info", "kube_pod_container_resource_requests",
	}
	return exporter{
		name: "kube-state-metrics",
		command: func(address string) (*exec.Cmd, error) {
			spare, err := testbed.FreeAddress()
			host, port, _ := net.SplitHostPort(address)
			_, sparePort, _ := net.SplitHostPort(spare)
			return exec.Command(r.peer, "--kubeconfig="+r.account.Kubeconfig,
				"--host="+host, "--port="+port, "--telemetry-host="+host, "--telemetry-port="+sparePort,
				"--resources=horizontalpodautoscalers,deployments,pods",
				"--metric-allowlist="+strings.Join(series, ",")), err
		},
		complete: map[string]int{
			"kube_horizontalpodautoscaler_spec_max_replicas": r.hpas,
			"kube_deployment_spec_replicas":                  r.hpas,
			"kube_pod_owner":                                 r.hpas * podsEach,
		},
		verify: func(string) error { return nil }, // it diagnoses nothing
	}
}
