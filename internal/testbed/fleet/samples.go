package fleet

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/testbed"
)

const instanceLabel = "app.kubernetes.io/instance"

// Sampler serves samples for the first size services with no watch on their pods, which would not fit in memory.
func (f *Fleet) Sampler(size int) testbed.Sampler {
	used := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("50m"),
		corev1.ResourceMemory: resource.MustParse("64Mi"),
	}
	containers := []metricsv1beta1.ContainerMetrics{{Name: "app", Usage: used}, {Name: "proxy", Usage: used}}
	services := make([]metav1.ObjectMeta, size)
	for i := range services {
		services[i] = metav1.ObjectMeta{
			Namespace: f.Namespace(i), Name: Name(i),
			Labels: map[string]string{"app.kubernetes.io/name": "service", instanceLabel: Name(i), "tier": "backend"},
		}
	}
	return func(namespace string, selector labels.Selector) (samples []metricsv1beta1.PodMetrics) {
		for i, service := range services {
			if namespace != "" && namespace != service.Namespace || !selector.Matches(labels.Set(service.Labels)) {
				continue
			}
			for _, m := range f.modelsOf(i) {
				if m.resource == "pods" {
					sample := metricsv1beta1.PodMetrics{ObjectMeta: service, Containers: containers}
					sample.Timestamp, sample.Window.Duration = metav1.Now(), 15*time.Second
					sample.Name = strings.Replace(m.name, modelName, service.Name, 1)
					samples = append(samples, sample)
				}
			}
		}
		return samples
	}
}
