package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// adapterOf names what serves a metric's API, and the one name to look at for it.
func (v *facts) adapterOf(m *metric) (name, culprit string) {
	if service := v.APIs[m.API()].Service; service != nil && service.Service.Name != "" {
		return fmt.Sprintf("Service %s (%s)", service.Service, m.API().Group()), service.Service.String()
	}
	return "whatever serves " + m.API().Group(), m.API().Group()
}

// sinceAPIUp dates a failure that presumes a working API: the complaint may be older than its return.
func (v *facts) sinceAPIUp(m *metric) Timing {
	if service := v.APIs[m.API()].Service; service != nil {
		return Timing{Since: latest(m.since, service.Available.Changed.Time())}
	}
	return Timing{Since: m.since}
}

var adapterSuggestions = [...]string{
	snapshot.ResourceAPI: "Install metrics-server, which registers the APIService v1beta1.metrics.k8s.io.",
	snapshot.CustomAPI: "Install an adapter that serves custom.metrics.k8s.io, such as prometheus-adapter, " +
		"with a rule for this metric.",
	snapshot.ExternalAPI: "Install an adapter that serves external.metrics.k8s.io, " +
		"such as KEDA or prometheus-adapter with external rules.",
}

// needsNoAdapter reports whether GKE's controller reads the metric by itself.
func needsNoAdapter(m *metric) bool {
	return strings.HasPrefix(m.Name, "autoscaling.googleapis.com|") || strings.HasPrefix(m.Name, "autoscaling.gke.io|")
}

// worksWithoutAPI reports whether the controller has a value that is no older than the API's
// outage, as a platform's controller with a pipeline of its own does.
func (v *facts) worksWithoutAPI(m *metric) bool {
	service := v.APIs[m.API()].Service
	return m.value.Known && (service == nil || !v.statusChanged().Before(service.Available.Changed.Time()))
}

// metricsAPIDown goes by the APIService, and by the controller's words only where that cannot be read.
func metricsAPIDown(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		api, said := v.APIs[m.API()], m.complaint()
		f := finding{severity: byMetric, scope: waking, culprit: m.API().Group(), needs: snapshot.APIServices}
		f.Since = m.since
		saidAbsent := said == noSuchAPI || said == bareNotFound && m.FromSamples()
		switch {
		case v.worksWithoutAPI(m) || needsNoAdapter(m):
			return nil
		case api.Known && api.Service == nil, !api.Known && saidAbsent:
			f.reason, f.fix = reason.MetricsAPINotRegistered, advise("%s", adapterSuggestions[m.API()])
			f.message = fmt.Sprintf("No APIService serves %s/%s, which %s needs.",
				m.API().Group(), m.API().Versions()[0], m.label())
		case api.Known && !api.Available():
			f.reason, f.culprit = reason.MetricsAPIUnavailable, api.Service.Name
			f.message, f.fix = v.describeOutage(api.Service)
			if changed := api.Service.Available.Changed; changed != 0 {
				f.Since = max(changed, v.HPA.Created).Time()
			}
		case !api.Known && said == apiUnavailable:
			f.reason = reason.MetricsAPIUnavailable
			f.message = fmt.Sprintf("The API server cannot reach %s: %s.", m.API().Group(), quoted(m.message))
			f.fix = advise("Find the Service behind %s with %s, and repair its pods.",
				m.API().Group(), v.mention(kubectl{"get", "apiservices"}))
		default:
			return nil
		}
		return []finding{f}
	})
}

func (v *facts) describeOutage(api *snapshot.APIService) (string, fix) {
	service := api.Service
	if service.Name == "" {
		return fmt.Sprintf("APIService %s is registered and does not answer discovery.", api.Name),
			advise("Find its Service and the aggregator's reason with %s, and repair the pods behind it.",
				v.mention(kubectl{"describe", "apiservice/" + api.Name}))
	}
	message := fmt.Sprintf("APIService %s, served by Service %s, is not Available: %s, %s.",
		api.Name, service, api.Available.Reason, quoted(api.Available.Message))
	switch api.Available.Reason {
	case "ServiceNotFound":
		return message, advise("Reinstall the adapter that owns Service %s. If it was removed on purpose, "+
			"point APIService %s at its successor.", service, api.Name)
	case "FailedDiscoveryCheck":
		return message, advise("Let the API server reach the pods of Service %s: look at firewalls, "+
			"NetworkPolicies and their certificate.", service)
	}
	return message, advise("Get the pods behind Service %s ready, on the port that the APIService names. "+
		"Start with %s.", service,
		v.mention(kubectl{"describe", "service/" + service.Name, "-n", service.Namespace}))
}

var deniedUser = regexp.MustCompile(`User "([^"]+)"`)

func metricsAPIForbidden(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if m.complaint() != forbidden {
			return nil
		}
		user, group := cmp.Or(extract(deniedUser, m.message), "the HPA controller"), m.API().Group()
		remedy := advise("Grant %s get and list on every resource of %s.", user, group)
		// Any other name is not the controller's own: the adapter has lost track of who is asking.
		if strings.HasSuffix(user, "horizontal-pod-autoscaler") || user == "system:"+controllerName {
			role := "hpa-controller-reads-" + group
			remedy = remedy.run(
				kubectl{"create", "clusterrole", role, "--verb=get,list", "--resource=*." + group},
				kubectl{"create", "clusterrolebinding", role, "--clusterrole=" + role, "--user=" + user})
		} else {
			remedy.advice += " Do so only if that is the identity that the HPA controller runs as. If not, " +
				"repair the adapter's request-header authentication."
		}
		return []finding{{
			reason: reason.MetricsAPIForbidden, severity: byMetric, culprit: user, fix: remedy, needs: snapshot.Events,
			Timing: Timing{Since: m.since},
			message: fmt.Sprintf("The HPA controller asks as %s, which may not read %s. The metric itself may be fine.",
				user, group),
		}}
	})
}

func metricNotFound(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		f := finding{reason: reason.MetricNotFound, severity: byMetric, culprit: m.Name, needs: snapshot.Events}
		switch said := m.complaint(); {
		case m.FromSamples() && !isServed(m.Name) && !m.value.Known:
			f.message = fmt.Sprintf("The resource metrics API carries only cpu and memory, and the metric asks for %q.",
				m.Name)
			f.fix = v.onHPA(advise("Name cpu or memory, in lower case, or get %s from an adapter as a Pods metric.",
				m.Name))
			f.Since = v.HPA.SpecWritten.Time()
		case !m.FromSamples() && (said == noValues || said == bareNotFound || said == noUsableValues):
			adapter, _ := v.adapterOf(m)
			f.message = fmt.Sprintf("There is no value for %s from %s: %s.", m.label(), adapter, quoted(m.message))
			f.fix = advise("Check that this is the adapter you mean, since each API has only one. "+
				"Then check the name and selector of %s against its rules, and that the series exists at the source.",
				m.Name)
			f.Timing = v.sinceAPIUp(m)
		default:
			return nil
		}
		return []finding{f}
	})
}

func metricQueryFailed(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		said, up := m.complaint(), v.APIs[m.API()].Available()
		soundsDown := said == apiUnavailable || said == bareNotFound && m.FromSamples()
		if said != queryFailed && (!up || !soundsDown) {
			return nil
		}
		adapter, culprit := v.adapterOf(m)
		if !m.FromSamples() {
			culprit = m.Name
		}
		f := finding{reason: reason.MetricQueryFailed, severity: byMetric, culprit: culprit, needs: snapshot.Events}
		f.message = fmt.Sprintf("The query for %s fails at %s: %s.", m.label(), adapter, quoted(m.message))
		f.fix = advise("Read the log of the pods behind %s, and repair the query for %s or its source.",
			adapter, m.Name)
		if said == apiUnavailable {
			f.fix = advise("The APIService is Available as long as one pod answers. "+
				"Check that all the endpoints of %s are the adapter's own pods and can serve, and read their logs.",
				adapter)
		}
		f.Timing = v.sinceAPIUp(m)
		return []finding{f}
	})
}
