package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// sinceAPIUp dates a failure that presumes a working API: the complaint may be older than its return.
func sinceAPIUp(v *facts, m *explain.Metric) Timing {
	if service := v.APIs[m.API()].Service; service != nil {
		return Timing{Since: times.Latest(m.Since, service.Available.Changed.Time())}
	}
	return Timing{Since: m.Since}
}

var adapterSuggestions = [...]string{
	snapshot.ResourceAPI: "Install metrics-server, which registers the APIService v1beta1.metrics.k8s.io.",
	snapshot.CustomAPI: "Install an adapter that serves custom.metrics.k8s.io, such as prometheus-adapter, " +
		"with a rule for this metric.",
	snapshot.ExternalAPI: "Install an adapter that serves external.metrics.k8s.io, " +
		"such as KEDA or prometheus-adapter with external rules.",
}

// needsNoAdapter reports whether GKE's controller reads the metric by itself.
func needsNoAdapter(m *explain.Metric) bool {
	return strings.HasPrefix(m.Name, "autoscaling.googleapis.com|") || strings.HasPrefix(m.Name, "autoscaling.gke.io|")
}

// worksWithoutAPI reports whether the controller has a value that is no older than the API's
// outage, as a platform's controller with a pipeline of its own does.
func worksWithoutAPI(v *facts, m *explain.Metric) bool {
	service := v.APIs[m.API()].Service
	return m.Value.Known && (service == nil || !v.StatusChanged().Before(service.Available.Changed.Time()))
}

// metricsAPIDown goes by the APIService, and by the controller's words only where that cannot be read.
func metricsAPIDown(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		api, said := v.APIs[m.API()], m.Complaint()
		f := finding{severity: byMetric, scope: waking, culprit: m.API().Group(), needs: snapshot.APIServices}
		f.Since = m.Since
		saidAbsent := said == explain.NoSuchAPI || said == explain.BareNotFound && m.FromSamples()
		switch {
		case worksWithoutAPI(v, m) || needsNoAdapter(m):
			return nil
		case api.Known && api.Service == nil, !api.Known && saidAbsent:
			f.reason, f.fix = reason.MetricsAPINotRegistered, remedy.Advise("%s", adapterSuggestions[m.API()])
			f.message = fmt.Sprintf("No APIService serves %s/%s, which %s needs.",
				m.API().Group(), m.API().Versions()[0], m.Label())
		case api.Known && !api.Available():
			f.reason, f.culprit = reason.MetricsAPIUnavailable, api.Service.Name
			if service := api.Service.Service; service.Name != "" { // one adapter may serve two APIs
				f.cause.Key = service.String()
			}
			f.message, f.fix = describeOutage(v, api.Service)
			if changed := api.Service.Available.Changed; changed != 0 {
				f.Since = max(changed, v.HPA.Created).Time()
			}
		case !api.Known && said == explain.APIUnavailable:
			f.reason = reason.MetricsAPIUnavailable
			f.message = fmt.Sprintf("The API server cannot reach %s: %s.", m.API().Group(), prose.Quoted(m.Message))
			f.fix = remedy.Advise("Find the Service behind %s with %s, and repair its pods.",
				m.API().Group(), v.fix.Mention(remedy.Command{"get", "apiservices"}))
		default:
			return nil
		}
		return []finding{f}
	})
}

func describeOutage(v *facts, api *snapshot.APIService) (string, remedy.Fix) {
	service := api.Service
	if service.Name == "" {
		return fmt.Sprintf("APIService %s is registered and does not answer discovery.", api.Name),
			remedy.Advise("Find its Service and the aggregator's reason with %s, and repair the pods behind it.",
				v.fix.Mention(remedy.Command{"describe", "apiservice/" + api.Name}))
	}
	message := fmt.Sprintf("APIService %s, served by Service %s, is not Available: %s, %s.",
		api.Name, service, api.Available.Reason, prose.Quoted(api.Available.Message))
	switch api.Available.Reason {
	case "ServiceNotFound":
		return message, remedy.Advise("Reinstall the adapter that owns Service %s. If it was removed on purpose, "+
			"point APIService %s at its successor.", service, api.Name)
	case "FailedDiscoveryCheck":
		return message, remedy.Advise("Let the API server reach the pods of Service %s: look at firewalls, "+
			"NetworkPolicies and their certificate.", service)
	}
	return message, remedy.Advise("Get the pods behind Service %s ready, on the port that the APIService names. "+
		"Start with %s.", service,
		v.fix.Mention(remedy.Command{"describe", "service/" + service.Name, "-n", service.Namespace}))
}

var deniedUser = regexp.MustCompile(`User "([^"]+)"`)

func metricsAPIForbidden(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Complaint() != explain.Forbidden {
			return nil
		}
		user, group := cmp.Or(prose.Extract(deniedUser, m.Message), "the HPA controller"), m.API().Group()
		fix := remedy.Advise("Grant %s get and list on every resource of %s.", user, group)
		// Any other name is not the controller's own: the adapter has lost track of who is asking.
		if strings.HasSuffix(user, "horizontal-pod-autoscaler") || user == "system:"+controllerName {
			role := "hpa-controller-reads-" + group
			fix = fix.Run(
				remedy.Command{"create", "clusterrole", role, "--verb=get,list", "--resource=*." + group},
				remedy.Command{"create", "clusterrolebinding", role, "--clusterrole=" + role, "--user=" + user})
		} else {
			fix.Advice += " Do so only if that is the identity that the HPA controller runs as. If not, " +
				"repair the adapter's request-header authentication."
		}
		return []finding{{
			reason: reason.MetricsAPIForbidden, severity: byMetric, culprit: user, fix: fix, needs: snapshot.Events,
			Timing: Timing{Since: m.Since},
			message: fmt.Sprintf("The HPA controller asks as %s, which may not read %s. The metric itself may be fine.",
				user, group),
		}}
	})
}
