// Package recording stores what a real API server said, untrimmed and with its
// timing, and replays it through the same snapshot, checks and history as live data.
package recording

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Recording is one stretch of one control plane's life.
type Recording struct {
	Minor int `json:"minor"`
	// Grace is the grace period that suits the controller's sync period there.
	Grace   time.Duration `json:"grace"`
	Sources []string      `json:"sources"`
	Entries []Entry       `json:"entries"`
	End     time.Time     `json:"end"`
}

// Entry is one thing that the server said. One of its pointers or lists is set.
type Entry struct {
	At time.Time `json:"at"`
	// Namespace is "" for what concerns the whole cluster.
	Namespace string                     `json:"namespace,omitempty"`
	Put       *unstructured.Unstructured `json:"put,omitempty"`
	Delete    *unstructured.Unstructured `json:"delete,omitempty"`
	Discovery []*metav1.APIResourceList  `json:"discovery,omitempty"`
	Scale     *Scale                     `json:"scale,omitempty"`
	Samples   *Samples                   `json:"samples,omitempty"`
}

// Scale is the answer to a read of a scale subresource.
type Scale struct {
	Target  snapshot.Ref         `json:"target"`
	Answer  *autoscalingv1.Scale `json:"answer,omitempty"`
	Failure *metav1.Status       `json:"failure,omitempty"`
}

// Samples is the answer of the resource metrics API for one HPA.
type Samples struct {
	HPA      string                         `json:"hpa"`
	Selector string                         `json:"selector"`
	Answer   *metricsv1beta1.PodMetricsList `json:"answer"`
}

// Apply does to a store what the informers would have done.
func (e *Entry) Apply(cluster *store.Cluster, minor int) error {
	change, object := cluster.Put, e.Put
	switch {
	case e.Discovery != nil:
		cluster.SetKinds(snapshot.DiscoveredKinds(e.Discovery, nil, minor))
	case e.Scale != nil:
		var failure error
		if e.Scale.Failure != nil {
			failure = &apierrors.StatusError{ErrStatus: *e.Scale.Failure}
		}
		cluster.Put(snapshot.TrimScale(e.Namespace, e.Scale.Target, e.At, e.Scale.Answer, failure))
	case e.Samples != nil:
		key := snapshot.Key{Namespace: e.Namespace, Name: e.Samples.HPA}
		cluster.Put(snapshot.TrimSamples(key, e.Samples.Selector, e.At, e.Samples.Answer))
	case e.Delete != nil:
		change, object = cluster.Delete, e.Delete
	}
	if object == nil {
		return nil
	}
	trimmed, err := snapshot.Trim(object)
	if trimmed != nil {
		change(trimmed)
	}
	return err
}

// Replay diagnoses the recording on its own clock, and returns the last fleet.
// If set, each sees every fleet on the way.
func (r *Recording) Replay(options engine.Options, each func(*report.Fleet)) (*report.Fleet, error) {
	const tick = 500 * time.Millisecond
	options.Grace = r.Grace
	cluster := store.New()
	doctor, status := engine.New(cluster, options), snapshot.SyncStatus{Current: true, Probed: true}
	for _, name := range r.Sources {
		status.Sources = append(status.Sources, snapshot.SourceStatus{Name: name, Up: true})
	}
	entries := r.Entries
	for status.AsOf = entries[0].At.Add(tick); !status.AsOf.After(r.End); status.AsOf = status.AsOf.Add(tick) {
		for ; len(entries) > 0 && !entries[0].At.After(status.AsOf); entries = entries[1:] {
			if err := entries[0].Apply(cluster, r.Minor); err != nil {
				return nil, err
			}
		}
		doctor.Step(status)
		if each != nil {
			each(doctor.Fleet())
		}
	}
	return doctor.Fleet(), nil
}

// Read reads what Write wrote.
func Read(from io.Reader) ([]Recording, error) {
	unzipped, err := gzip.NewReader(from)
	var recordings []Recording
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&recordings)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording: %w", err)
	}
	return recordings, nil
}

// Write writes recordings as gzipped JSON.
func Write(to io.Writer, recordings []Recording) error {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestCompression) // the level is valid
	if err := json.NewEncoder(zipped).Encode(recordings); err != nil {
		return err
	}
	return zipped.Close()
}
