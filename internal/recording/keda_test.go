package recording_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/utils/dump"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/testbed/scenario"
)

// realKEDA holds what KEDA 2.20.2 and Kubernetes 1.34.3 had written at each of kedaMoments.
// Each namespace has one ScaledObject. Those named creds-… have a made-up password in their triggers.
const realKEDA = "testdata/keda.json.gz"

const (
	scalerFailing = "ScalerFailing/critical"
	oneTrigger    = "ScalerFailing/warning"
	asleep        = "ScaledToZero/info"
	paused        = "ScalerPaused/info"
)

// kedaMoments gives the findings by namespace, and a text that they must name after a colon.
var kedaMoments = []struct {
	name string
	want map[string]string
}{
	{"at the start", map[string]string{
		"ok-awake":       "",
		"ok-asleep":      asleep,
		"ok-formula":     "",
		"ok-named-hpa":   "",
		"paused":         "",
		"malformed":      scalerFailing + ": queueName",
		"no-auth":        scalerFailing + ": bearer token",
		"creds-postgres": scalerFailing + ": connection refused",
		"creds-unparsed": scalerFailing + ": invalid port",
		"creds-refused":  scalerFailing + ": connection refused",
		"wrong-target":   "TargetNotFound/critical: wbe",
		"echo":           "MissingRequests/critical",
		"maxed-out":      "MaxedOut/warning: 5 replicas",
		"ignored":        "MaxedOut/info",
	}},
	{"after pauses, a bad edit and a source's failure", map[string]string{
		"ok-resumed":         "",
		"paused":             paused + ": autoscaling.keda.sh/paused",
		"paused-replicas":    paused + ": paused-replicas",
		"paused-scale-in":    paused + ": paused-scale-in",
		"paused-scale-out":   paused + ": paused-scale-out",
		"source-down":        scalerFailing + ": 503",
		"source-down-asleep": scalerFailing + ": 503",
		"fallback":           oneTrigger + ": fallback",
		"cpu-beside":         oneTrigger + ": orders",
		"one-of-two":         oneTrigger + ": prometheus",
		"out-of-sync":        scalerFailing + ": missing required parameter",
	}},
	{"with the adapter down", map[string]string{
		"ok-awake":  "MetricsAPIUnavailable/critical",
		"ok-asleep": "MetricsAPIUnavailable/critical " + asleep,
		"paused":    paused,
		"echo":      "MissingRequests/critical",
	}},
	{"with another vendor's adapter", map[string]string{
		"ok-awake":     "WrongAdapter/critical: vendor-agent-metrics-api",
		"ok-named-hpa": "WrongAdapter/warning",
		"echo":         "MissingRequests/critical",
	}},
	{"after the repairs", map[string]string{
		"ok-awake":           "",
		"ok-asleep":          asleep,
		"ok-formula":         "",
		"source-down":        "",
		"source-down-asleep": asleep,
		"fallback":           "",
		"cpu-beside":         "",
		"one-of-two":         "",
	}},
	{"with the operator dead", map[string]string{
		"ok-awake":  "ScalerOperatorDown/critical: keda-operator",
		"ok-asleep": "ScalerOperatorDown/critical: keda-operator",
		"fallback":  "ScalerOperatorDown/critical",
		"paused":    paused,
	}},
}

func TestRealKEDA(t *testing.T) {
	parts := read(t, realKEDA)
	for i, moment := range kedaMoments {
		t.Run(moment.name, func(t *testing.T) {
			fleet, err := parts[i].Replay(engine.Options{}, nil)
			if err != nil {
				t.Fatal(err)
			}
			reports := map[string][]*report.Report{}
			for _, r := range fleet.HPAs {
				reports[r.Namespace] = append(reports[r.Namespace], r)
			}
			for namespace, want := range moment.want {
				if err := showsOnly(reports[namespace], want); err != nil {
					t.Errorf("%s: %v", namespace, err)
				}
			}
		})
	}
}

func showsOnly(reports []*report.Report, want string) error {
	if len(reports) != 1 {
		return fmt.Errorf("one ScaledObject has %d reports", len(reports))
	}
	var findings []string
	words := ""
	for _, p := range reports[0].Problems {
		findings = append(findings, scenario.FindingOf(p).String())
		words += " " + p.Message + " " + p.Fix
	}
	finding, name, _ := strings.Cut(want, ": ")
	if strings.Join(findings, " ") != finding || !strings.Contains(words, name) {
		return fmt.Errorf("want %q, got %v:%s", want, findings, words)
	}
	return nil
}

// KEDA repeats a trigger's password in conditions and events, and copies it to the HPA in an annotation.
func TestTriggerCredentialsReachNoMemory(t *testing.T) {
	for i, part := range read(t, realKEDA) {
		cluster, planted := store.New(), false
		for _, entry := range part.Entries {
			planted = planted || strings.Contains(fmt.Sprint(entry.Put), scenario.Password)
			if err := entry.Apply(cluster, part.Minor); err != nil {
				t.Fatal(err)
			}
		}
		held := dump.Pretty(cluster)
		if !planted || !strings.Contains(held, "creds-unparsed") {
			t.Fatal("the test sees no password go in, or nothing of the store")
		}
		if before, _, found := strings.Cut(held, scenario.Password); found {
			t.Errorf("%s the store holds a password, after: %s", kedaMoments[i].name, before[len(before)-200:])
		}
	}
}

func TestTriggerCredentialsReachNoRecording(t *testing.T) {
	scaledObjects := 0
	for _, part := range read(t, "testdata/scenarios.json.gz") {
		for _, entry := range part.Entries {
			if entry.Put != nil && entry.Put.GetKind() == "ScaledObject" {
				scaledObjects++
			}
			if strings.Contains(fmt.Sprint(entry.Put, entry.Delete), scenario.Password) {
				t.Fatalf("the recording of %s holds a password", entry.Namespace)
			}
		}
	}
	if scaledObjects == 0 {
		t.Error("the recording has no ScaledObject")
	}
}
