package remedy

import (
	"fmt"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// On makes f the fix of one object. A command that the object's owner or a
// GitOps tool would undo is left out, and the advice says where the change belongs.
func (f Fix) On(object string, owner snapshot.Ref, delivery *snapshot.Delivery, commands ...Command) Fix {
	switch {
	case owner != snapshot.Ref{}:
		f.Lasting = fmt.Sprintf("%s owns %s and undoes edits to it: %s.", owner, object, placeIn(owner))
	case delivery != nil:
		f.Lasting = placeOf(object, delivery)
	}
	if isKept(owner, delivery) {
		return f
	}
	return f.Run(commands...)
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

// OnHPA is a fix that changes the HPA.
func (p *Planner) OnHPA(f Fix, commands ...Command) Fix {
	if p.ThroughScaler() {
		return p.OnScaler(f)
	}
	return f.On("HPA "+p.HPA.Name, p.HPA.Owner, p.HPA.Delivery, commands...)
}

// OnScaler is a fix that changes the ScaledObject.
func (p *Planner) OnScaler(f Fix, commands ...Command) Fix {
	name := "ScaledObject " + p.Scaler.Name
	f = f.On(name, p.Scaler.Owner, p.Scaler.Delivery, commands...)
	if !strings.Contains(f.Advice, name) {
		f.Advice += " Make the change in " + name + ", since KEDA undoes edits to its HPA."
	}
	return f
}

// OnTarget is a fix that changes the target.
func (p *Planner) OnTarget(f Fix, commands ...Command) Fix {
	w := p.Target.Workload
	if w == nil {
		return f.Run(commands...)
	}
	return f.On(w.String(), w.Owner, w.Delivery, commands...)
}

// OnTemplate is a fix that changes the target's pod template. There is a command only where a rolling update follows.
func (p *Planner) OnTemplate(f Fix, commands ...Command) Fix {
	w := p.Target.Workload
	switch {
	case p.IsManifest():
	case w == nil:
		f.Advice += " The change restarts its pods."
	case w.Recreates:
		f.Advice += " Its strategy is Recreate, so the change stops every pod before a new one starts: choose the time."
		commands = nil
	case w.KeepsOldPods || w.Paused:
		f.Advice += " It does not replace its pods by itself, so then delete the old ones, a few at a time."
		commands = nil
	case w.Partition > 0:
		f.Advice += fmt.Sprintf(" The change restarts its pods, but for those below its partition of %d: "+
			"lower that too.",
			w.Partition)
		commands = nil
	default:
		f.Advice += " The change restarts its pods."
	}
	return p.OnTarget(f, commands...)
}
