package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

var kedaChecks = []check{scalerPaused, scalerFailing, scalerOperatorDown, wrongAdapter, scalerOutOfSync}

func isExternal(m *snapshot.Metric) bool { return m.Type == snapshot.ExternalMetric }

// asleep reports whether the target is at zero, from where only KEDA takes it.
func (v *facts) asleep() bool {
	if v.state == snapshot.TargetReadable {
		return v.wanted == 0
	}
	return v.complains(scalingDisabled)
}

func scalerPaused(v *facts) []finding {
	if !v.throughScaler() {
		return nil
	}
	s := v.Scaler
	var found []finding
	for _, pause := range s.Pauses {
		f := finding{reason: reason.ScalerPaused, scope: anyMetric, culprit: s.Name, needs: snapshot.ScaledObjects}
		f.Since = v.HPA.SpecWritten.Time()
		holds := "keeps " + v.targetName() + " at the count that it has, whatever the load"
		switch pause {
		case snapshot.PausedReplicas:
			holds = fmt.Sprintf("holds %s at %s replicas, whatever the load", v.targetName(), s.PausedAt)
		case snapshot.PausedScaleOut:
			holds = "keeps " + v.targetName() + " from scaling out"
		case snapshot.PausedScaleIn:
			holds, f.scope = "keeps "+v.targetName()+" from scaling in", 0
		}
		if s.Stopped() && !v.isManifest() {
			f.scope, f.ends = everything, true
		}
		f.message = fmt.Sprintf("ScaledObject %s has the annotation %s, which %s.", s.Name, pause, holds)
		remedy := advise("Nothing, if that is intended. To resume, take the annotation off ScaledObject %s.", s.Name)
		f.fix = v.onScaler(remedy, v.kubectl("annotate", v.scalerResource(), string(pause)+"-"))
		found = append(found, f)
	}
	return found
}

func scalerOperatorDown(v *facts) []finding {
	operator, external := v.Operator, v.scopeOf(isExternal)
	stranded := v.HPA.Missing || v.asleep()
	// The HPA controller reads cpu and memory without KEDA.
	if !operator.Down || external == 0 && !stranded || v.isManifest() {
		return nil
	}
	f := finding{
		reason: reason.ScalerOperatorDown, severity: byMetric, scope: waking | external,
		culprit: operator.String(), needs: snapshot.Pods,
		Timing: Timing{Since: max(operator.Since, v.HPA.Created).Time()},
	}
	state, look := "has no pod", kubectl{"describe", "deployment/" + operator.Name, "-n", operator.Namespace}
	if len(operator.Pods) > 0 {
		state = "has no ready pod: " + describeUnready(operator.Pods)
		look = kubectl{"describe", "pods", "--selector=app=" + operator.Name, "-n", operator.Namespace}
	}
	f.message = fmt.Sprintf("KEDA's operator %s %s. No trigger is read, "+
		"and the ScaledObject's conditions are left over.",
		operator, state)
	if stranded {
		f.severity, f.message = reason.Critical, f.message+" Nothing scales or wakes "+v.targetName()+"."
	}
	f.fix = advise("Get the pods of %s running and ready. Start with %s.", operator, v.mention(look))
	return []finding{f}
}

func wrongAdapter(v *facts) []finding {
	api := v.APIs[snapshot.ExternalAPI]
	if !v.HPA.OwnedByKEDA() || !api.Available() || api.Service.Service.Name == "" || api.Service.IsKEDA() {
		return nil
	}
	service := api.Service.Service
	return v.eachMetric(func(m *metric) []finding {
		// These words are KEDA's own, so its adapter answers, under whatever name.
		fromKEDA := mentions(m.message, "encountered error", "no matching metrics found", "rpc error")
		if !isExternal(m.Metric) || !m.failing || fromKEDA || m.complaint() == forbidden {
			return nil
		}
		return []finding{{
			reason: reason.WrongAdapter, severity: byMetric, culprit: service.String(),
			needs: snapshot.APIServices, Timing: v.sinceAPIUp(m),
			message: fmt.Sprintf("APIService %s leads to Service %s, which is not KEDA's, "+
				"so KEDA's metrics never reach the HPA.",
				api.Service.Name, service),
			fix: advise("A cluster has one external metrics API. Find which HPAs need %s, move them to KEDA triggers, "+
				"switch that product's adapter off, and reinstall KEDA's APIService.", service),
		}}
	})
}
