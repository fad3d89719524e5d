package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"hpa-doctor/internal/report"
)

// The heap is mostly long-lived objects, so Go's default of letting it double would be paid for in full.
// At 3,000 HPAs, five points more would cost 5 MiB and save about 7% of the CPU.
const exporterGCPercent = 25

// boundMemory sets what GOMEMLIMIT, GOGC and GOMAXPROCS leave open. It returns once the first diagnosis is done.
func boundMemory(ctx context.Context, fleet func() *report.Fleet, logger *slog.Logger) {
	runtime.MemProfileRate = 0 // nothing serves a profile, and its samples take a megabyte
	limit, _ := memlimit.Set() // outside a container there is no limit to find, which is no error
	if limit > 0 {
		logger.Debug("Set the Go memory limit.", "bytes", limit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(exporterGCPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		for ctx.Err() == nil && !fleet().Ready {
			time.Sleep(50 * time.Millisecond)
		}
		// From here on the work is a small part of one core. More threads would only wake each other for every event.
		runtime.GOMAXPROCS(1)
	}
}
