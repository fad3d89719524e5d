package diagnose

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func wrongAdapter(v *facts) []finding {
	api := v.APIs[snapshot.ExternalAPI]
	if !v.HPA.OwnedByKEDA() || !api.Available() || api.Service.Service.Name == "" || api.Service.IsKEDA() {
		return nil
	}
	service := api.Service.Service
	return v.eachMetric(func(m *explain.Metric) []finding {
		// These words are KEDA's own, so its adapter answers, under whatever name.
		fromKEDA := prose.Mentions(m.Message, "encountered error", "no matching metrics found", "rpc error")
		if !isExternal(m.Metric) || !m.Failing || fromKEDA || m.Complaint() == explain.Forbidden {
			return nil
		}
		return []finding{{
			reason: reason.WrongAdapter, severity: byMetric, culprit: service.String(),
			needs: snapshot.APIServices, Timing: sinceAPIUp(v, m),
			message: fmt.Sprintf("APIService %s leads to Service %s, which is not KEDA's, "+
				"so KEDA's metrics never reach the HPA.",
				api.Service.Name, service),
			fix: remedy.Advise("A cluster has one external metrics API. Find which HPAs need %s, move them to KEDA "+
				"triggers, switch that product's adapter off, and reinstall KEDA's APIService.", service),
		}}
	})
}
