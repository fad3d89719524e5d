package manifest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// noteFleeting tells of test and hook pods that were left out although an HPA would select them.
func (r *reader) noteFleeting(cluster *store.Cluster, fleeting []*object) {
	if len(fleeting) == 0 {
		return
	}
	probes := cluster.Probes()
	slices.SortFunc(probes, func(a, b store.Probe) int { return strings.Compare(a.HPA.Name, b.HPA.Name) })
	selectors := make([]labels.Selector, len(probes))
	for i, probe := range probes {
		selectors[i], _ = labels.Parse(probe.Selector)
	}
	for _, o := range fleeting {
		for i, probe := range probes {
			if probe.HPA.Namespace == o.namespace && selectors[i] != nil && probe.Selector != "" && selectors[i].Matches(labels.Set(o.pods.labels)) {
				r.note(o.at, "%s: left out as a test or hook, but HPA %s counts its pod for as long as that exists; give it labels of its own", o.Ref, probe.HPA.Name)
				break
			}
		}
	}
}

// noteUnreached tells of what the user may well expect to be checked, and is not.
func (r *reader) noteUnreached(objects []*object) {
	present, homes := map[identity]bool{}, map[snapshot.Ref]string{}
	for _, o := range objects {
		if present[o.identity] = true; !o.dump {
			homes[o.Ref] = o.namespace
		}
	}
	var scalers []string
	for _, o := range objects {
		switch trimmed := o.trimmed.(type) {
		case *snapshot.ScaledObject:
			if !o.dump {
				scalers = append(scalers, o.String())
			}
		case *snapshot.HPA:
			// Charts often give a namespace to some of their objects only.
			if home := homes[trimmed.Target]; home != "" && !present[identity{o.namespace, trimmed.Target}] {
				hint := ""
				if o.namespace == r.namespace {
					hint = "; to put objects with no namespace there, pass -n " + home
				} else if home == r.namespace {
					hint = "; to put objects with no namespace with the HPA, pass -n " + o.namespace
				}
				r.note(trimmed.File.Target, "HPA %s is in namespace %s, and %s is in %s%s", o.Name, o.namespace, trimmed.Target, home, hint)
			}
		}
	}
	if len(scalers) > 0 {
		r.note(report.Position{}, "not checked: %s; KEDA makes such HPAs in the cluster", andOthers(scalers[0], len(scalers)-1))
	}
}

func andOthers(first string, others int) string {
	if others == 0 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, others)
}
