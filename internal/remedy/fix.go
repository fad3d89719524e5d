// Package remedy writes fixes: advice, and a kubectl command where that is the whole fix and no owner undoes it.
package remedy

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/trend"
)

// Fix is advice that stands on its own, and the commands that carry it out, if any can.
type Fix struct {
	Advice string
	// Lasting says where the change belongs when a tool would undo it.
	Lasting  string
	Commands []Command
}

func Advise(format string, args ...any) Fix { return Fix{Advice: fmt.Sprintf(format, args...)} }

func (f Fix) Run(commands ...Command) Fix {
	f.Commands = append(slices.Clip(f.Commands), commands...)
	return f
}

// Planner writes the fixes for one autoscaler.
type Planner struct {
	*explain.View
	// Trends is what watching the HPA has shown. It is zero in a one-shot check.
	Trends trend.Trends
	// KubectlFlags make a printed command reach the cluster that the evidence is from.
	KubectlFlags []string
}
