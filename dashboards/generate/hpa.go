package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const (
	inNamespace = inCluster + ", " + namespaceLabel + `="$namespace"`
	oneHPA      = inNamespace + `, horizontalpodautoscaler="$hpa"`
)

func hpaBoard() *board {
	hpa := newBoard(hpaUID, "HPA Doctor / HPA", "One HorizontalPodAutoscaler: its problems, replicas and metrics.")
	hpa.WithVariable(namespaceVariable())
	hpa.WithVariable(labelVariable("hpa", "HPA", "hpa_doctor_broken{"+inNamespace+"}", "horizontalpodautoscaler"))
	hpa.Link(link("Fleet", "/d/"+fleetUID+"?"+sameCluster))
	hpa.Link(link("Status page", doctorURL+"/hpas/${namespace}/${hpa}").TargetBlank(true))

	addHPAState(hpa)
	hpa.WithPanel(problemTable(oneHPA).Height(5))
	hpa.WithPanel(problemTimeline().Span(24).Height(5))
	// These two share a width, so that a gap between the lines sits above what caused it.
	hpa.WithPanel(replicasGraph().Span(24))
	hpa.WithPanel(holdTimeline().Span(24).Height(5))
	hpa.WithPanel(driftGraph().Span(8))
	addHPAMetrics(hpa)
	return hpa
}

func problems(severity string) string {
	return fmt.Sprintf(`hpa_doctor_problem{%s, severity=%q}`, oneHPA, severity)
}

func addHPAState(hpa *board) {
	worst := query(fmt.Sprintf("max(2 * hpa_doctor_broken{%s} or %s)", oneHPA, problems("warning")))
	health := states{"0": {"healthy", "green"}, "1": {"impaired", "orange"}, "2": {"broken", "red"}}
	hpa.WithPanel(number("State", "Broken means a critical problem, and impaired a warning.", worst).
		Mappings(health.mappings()))

	target := query(gauge("info", oneHPA, "target_kind, target_name")).LegendFormat("{{target_kind}} {{target_name}}")
	hpa.WithPanel(number("Target", "What the HPA scales.", target).TextMode(common.BigValueTextModeName).Span(12))

	scaleError := query(gauge("scale_subresource_error", oneHPA, ""))
	hpa.WithPanel(number("Scale subresource", "Whether the target's scale can be read, used and written.", scaleError).
		Mappings(states{"0": {"works", "green"}, "1": {"fails", "red"}}.mappings()))
}

func problemTimeline() *statetimeline.PanelBuilder {
	ranked := fmt.Sprintf("max by (reason) (3 * %s or 2 * %s or %s)",
		problems("critical"), problems("warning"), problems("info"))
	severities := states{"1": {"info", "blue"}, "2": {"warning", "orange"}, "3": {"critical", "red"}}
	return timeline("Problem timeline", "When each reason showed.", overTime(ranked, "{{reason}}"), severities)
}

func replicasGraph() *timeseries.PanelBuilder {
	const about = "Proposed is what the metrics ask for, before windows, policies and bounds. " +
		"Desired is what the controller decided. Current is the target's live pods, Pending ones included."
	panel := stepGraph("Replicas", about).Min(0)
	dashed := properties{{Id: "custom.lineStyle", Value: options{"fill": "dash", "dash": []int{10, 10}}}}
	for i, line := range []struct {
		name, color string
		style       properties
	}{
		{"max", "gray", dashed},
		{"min", "gray", dashed},
		{"proposed", "purple", dashed},
		{"desired", "orange", nil},
		{"current", "blue", nil},
		{"ready", "green", nil},
	} {
		refID := string(rune('A' + i))
		color := dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &line.color}
		panel.WithTarget(overTime(gauge(line.name+"_replicas", oneHPA, ""), line.name).RefId(refID))
		panel.OverrideByName(line.name, append(properties{{Id: "color", Value: color}}, line.style...))
	}
	return panel
}

func holdTimeline() *statetimeline.PanelBuilder {
	const about = "What kept the count where it was. A gap means that there was no decision to explain."
	holds := overTime("group by (held_by) (hpa_doctor_proposed_replicas{"+oneHPA+"})", "{{held_by}}")
	return timeline("Held by", about, holds, states{"1": {"held", "purple"}})
}

func driftGraph() *timeseries.PanelBuilder {
	const about = "Desired minus current replicas. Lasting above 0, the pods that the HPA asks for do not exist."
	return stepGraph("Drift", about).
		WithTarget(overTime(gauge("replica_drift", oneHPA, ""), "drift")).
		AxisCenteredZero(true).AxisSoftMin(-1).AxisSoftMax(1).FillOpacity(20)
}

func addHPAMetrics(hpa *board) {
	const (
		byMetric = "metric_index, metric_type, metric_name"
		name     = "{{metric_index}}: {{metric_name}} ({{metric_type}})"
	)
	dashedLine := common.NewGraphThresholdsStyleConfigBuilder().Mode(common.GraphThresholdsStyleModeDashed)
	hpa.WithPanel(graph("Metrics against their targets", "100% is the target. A gap means that the value was unknown.").
		WithTarget(overTime(gauge("metric_target_ratio", oneHPA, byMetric), name)).
		Span(8).Unit("percentunit").Min(0).AxisSoftMax(1.2).
		Thresholds(colorFromOne("transparent", "orange")).ThresholdsStyle(dashedLine))

	unknown := overTime(gauge("metric_unknown", oneHPA, byMetric), name)
	knowledge := states{"0": {"known", "green"}, "1": {"unknown", "red"}}
	const about = "Where kubectl prints <unknown>, or a value left over from an earlier sync."
	hpa.WithPanel(timeline("Unknown metrics", about, unknown, knowledge).Span(8))
}
