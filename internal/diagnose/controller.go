package diagnose

import (
	"fmt"
	"time"

	"hpa-doctor/internal/reason"
)

const controllerName = "kube-controller-manager"

var controllerChecks = []check{neverReconciled, controllerLags}

// controllerIsQuick reports whether the controller has lately been seen to get round all HPAs in good time.
func (v *facts) controllerIsQuick() bool {
	return v.Now.Sub(v.Past.Controller.LastQuickRound) < v.Grace
}

// controllerIsWriting reports whether any HPA's status shows the controller at work just now.
func (v *facts) controllerIsWriting() bool {
	const aboutASync = 20 * time.Second
	lately := min(v.Grace/2, aboutASync)
	if v.Past.Controller.SlowRound > 0 { // workers that wait on a metrics API write in bursts
		lately = v.Grace
	}
	return v.Now.Sub(v.Past.Controller.LastWrite) < lately
}

// controllerMayBeSlow reports whether an HPA that waits may merely be waiting its turn.
func (v *facts) controllerMayBeSlow() bool { return v.controllerIsWriting() && !v.controllerIsQuick() }

// lastSignOfLife is the write that restarts the wait for a controller that may yet come round, or zero.
func (v *facts) lastSignOfLife() time.Time {
	if v.controllerIsQuick() {
		return time.Time{}
	}
	return v.Past.Controller.LastWrite
}

func neverReconciled(v *facts) []finding {
	statusOmitted := v.HPA.File != nil && v.HPA.File.StatusOmitted
	if v.status.Written() || v.HPA.Missing || v.isManifest() || statusOmitted {
		return nil
	}
	created := v.HPA.Created.Time()
	if v.controllerMayBeSlow() {
		return v.controllerSlow(lag{message: "This HPA still waits for its first sync."}, created)
	}
	return []finding{{
		reason: reason.NeverReconciled, scope: everything, culprit: controllerName,
		message: "No controller has written this HPA's status since it was created, so nothing scales " +
			v.targetName() + ".",
		fix: v.unlessPassedOver(advise("Check that %s runs and that its --controllers flag includes "+
			"horizontalpodautoscaling. On a managed cluster, take it to the provider. "+
			"No change to the HPA mends this.", controllerName)),
		Timing: Timing{Since: created, NotBefore: v.lastSignOfLife()},
	}}
}

// controllerLags needs a difference that a working controller would have written down, since there
// is no heartbeat. The statuses of the other HPAs then tell a controller that is slow from one that has stopped.
func controllerLags(v *facts) []finding {
	if v.Offline || !v.status.Written() {
		return nil
	}
	behind, waitingSince, lags := v.findLag()
	round := v.Past.Controller.SlowRound
	switch {
	case v.controllerMayBeSlow() && round > 0 && (lags || v.Now.Sub(v.statusChanged()) < 2*round):
		return v.controllerSlow(lag{}, time.Time{}) // the write that ends each wait does not end the problem
	case !lags:
		return nil
	case v.controllerMayBeSlow():
		return v.controllerSlow(behind, waitingSince)
	}
	return []finding{{
		reason: reason.ControllerStalled, scope: everything, culprit: controllerName, needs: behind.needs(),
		message: behind.message + " The conditions are left over from the controller's last sync.",
		fix: v.unlessPassedOver(advise("Restart %s, and read its log for a lost leader lease, refused status writes "+
			"or a metrics API that hangs its workers. On a managed cluster, take it to the provider.", controllerName)),
		Timing: Timing{NotBefore: latest(waitingSince, v.lastSignOfLife()), ProbedAt: behind.probedAt},
	}}
}

// unlessPassedOver replaces advice about the whole controller when it keeps up with the other HPAs.
func (v *facts) unlessPassedOver(remedy fix) fix {
	if !v.controllerIsWriting() {
		return remedy
	}
	return advise("The controller keeps up with other HPAs, so look for what is special about this one: "+
		"a policy or webhook that refuses writes to its status, or a metric call that never returns. "+
		"%s and the log of %s tell.", v.mention(v.kubectl("describe", "hpa/"+v.HPA.Name)), controllerName)
}

func (v *facts) controllerSlow(behind lag, waitingSince time.Time) []finding {
	const defaultQPS = 20
	activity := &v.Past.Controller
	message := behind.message + " The controller lives: it is writing the statuses of other HPAs."
	if behind.message == "" {
		message = fmt.Sprintf("The controller lives, and takes about %s to come back to an HPA.",
			duration(activity.SlowRound))
	}
	remedy := advise("Raise --kube-api-qps of %s: each sync reads a scale, and the default of %d a second is shared "+
		"by all HPAs (%d seen here). If a slow metrics API holds up its workers, repair that, or raise "+
		"--concurrent-horizontal-pod-autoscaler-syncs. On a managed cluster, take it to the provider.",
		controllerName, defaultQPS, activity.HPAs)
	if activity.TimedOut != "" {
		remedy = advise("Repair the adapter behind %s: calls to it time out, and each holds up one of the "+
			"controller's few workers.", activity.TimedOut)
	}
	return []finding{{
		reason: reason.ControllerSlow, scope: everything, culprit: controllerName, needs: behind.needs(),
		message: message, fix: remedy, Timing: Timing{NotBefore: waitingSince, ProbedAt: behind.probedAt},
	}}
}
