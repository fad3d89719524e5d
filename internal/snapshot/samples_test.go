package snapshot

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

const sampleList = `{"kind": "PodMetricsList", "metadata": {"items": []}, "items": [
	{"metadata": {"name": "web-b", "namespace": "shop", "labels": {"app": "web"}},
	 "timestamp": "2026-08-01T10:00:05Z", "window": "15.021s", "containers": [
		{"name": "app", "usage": {"cpu": "12345678n", "memory": "65536Ki"}},
		{"name": "", "usage": {"cpu": "0"}}]},
	{"metadata": {"name": "web-c", "namespace": "shop"}, "containers": [{"usage": {"memory": "1Mi"}}]},
	{"metadata": {"name": "web-a", "namespace": "shop"}, "timestamp": null, "window": "0s", "containers": []}
]}`

func TestDecodingKeepsWhatTrimmingDoes(t *testing.T) {
	var whole metricsv1beta1.PodMetricsList
	if err := json.Unmarshal([]byte(sampleList), &whole); err != nil {
		t.Fatal(err)
	}
	want := TrimSamples(Key{}, "", time.Time{}, &whole).Pods
	got, err := DecodeSamples(strings.NewReader(sampleList))
	if err != nil || len(want) != 3 || !reflect.DeepEqual(got["shop"], want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

// A part of a list would read as pods that have no sample.
func TestOnlyAWholeListOfSamplesCounts(t *testing.T) {
	for length := range len(sampleList) {
		if _, err := DecodeSamples(strings.NewReader(sampleList[:length])); err == nil {
			t.Fatalf("this is accepted: %s", sampleList[:length])
		}
	}
	for _, empty := range []string{`{"items": []}`, `{"items": null}`, `{"kind": "PodMetricsList"}`} {
		if got, err := DecodeSamples(strings.NewReader(empty)); err != nil || len(got) > 0 {
			t.Errorf("%s: got %v, %v", empty, got, err)
		}
	}
}

func BenchmarkDecodeSamples(b *testing.B) {
	const item = `{"metadata": {"name": "web-7c5ddbdf54-x2x9k", "namespace": "shop", "labels": {"app": "web", "team": "a"}},
		"timestamp": "2026-01-01T00:00:00Z", "window": "15.2s",
		"containers": [{"name": "app", "usage": {"cpu": "50123456n", "memory": "65536Ki"}}]}`
	list := `{"items": [` + strings.Repeat(item+",", 299) + item + `]}`
	for b.Loop() {
		if got, err := DecodeSamples(strings.NewReader(list)); err != nil || len(got["shop"]) != 300 {
			b.Fatal(err)
		}
	}
}
