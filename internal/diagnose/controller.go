package diagnose

import (
	"fmt"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/times"
)

const controllerName = "kube-controller-manager"

// controllerIsQuick reports whether the controller has lately been seen to get round all HPAs in good time.
func controllerIsQuick(v *facts) bool {
	return v.Now.Sub(v.trend.Controller.LastQuickRound) < v.trend.Controller.RoundLimit
}

// controllerIsWriting reports whether any HPA's status shows the controller at work just now.
func controllerIsWriting(v *facts) bool {
	const aboutASync = 20 * time.Second
	lately := min(v.trend.Controller.RoundLimit/2, aboutASync)
	if v.trend.Controller.SlowRound > 0 { // workers that wait on a metrics API write in bursts
		lately = v.trend.Controller.RoundLimit
	}
	return v.Now.Sub(v.trend.Controller.LastWrite) < lately
}

// controllerMayBeSlow reports whether an HPA that waits may merely be waiting its turn.
func controllerMayBeSlow(v *facts) bool { return controllerIsWriting(v) && !controllerIsQuick(v) }

// lastSignOfLife is the write that restarts the wait for a controller that may yet come round, or zero.
func lastSignOfLife(v *facts) time.Time {
	if controllerIsQuick(v) {
		return time.Time{}
	}
	return v.trend.Controller.LastWrite
}

func neverReconciled(v *facts) []finding {
	statusOmitted := v.HPA.File != nil && v.HPA.File.StatusOmitted
	if v.Status.Written() || v.HPA.Missing || v.IsManifest() || statusOmitted {
		return nil
	}
	created := v.HPA.Created.Time()
	if controllerMayBeSlow(v) {
		return controllerSlow(v, lag{message: "This HPA still waits for its first sync."}, created)
	}
	return []finding{{
		reason: reason.NeverReconciled, scope: everything, culprit: controllerName,
		message: "No controller has written this HPA's status since it was created, so nothing scales " +
			v.TargetName() + ".",
		fix: unlessPassedOver(v, remedy.Advise("Check that %s runs and that its --controllers flag includes "+
			"horizontalpodautoscaling. On a managed cluster, take it to the provider. "+
			"No change to the HPA mends this.", controllerName)),
		Timing: Timing{Since: created, NotBefore: lastSignOfLife(v)},
	}}
}

// controllerLags needs a difference that a working controller would have written down, since there
// is no heartbeat. The statuses of the other HPAs then tell a controller that is slow from one that has stopped.
func controllerLags(v *facts) []finding {
	if v.Offline || !v.Status.Written() {
		return nil
	}
	behind, waitingSince, lags := findLag(v)
	round := v.trend.Controller.SlowRound
	switch {
	case controllerMayBeSlow(v) && round > 0 && (lags || v.Now.Sub(v.StatusChanged()) < 2*round):
		return controllerSlow(v, lag{}, time.Time{}) // the write that ends each wait does not end the problem
	case !lags:
		return nil
	case controllerMayBeSlow(v):
		return controllerSlow(v, behind, waitingSince)
	}
	return []finding{{
		reason: reason.ControllerStalled, scope: everything, culprit: controllerName, needs: behind.needs(),
		message: behind.message + " The conditions are left over from the controller's last sync.",
		fix: unlessPassedOver(v, remedy.Advise("Restart %s, and read its log for a lost leader lease, refused "+
			"status writes or a metrics API that hangs its workers. On a managed cluster, take it to the provider.",
			controllerName)),
		Timing: Timing{NotBefore: times.Latest(waitingSince, lastSignOfLife(v)), ProbedAt: behind.probedAt},
	}}
}

// controllerFellSilent is for an HPA whose own status gives no sign either way.
func controllerFellSilent(v *facts) []finding {
	silence := v.trend.Controller.Silence
	if silence == nil || !v.Status.Written() || v.AtZero() {
		return nil
	}
	return []finding{{
		reason: reason.ControllerStalled, scope: everything, culprit: controllerName,
		message: fmt.Sprintf("The values of %s changed at every sync until %s, and no HPA's status has changed since.",
			prose.Count(silence.HPAs, "HPA"), prose.ClockTime(silence.Since)),
		fix: remedy.Advise("Check that %s runs and holds its leader lease, and restart it if not. If it is well, "+
			"look for a metrics source that keeps serving its last values. "+
			"On a managed cluster, take it to the provider.", controllerName),
		Timing: Timing{Since: silence.Since, Witnessed: true},
	}}
}

// unlessPassedOver replaces advice about the whole controller when it keeps up with the other HPAs.
func unlessPassedOver(v *facts, fix remedy.Fix) remedy.Fix {
	if !controllerIsWriting(v) {
		return fix
	}
	return remedy.Advise("The controller keeps up with other HPAs, so look for what is special about this one: "+
		"a policy or webhook that refuses writes to its status, or a metric call that never returns. "+
		"%s and the log of %s tell.", v.fix.Mention(v.fix.Kubectl("describe", "hpa/"+v.HPA.Name)), controllerName)
}

func controllerSlow(v *facts, behind lag, waitingSince time.Time) []finding {
	const defaultQPS = 20
	activity := &v.trend.Controller
	message := behind.message + " The HPA controller is running: it is updating other HPAs."
	if behind.message == "" {
		message = fmt.Sprintf("The HPA controller is running, but takes about %s to come back to an HPA.",
			prose.Duration(activity.SlowRound))
	}
	fix := remedy.Advise("Raise --kube-api-qps of %s: each sync reads a scale, and the default of %d a second is "+
		"shared by all HPAs (%d seen here). If a slow metrics API holds up its workers, repair that, or raise "+
		"--concurrent-horizontal-pod-autoscaler-syncs. On a managed cluster, take it to the provider.",
		controllerName, defaultQPS, activity.HPAs)
	if activity.TimedOut != "" {
		fix = remedy.Advise("Repair the adapter behind %s: calls to it time out, and each holds up one of the "+
			"controller's few workers.", activity.TimedOut)
	}
	return []finding{{
		reason: reason.ControllerSlow, scope: everything, culprit: controllerName, needs: behind.needs(),
		message: message, fix: fix, Timing: Timing{NotBefore: waitingSince, ProbedAt: behind.probedAt},
	}}
}
