package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The heap is mostly long-lived objects, so Go's default of letting it double would be paid
// for in full. The first lists get more room: they make most of the garbage, on a smaller heap.
const startingGCPercent, steadyGCPercent = 30, 20

// boundMemory sets what GOMEMLIMIT, GOGC and GOMAXPROCS leave open. It returns once the first diagnosis is done.
func boundMemory(ctx context.Context, fleet func() *report.Fleet, logger *slog.Logger) {
	runtime.MemProfileRate = 0 // nothing serves a profile, and its samples take a megabyte
	limit, _ := memlimit.Set() // outside a container there is no limit to find, which is no error
	if limit > 0 {
		logger.Debug("Set the Go memory limit.", "bytes", limit)
	}
	await := func(done func(*report.Fleet) bool) {
		for ctx.Err() == nil && !done(fleet()) {
			time.Sleep(50 * time.Millisecond)
		}
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startingGCPercent)
		await(hasListedPods)
		debug.SetGCPercent(steadyGCPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		// From here on the work is a small part of one core. More threads would only wake each other for every event.
		await(func(f *report.Fleet) bool { return f.Ready })
		runtime.GOMAXPROCS(1)
	}
}

func hasListedPods(fleet *report.Fleet) bool {
	return fleet.Ready || slices.Contains(fleet.Sources, snapshot.SourceStatus{Name: snapshot.Pods.Name(), Up: true})
}
