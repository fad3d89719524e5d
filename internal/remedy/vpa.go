package remedy

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// StopVPA is the fix for a VPA that rewrites the request that a metric divides by.
func (p *Planner) StopVPA(vpa *snapshot.VPA, m *explain.Metric) Fix {
	fix := Advise("Set updateMode to Off in VPA %s, so that it only recommends. To keep it active, "+
		"take %s out of its controlledResources or give the HPA an AverageValue target.", vpa.Name, m.Name)
	if !p.templateSuffices() {
		fix.Advice = fmt.Sprintf("First put the requests that the pods need into the template of %s: "+
			"without the VPA, new pods get only those. Then: %s", p.TargetName(), fix.Advice)
		return fix.On("VPA "+vpa.Name, vpa.Owner, vpa.Delivery)
	}
	off := Object{"spec": Object{"updatePolicy": Object{"updateMode": "Off"}}}
	return fix.On("VPA "+vpa.Name, vpa.Owner, vpa.Delivery, p.Patch(snapshot.VPAs.Name()+"/"+vpa.Name, "merge", off))
}

// templateSuffices reports whether the template is known to request CPU or memory, and no less than any pod has now.
func (p *Planner) templateSuffices() bool {
	w := p.Target.Workload
	if w == nil || w.Template == nil {
		return false
	}
	for _, written := range w.Template {
		if written.Requests.CPU <= 0 && written.Requests.Memory <= 0 {
			return false
		}
		for _, pod := range p.Pods {
			running := pod.Container(written.Name)
			if !pod.Own || running == nil {
				continue
			}
			if running.Requests.CPU > written.Requests.CPU || running.Requests.Memory > written.Requests.Memory {
				return false
			}
		}
	}
	return true
}
