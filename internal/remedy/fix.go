// Package remedy writes fixes. A fix is advice, and it has a kubectl command only where that
// is the whole fix and no owner of the object undoes it or trips over it. During a shortage
// it never leads with a change that restarts pods.
//
// A command that changes an object goes through [Fix.On], or one of the Planner's methods
// OnHPA, OnScaler, OnTarget and OnTemplate, which leave it out where an owner stands in the way.
package remedy

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/trend"
)

// Fix is advice that stands on its own, and the commands that carry it out, if any can.
type Fix struct {
	Advice string
	// Lasting says where the change belongs when a tool or an operator keeps the object.
	Lasting  string
	Commands []Command
}

// Advise returns a fix that has no command yet.
func Advise(format string, args ...any) Fix { return Fix{Advice: fmt.Sprintf(format, args...)} }

// Run adds commands, whoever keeps the objects that they touch.
func (f Fix) Run(commands ...Command) Fix {
	f.Commands = append(slices.Clip(f.Commands), commands...)
	return f
}

// and adds a sentence to the advice.
func (f Fix) and(format string, args ...any) Fix {
	f.Advice += " " + fmt.Sprintf(format, args...)
	return f
}

// followedBy joins the two steps of one fix. It has commands only if both have.
func (f Fix) followedBy(next Fix) Fix {
	joined := Fix{Advice: sentences(f.Advice, next.Advice), Lasting: sentences(f.Lasting, next.Lasting)}
	if len(f.Commands) == 0 || len(next.Commands) == 0 {
		return joined
	}
	return joined.Run(f.Commands...).Run(next.Commands...)
}

func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// Planner writes the fixes for one autoscaler.
type Planner struct {
	*explain.View
	// Trends is what watching the HPA has shown. It is zero in a one-shot check.
	Trends trend.Trends
	// KubectlFlags make a printed command reach the cluster that the evidence is from.
	KubectlFlags []string
}
