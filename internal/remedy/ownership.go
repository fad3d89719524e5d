package remedy

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// On makes f the fix of one object. A command that the object's owner or its deployment tool
// would undo or trip over is left out, and the advice says where the change belongs.
func (f Fix) On(object string, owner snapshot.Ref, delivery *snapshot.Delivery, commands ...Command) Fix {
	switch {
	case owner != snapshot.Ref{}:
		f.Lasting = fmt.Sprintf("%s owns %s and undoes edits to it: %s.", owner, object, placeIn(owner))
	case delivery != nil:
		f.Lasting = placeOf(object, delivery)
	}
	if owner != (snapshot.Ref{}) || delivery.Restores() || delivery.MayConflict() {
		return f
	}
	return f.Run(commands...)
}

const (
	knativeServing = "serving.knative.dev"
	flaggerGroup   = "flagger.app"
)

// placeIn says where the well-known owners take an object's settings from.
func placeIn(owner snapshot.Ref) string {
	switch owner.Group {
	case snapshot.KEDAGroup:
		return "make the change in its replica counts, its triggers or its horizontalPodAutoscalerConfig"
	case "autoscaling.internal.knative.dev":
		return "annotate the Knative Service's template with autoscaling.knative.dev/min-scale, max-scale or target"
	case knativeServing:
		return "a Revision cannot be changed, so change the template of its Knative Service, which makes a new one"
	case flaggerGroup:
		return "change the original, which Flagger copies at each promotion, or autoscalerRef.primaryScalerReplicas"
	}
	return "make the change there"
}

func placeOf(object string, d *snapshot.Delivery) string {
	if d.Tool == "" {
		return fmt.Sprintf("%s is applied by %s: make the change in what it applies. "+
			"Its next apply would undo an edit by hand, or fail on it.", object, d.Applier)
	}
	manages := fmt.Sprintf("%s manages %s", d.Tool, object)
	if d.Unit != "" {
		manages += " (" + d.Unit + ")"
	}
	const inChart = ": make the change in the chart or its values, and upgrade the release. "
	const conflict = "stops half applied, unless it has --force-conflicts."
	switch {
	case d.Tool == snapshot.AddonManager:
		return manages + " and undoes edits to it: make the change in the add-on's settings."
	case d.Restores():
		return manages + ": make the lasting change in Git, or the next sync undoes it."
	case d.Applier != "":
		return manages + inChart + "After an edit by hand, the next upgrade " + conflict
	case d.ApplierUnknown:
		return manages + inChart + "If Helm 4 installed it, the next upgrade after an edit by hand " + conflict
	}
	return manages + ": make the lasting change in the chart or its values, or the next upgrade undoes it."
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
		f = f.and("Make the change in %s, since KEDA undoes edits to its HPA.", name)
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

// Scale is a fix that sets the target's replica count. A deployment tool is in the way only if it sets the count too.
func (p *Planner) Scale(f Fix, replicas int32) Fix {
	if w := p.Target.Workload; w != nil && w.Owner == (snapshot.Ref{}) && countIsNotDelivered(w) {
		return f.Run(p.ScaleTo(replicas))
	}
	return p.OnTarget(f, p.ScaleTo(replicas))
}

// countIsNotDelivered reports whether a workload's count is known to come from elsewhere than its manifest.
func countIsNotDelivered(w *snapshot.Workload) bool {
	if w.Delivery != nil && w.Delivery.Applier != "" {
		return !slices.Contains(w.Writers, w.Delivery.Applier)
	}
	mayDeliver := func(writer string) bool {
		scales := writer == "kubectl" || prose.Mentions(writer, "keda", "flagger", "rollouts-controller")
		return !scales && !isByHand(writer)
	}
	return len(w.Writers) > 0 && !slices.ContainsFunc(w.Writers, mayDeliver)
}
