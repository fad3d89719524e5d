package diagnose

import (
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// The condition reasons that checks read.
const (
	failedGetScale    = "FailedGetScale"
	failedUpdateScale = "FailedUpdateScale"
	scalingDisabled   = snapshot.ScalingDisabled
	invalidSelector   = "InvalidSelector"
	ambiguousSelector = "AmbiguousSelector"
)

// facts is the evidence, with the few readings of it that many checks share.
type facts struct {
	*snapshot.Evidence
	status *snapshot.Status
	// state is the target's state: from the objects, or from the controller's words where they are all there is.
	state   snapshot.TargetState
	metrics []metric
	// realPods means that Pods holds pods that exist, not predictions.
	realPods bool
	// live and ready count the target's own pods.
	live, ready int32
	// wanted is the replica count that the target has been given.
	wanted       int32
	decision     decision
	quotaCeiling *quotaCeiling
	// kubectlFlags make a printed command reach the cluster that the evidence is from.
	kubectlFlags []string
}

func newFacts(e *snapshot.Evidence, kubectlFlags []string) *facts {
	v := &facts{Evidence: e, status: &e.HPA.Status, wanted: e.Target.Scale.Spec, kubectlFlags: kubectlFlags}
	v.state, v.metrics = v.targetState(), readMetrics(e)
	predicted := slices.ContainsFunc(e.Pods, func(p snapshot.SelectedPod) bool { return p.Predicted })
	v.realPods = e.PodsKnown() && !predicted
	for _, pod := range e.Pods {
		if pod.Own && pod.Live() {
			v.live++
			if pod.Ready {
				v.ready++
			}
		}
	}
	if v.probedBefore(v.status.LastScale.Time()) {
		v.wanted = v.status.Desired
	}
	v.decide()
	v.quotaCeiling = v.lowestCeiling()
	return v
}

// probedBefore reports whether the target's scale may have been read before something that the status stamps.
func (v *facts) probedBefore(stamp time.Time) bool {
	return !v.Target.ReadAt.IsZero() && !stamp.IsZero() && v.Target.ReadAt.Before(stamp.Add(time.Second))
}

// complains reports whether ScalingActive is false for a reason, and not left over from before the target was lost.
func (v *facts) complains(failure string) bool {
	return v.status.Active.Failed(failure) && !v.status.Able.Failed(failedGetScale)
}

// statusChanged is the last moment at which the controller is known to have been at work.
func (v *facts) statusChanged() time.Time {
	return latest(v.Past.StatusChanged, v.HPA.StatusWritten.Time(), v.status.LastScale.Time())
}

// isManifest reports whether the HPA has yet to meet a cluster.
func (v *facts) isManifest() bool {
	scalerHasStatus := v.Scaler != nil && v.Scaler.Ready.Status != ""
	return v.Offline && v.HPA.Created == 0 && !v.status.Written() && !scalerHasStatus
}

// lacksHPA is true of a ScaledObject in a cluster for which KEDA has made no HPA.
func (v *facts) lacksHPA() bool { return v.HPA.Missing && !v.isManifest() }

// targetName is such as "Deployment web".
func (v *facts) targetName() string {
	if v.Target.Kind.Kind == "" {
		return v.HPA.Target.String()
	}
	return v.Target.Kind.Kind + " " + v.HPA.Target.Name
}

// isCustom reports whether an operator, not Kubernetes itself, turns the target's replicas into pods.
func (v *facts) isCustom() bool { return v.Target.Kind.Group != "apps" && v.Target.Kind.Group != "" }

func (v *facts) ignores(r reason.Reason) bool {
	named := func(name string) bool { return strings.EqualFold(name, string(r)) }
	return slices.ContainsFunc(v.HPA.Ignore, named) ||
		v.Scaler != nil && slices.ContainsFunc(v.Scaler.HPA().Ignore, named) ||
		v.Namespace != nil && slices.ContainsFunc(v.Namespace.Ignore, named)
}

// honoursPodLevel reports whether the controller divides by pod-level requests.
func (v *facts) honoursPodLevel() bool { return v.Since(34) }

// podsChanged is when a selected pod last came, went or changed readiness, as far as those still here tell.
func (v *facts) podsChanged() time.Time {
	var last snapshot.Stamp
	for _, pod := range v.Pods {
		last = max(last, pod.Created, pod.ReadyChanged)
	}
	return last.Time()
}

func (v *facts) hpaPosition() snapshot.Position {
	if v.HPA.File == nil {
		return snapshot.Position{}
	}
	return v.HPA.File.Start
}

func (v *facts) refPosition() snapshot.Position {
	if v.HPA.File == nil {
		return snapshot.Position{}
	}
	return v.HPA.File.Target
}
