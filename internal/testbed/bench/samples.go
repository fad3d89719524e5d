package main

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/testbed"
)

// sampleLog notes when the metrics API served each pod's sample.
type sampleLog struct {
	mu     sync.Mutex
	served map[string][]time.Time
}

func (l *sampleLog) counting(sampler testbed.Sampler) testbed.Sampler {
	l.served = map[string][]time.Time{}
	return func(namespace string, selector labels.Selector) []metricsv1beta1.PodMetrics {
		samples, now := sampler(namespace, selector), time.Now()
		l.mu.Lock()
		defer l.mu.Unlock()
		for i := range samples {
			l.served[samples[i].Name] = append(l.served[samples[i].Name], now)
		}
		return samples
	}
}

// between returns the samples served a minute in a span of time, and the longest that one of the pods waited in it.
func (l *sampleLog) between(from, to time.Time, pods int) (aMinute float64, longestWait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.served) < pods {
		longestWait = to.Sub(from)
	}
	count := 0
	for _, times := range l.served {
		last := from
		for _, at := range times {
			if at.After(from) && at.Before(to) {
				count++
				longestWait, last = max(longestWait, at.Sub(last)), at
			}
		}
		longestWait = max(longestWait, to.Sub(last))
	}
	return float64(count) / to.Sub(from).Minutes(), longestWait
}
