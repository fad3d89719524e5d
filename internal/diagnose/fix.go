package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// fix is advice that stands on its own, and the commands that carry it out, if any can.
type fix struct {
	advice string
	// lasting says where the change belongs when a tool would undo it.
	lasting  string
	commands []kubectl
}

func advise(format string, args ...any) fix { return fix{advice: fmt.Sprintf(format, args...)} }

func (f fix) run(commands ...kubectl) fix {
	f.commands = append(slices.Clip(f.commands), commands...)
	return f
}

// on makes f the fix of one object. A command that the object's owner or a
// GitOps tool would undo is left out, and the advice says where the change belongs.
func (f fix) on(object string, owner snapshot.Ref, delivery *snapshot.Delivery, commands ...kubectl) fix {
	switch {
	case owner != snapshot.Ref{}:
		f.lasting = fmt.Sprintf("%s owns %s and undoes edits to it: %s.", owner, object, placeIn(owner))
	case delivery != nil:
		f.lasting = placeOf(object, delivery)
	}
	if isKept(owner, delivery) {
		return f
	}
	return f.run(commands...)
}

// isKept reports whether something restores an object by itself. Helm does so only when someone runs it.
func isKept(owner snapshot.Ref, delivery *snapshot.Delivery) bool {
	return owner != snapshot.Ref{} || delivery != nil && delivery.Tool != snapshot.Helm
}

// placeIn says where the well-known owners of an HPA take its settings from.
func placeIn(owner snapshot.Ref) string {
	switch owner.Group {
	case snapshot.KEDAGroup:
		return "make the change in its replica counts, its triggers or its horizontalPodAutoscalerConfig"
	case "autoscaling.internal.knative.dev":
		return "annotate the Knative Service's template with autoscaling.knative.dev/min-scale, max-scale or target"
	case "flagger.app":
		return "change the original, which Flagger copies at each promotion, or autoscalerRef.primaryScalerReplicas"
	}
	return "make the change there"
}

func placeOf(object string, d *snapshot.Delivery) string {
	unit, place := "", "in Git, or the next sync undoes it"
	if d.Unit != "" {
		unit = " (" + d.Unit + ")"
	}
	if d.Tool == snapshot.Helm {
		place = "in the chart or its values, or the next upgrade undoes it"
	}
	return fmt.Sprintf("%s manages %s%s: make the lasting change %s.", d.Tool, object, unit, place)
}

// onHPA is a fix that changes the HPA.
func (v *facts) onHPA(f fix, commands ...kubectl) fix {
	if v.throughScaler() {
		return v.onScaler(f)
	}
	return f.on("HPA "+v.HPA.Name, v.HPA.Owner, v.HPA.Delivery, commands...)
}

// throughScaler reports whether the HPA's settings are those of a ScaledObject that is at hand.
func (v *facts) throughScaler() bool { return v.Scaler != nil && v.HPA.OwnedByKEDA() }

// onScaler is a fix that changes the ScaledObject.
func (v *facts) onScaler(f fix, commands ...kubectl) fix {
	name := "ScaledObject " + v.Scaler.Name
	f = f.on(name, v.Scaler.Owner, v.Scaler.Delivery, commands...)
	if !strings.Contains(f.advice, name) {
		f.advice += " Make the change in " + name + ", since KEDA undoes edits to its HPA."
	}
	return f
}

// onTarget is a fix that changes the target.
func (v *facts) onTarget(f fix, commands ...kubectl) fix {
	w := v.Target.Workload
	if w == nil {
		return f.run(commands...)
	}
	return f.on(w.String(), w.Owner, w.Delivery, commands...)
}

// onTemplate is a fix that changes the target's pod template. There is a command only where a rolling update follows.
func (v *facts) onTemplate(f fix, commands ...kubectl) fix {
	w := v.Target.Workload
	switch {
	case v.isManifest():
	case w == nil:
		f.advice += " The change restarts its pods."
	case w.Recreates:
		f.advice += " Its strategy is Recreate, so the change stops every pod before a new one starts: choose the time."
		commands = nil
	case w.KeepsOldPods || w.Paused:
		f.advice += " It does not replace its pods by itself, so then delete the old ones, a few at a time."
		commands = nil
	case w.Partition > 0:
		f.advice += fmt.Sprintf(" The change restarts its pods, but for those below its partition of %d: "+
			"lower that too.",
			w.Partition)
		commands = nil
	default:
		f.advice += " The change restarts its pods."
	}
	return v.onTarget(f, commands...)
}
