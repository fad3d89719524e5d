package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The heap is mostly long-lived objects, so Go's default of letting it double would
// be paid for in full. The first lists get more room: they make most of the garbage, on a smaller heap.
const startingGCPercent, steadyGCPercent = 80, 35

// boundMemory sets what GOGC and GOMEMLIMIT leave open. It returns once the pods are listed.
func boundMemory(ctx context.Context, fleet func() *report.Fleet, logger *slog.Logger) {
	// Outside a container there is no limit to find, which is no error.
	if limit, _ := memlimit.Set(); limit > 0 {
		logger.Debug("Set the Go memory limit.", "bytes", limit)
	}
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startingGCPercent)
	for ctx.Err() == nil && !podsListed(fleet()) {
		time.Sleep(50 * time.Millisecond)
	}
	debug.SetGCPercent(steadyGCPercent)
}

func podsListed(fleet *report.Fleet) bool {
	return fleet.Ready || slices.Contains(fleet.Sources, report.Source{Name: snapshot.Pods.Name(), Up: true})
}
