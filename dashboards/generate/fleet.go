package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const (
	inNamespaces = inCluster + ", " + namespaceLabel + `=~"$namespace"`
	sourcesUp    = "min by (source) (hpa_doctor_source_up{" + inCluster + "})"
)

// Every query merges the exporter's replicas, by HPA, before it counts.
func fleetBoard() *board {
	fleet := newBoard(fleetUID, "HPA Doctor / Fleet", "Which HorizontalPodAutoscalers are broken, and why.")
	fleet.WithVariable(allowAll(namespaceVariable()))
	holds := labelVariable("held_by", "Held by", "hpa_doctor_proposed_replicas{"+inCluster+"}", "held_by")
	fleet.WithVariable(allowAll(holds))
	fleet.Link(link("Status page", doctorURL+"/").TargetBlank(true))

	addFleetCounts(fleet)
	fleet.WithPanel(problemTable(inNamespaces).Height(11))
	fleet.WithPanel(countGraph("Problems by reason", "HPAs with each warning or critical reason.",
		"problem", inNamespaces+`, severity!="info"`, "reason"))
	available := "min by (api_group) (hpa_doctor_metrics_api_available{" + inCluster + "})"
	fleet.WithPanel(timeline("Metrics APIs", "Whether each metrics API that is registered or used is available.",
		overTime(available, "{{api_group}}"), upOrDown))

	const held = inNamespaces + `, held_by=~"$held_by"`
	fleet.WithRow(dashboard.NewRowBuilder("What holds each count"))
	fleet.WithPanel(holdTable(held).Span(12).Height(10))
	fleet.WithPanel(countGraph("Holds over time", "HPAs held by each cause.", "proposed_replicas", held, "held_by").
		Height(10))

	addExporterHealth(fleet)
	return fleet
}

// allowAll lets a variable take many values, and starts it on all of them.
func allowAll(variable *dashboard.QueryVariableBuilder) *dashboard.QueryVariableBuilder {
	return variable.Multi(true).IncludeAll(true).AllValue(".*").Current(dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	})
}

func addFleetCounts(fleet *board) {
	broken := gauge("broken", inNamespaces, hpaLabels)
	warned := gauge("problem", inNamespaces+`, severity="warning"`, hpaLabels)
	impaired := fmt.Sprintf("count(%s and %s == 0) or 0 * count(%[2]s)", warned, broken)
	redFromOne, orangeFromOne := colorFromOne("green", "red"), colorFromOne("green", "orange")

	fleet.WithPanel(number("Broken", "HPAs that cannot add the capacity that load asks for.",
		query("sum("+broken+")")).Thresholds(redFromOne))
	fleet.WithPanel(number("Impaired", "HPAs that work, with a warning.", query(impaired)).Thresholds(orangeFromOne))
	fleet.WithPanel(number("HPAs", "All that hpa-doctor watches.", query("count("+broken+")")))
	fleet.WithPanel(number("Sources down", "What hpa-doctor needs and cannot read. Above 0, problems may go unnoticed.",
		query("sum(1 - "+sourcesUp+")")).Thresholds(orangeFromOne))
}

// countGraph stacks the number of HPAs for each value of one of a metric's labels.
func countGraph(title, description, metric, matchers, label string) *timeseries.PanelBuilder {
	count := fmt.Sprintf("count by (%s) (%s)", label, gauge(metric, matchers, hpaLabels+", "+label))
	return stepGraph(title, description).
		WithTarget(overTime(count, "{{"+label+"}}")).
		Min(0).FillOpacity(40).
		Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal))
}

func addExporterHealth(fleet *board) {
	const (
		exporters = "hpa_doctor_build_info{" + inCluster + "}"
		// Every Go program has the process metrics, and the job's name is the user's choice.
		ofExporters = " and on (job, instance) " + exporters
		panics      = "sum(increase(hpa_doctor_check_panics_total{" + inCluster + "}[$__rate_interval]))"
		memory      = "process_resident_memory_bytes{" + inCluster + "}" + ofExporters
	)
	rate := func(metric string) string { return "rate(" + metric + "{" + inCluster + "}[$__rate_interval])" }
	small := func(title, description, expr, legend string) *timeseries.PanelBuilder {
		return graph(title, description).Span(6).Min(0).WithTarget(overTime(expr, legend))
	}
	passTime := rate("hpa_doctor_diagnosis_duration_seconds_sum") + " / " +
		rate("hpa_doctor_diagnosis_duration_seconds_count")
	requests := "sum by (code) (" + rate("hpa_doctor_api_requests_total") + ")"

	fleet.WithRow(dashboard.NewRowBuilder("hpa-doctor itself"))
	fleet.WithPanel(timeline("Sources", "Each watch and probe. The status page says why one is down.",
		overTime(sourcesUp, "{{source}}"), upOrDown).Height(10))
	processes := graph("Exporters",
		"Scraped processes, and checks that failed on an HPA, which is a bug in hpa-doctor.")
	processes.WithTarget(overTime("count by (version) ("+exporters+")", "running {{version}}"))
	processes.WithTarget(overTime(panics, "failed checks").RefId("B"))
	fleet.WithPanel(processes.Height(10).Min(0).Decimals(0))
	fleet.WithPanel(small("Diagnosis time", "The mean time of one pass.", passTime, "{{instance}}").Unit("s"))
	fleet.WithPanel(small("API requests", "The load on the API server, by status code.", requests, "{{code}}").
		Unit("reqps"))
	fleet.WithPanel(small("Memory", "Resident memory.", memory, "{{instance}}").Unit("bytes"))
	fleet.WithPanel(small("CPU", "Cores in use.", rate("process_cpu_seconds_total")+ofExporters, "{{instance}}"))
}
