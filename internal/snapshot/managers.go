package snapshot

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// replicaWriters names the field managers of the replica count, other than the HPA controller.
func replicaWriters(meta *metav1.ObjectMeta) []string {
	var writers []string
	for _, entry := range meta.ManagedFields {
		isHPA := entry.Subresource == "scale" && slices.Contains(controllerBinaries, entry.Manager)
		if isHPA || entry.Subresource == "status" || entry.FieldsV1 == nil {
			continue
		}
		// The server sorts the keys, so the spec's fields lie between these two.
		_, spec, _ := bytes.Cut(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec":`))
		spec, _, _ = bytes.Cut(spec, []byte(`"f:status":`))
		if bytes.Contains(spec, []byte(`"f:replicas":`)) || entry.Subresource == "scale" {
			writers = append(writers, intern(entry.Manager))
		}
	}
	slices.Sort(writers)
	return slices.Compact(writers)
}

// controllerBinaries are the manager names of the HPA controller: a manager defaults to its program's name.
var controllerBinaries = []string{"kube-controller-manager", "k3s", "kubelite"}

// writeTimes returns when the object's spec and status were last written, as far as managedFields tell.
func writeTimes(meta *metav1.ObjectMeta) (spec, status Stamp) {
	spec = stampOf(&meta.CreationTimestamp)
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" {
			status = max(status, stampOf(entry.Time))
		} else {
			spec = max(spec, stampOf(entry.Time))
		}
	}
	return spec, status
}

// statusWriter returns the manager that last wrote the status, or "".
func statusWriter(meta *metav1.ObjectMeta) string {
	writer, last := "", Stamp(0)
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" && stampOf(entry.Time) >= last {
			writer, last = entry.Manager, stampOf(entry.Time)
		}
	}
	return intern(writer)
}

// IgnoreAnnotation lists, on an HPA, its ScaledObject or its namespace, the reasons to lower to info.
const IgnoreAnnotation = "hpa-doctor/ignore"

func ignoredReasons(meta *metav1.ObjectMeta) []string {
	return strings.FieldsFunc(clip(meta.Annotations[IgnoreAnnotation]), func(r rune) bool {
		return r == ',' || r <= ' '
	})
}

// RetryAnnotation counts the printed commands that have made a workload try its refused pods again.
const RetryAnnotation = "hpa-doctor/retry"

func retriesOf(meta *metav1.ObjectMeta) int32 {
	text, set := meta.Annotations[RetryAnnotation]
	if !set {
		return 0
	}
	retries, _ := strconv.ParseInt(text, 10, 31) // any other text counts as 0, and the next command replaces it
	return int32(retries)
}
