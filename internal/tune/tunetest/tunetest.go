// Package tunetest builds the inputs of tune's steps, for tests.
package tunetest

import (
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/subject"
)

// Monday is the midnight at which a test's history begins.
var Monday = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// Read returns the subjects and the objects of some manifests.
func Read(t testing.TB, manifests string) ([]*subject.Subject, *subject.Objects) {
	t.Helper()
	options := manifest.Options{Namespace: "shop", Stdin: strings.NewReader(manifests), Keep: subject.Keeps}
	input := manifest.Read(t.Context(), []string{"-"}, options)
	objects, err := subject.NewObjects(input.Kept...)
	if err != nil || len(input.Errors) > 0 {
		t.Fatal(err, input.Errors)
	}
	var subjects []*subject.Subject
	for _, cluster := range input.Clusters {
		for _, hpa := range cluster.HPAs() {
			subjects = append(subjects, subject.New(cluster.Evidence(hpa.Key), objects, nil))
		}
	}
	return subjects, objects
}

// HPA has a minimum of 2, a maximum of 40 and a CPU target of 50%, unless some YAML for its spec says otherwise.
func HPA(spec string) *snapshot.HPA {
	var hpa autoscalingv2.HorizontalPodAutoscaler
	fixture.Decode(&hpa.Spec, "{minReplicas: 2, maxReplicas: 40, metrics: ["+fixture.CPUTarget+"]}")
	fixture.Decode(&hpa.Spec, spec)
	return snapshot.TrimHPA(&hpa)
}

// Plan plays an HPA whose pods request one core.
func Plan(hpa *snapshot.HPA) replay.Plan {
	size := replay.Size{Requests: map[record.Resource]float64{record.PodCPU: 1000}}
	return replay.Plan{
		Phases:  []replay.Phase{{HPA: hpa, Size: size}},
		Running: hpa,
		Flags:   replicas.DefaultFlags(0),
		Factor:  1,
		Ceiling: replay.NoCeiling,
	}
}

// Demand is a shared CPU load in cores. Its record has two pods throughout, and they start in 30 seconds.
func Demand(lasts time.Duration, cores func(at time.Duration) float64) *demand.Demand {
	syncs := record.Grid{Start: Monday, Step: replicas.SyncPeriod, Len: int(lasts / replicas.SyncPeriod)}
	d := &demand.Demand{Syncs: syncs, Startup: 30 * time.Second}
	load := &demand.Load{MetricID: snapshot.DefaultMetric.MetricID}
	for sync := range syncs.Len {
		millicores := float32(1000 * cores(time.Duration(sync)*syncs.Step))
		load.Values = append(load.Values, millicores)
		load.Seen = append(load.Seen, millicores)
		d.Replicas = append(d.Replicas, 2)
		d.Ready = append(d.Ready, 2)
	}
	d.Loads = []*demand.Load{load}
	return d
}
