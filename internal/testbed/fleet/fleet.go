// Package fleet fills a testbed with thousands of autoscaled services.
//
// The real controllers build two services, one sound and one that lacks a CPU
// request. Copies of what they wrote go straight into etcd, which takes seconds
// where the API server would take an hour.
package fleet

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"hpa-doctor/internal/testbed"
)

// BrokenEvery is the share of services that lack a request: those whose number is a multiple of it.
const BrokenEvery = 100

// Shape is the size of a fleet's parts.
type Shape struct {
	// Namespaces is how many the services are dealt among.
	Namespaces int
	// Pods is each service's count. Each pod has two containers with Settings environment variables.
	Pods, Settings int
	// OldRevisions is how many empty ReplicaSets each service has left behind.
	OldRevisions int
}

// Fleet numbers its services from 0. Each has a Deployment, its ReplicaSets and pods, and an HPA.
type Fleet struct {
	Shape
	cluster       *testbed.Cluster
	sound, broken []model
}

// New has the models built, and then stops the controllers, which would set to work on the copies.
func New(ctx context.Context, cluster *testbed.Cluster, shape Shape) (*Fleet, error) {
	f := &Fleet{Shape: shape, cluster: cluster}
	if err := f.buildModels(ctx); err != nil {
		return nil, fmt.Errorf("building the fleet's models: %w", err)
	}
	for i := range shape.Namespaces {
		if err := cluster.CreateNamespace(ctx, f.Namespace(i)); err != nil {
			return nil, err
		}
	}
	cluster.StopHPAController()
	cluster.StopWorkloadControllers()
	return f, nil
}

// Name is the name of a service's HPA and Deployment, and begins those of its pods.
func Name(service int) string { return fmt.Sprintf("service-%06d", service) }

// Namespace is where a service lives.
func (f *Fleet) Namespace(service int) string { return fmt.Sprintf("team-%d", service%f.Namespaces) }

// Add writes the services numbered from first up to, and without, end.
func (f *Fleet) Add(ctx context.Context, first, end int) error {
	return f.write(ctx, first, end, 1, "", func(value []byte) []byte { return value })
}

// Remove deletes what Add wrote.
func (f *Fleet) Remove(ctx context.Context, first, end int) error {
	return f.write(ctx, first, end, 1, "", func([]byte) []byte { return nil })
}

// Churn does one second's changes to the first size services of a busy cluster.
// Each HPA's status changes every 15 seconds, and each pod's every 25 minutes.
func (f *Fleet) Churn(ctx context.Context, size, second int) error {
	const hpaPeriod, podPeriod = 15, 25 * 60
	swap := func(old, with string) func([]byte) []byte {
		return func(value []byte) []byte { return bytes.ReplaceAll(value, []byte(old), []byte(with)) }
	}
	usage := swap(`"averageValue":"100m"`, fmt.Sprintf(`"averageValue":"%dm"`, 101-second/hpaPeriod%2))
	if err := f.write(ctx, second%hpaPeriod, size, hpaPeriod, "horizontalpodautoscalers", usage); err != nil {
		return err
	}
	restart := swap(`"restartCount":0`, fmt.Sprintf(`"restartCount":%d`, 1+second/podPeriod))
	return f.write(ctx, second%podPeriod, size, podPeriod, "pods", restart)
}

// write stores one resource, or all for "", of every stride-th service.
func (f *Fleet) write(ctx context.Context, first, end, stride int, resource string, edit func([]byte) []byte) error {
	const batch = 512
	var records []testbed.Record
	for service := first; service < end; service += stride {
		rename := f.renamer(service)
		for _, m := range f.modelsOf(service) {
			if resource == "" || resource == m.resource {
				key := "/registry/" + m.resource + "/" + f.Namespace(service) + "/" + rename.Replace(m.name)
				records = append(records, testbed.Record{Key: []byte(key), Value: edit([]byte(rename.Replace(m.json)))})
			}
		}
		if len(records) >= batch {
			if err := f.cluster.WriteEtcd(ctx, records...); err != nil {
				return err
			}
			records = records[:0]
		}
	}
	return f.cluster.WriteEtcd(ctx, records...)
}

func (f *Fleet) modelsOf(service int) []model {
	if service%BrokenEvery == 0 {
		return f.broken
	}
	return f.sound
}

func (f *Fleet) renamer(service int) *strings.Replacer {
	uid := fmt.Sprintf("%08x", service)
	return strings.NewReplacer(modelName, Name(service), modelNamespace, f.Namespace(service), uidPrefix, uid)
}
