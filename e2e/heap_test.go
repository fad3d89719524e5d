package e2e

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

// gauge reads one series that has no labels, without the cost of parsing a large page.
func gauge(page, name string) (value float64, err error) {
	_, rest, _ := strings.Cut(page, "\n"+name+" ")
	if _, err := fmt.Sscan(rest[:min(len(rest), 40)], &value); err != nil {
		return 0, fmt.Errorf("the page has no %s: %w", name, err)
	}
	return value, nil
}

// liveHeap scrapes until the garbage collector has run several times.
// It returns the smallest heap seen after the first.
func liveHeap(t *testing.T, exporter *testbed.Exporter) float64 {
	t.Helper()
	least, first := math.Inf(1), math.Inf(1)
	for deadline := time.Now().Add(*waitLimit); time.Now().Before(deadline); {
		_, page, err := exporter.Get(t.Context(), "/metrics")
		heap, heapErr := gauge(page, "go_memstats_heap_alloc_bytes")
		cycles, cyclesErr := gauge(page, "go_gc_duration_seconds_count")
		testbed.Check(t, errors.Join(err, heapErr, cyclesErr))
		first = min(first, cycles)
		if cycles > first+1 {
			least = min(least, heap)
		}
		if cycles >= first+4 {
			return least
		}
	}
	t.Fatal("the exporter's garbage collector does not run")
	return 0
}
