package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

type (
	options    = map[string]any
	properties = []dashboard.DynamicConfigValue
)

// problemTable lists the present problems of the HPAs that matchers select, worst first and then oldest first.
func problemTable(matchers string) *table.PanelBuilder {
	const about = "What is wrong now. A reason links to its runbook, " +
		"and an HPA to its dashboard and to its status page, which has the exact fix."
	age := fmt.Sprintf(`time() - bottomk by (%s, reason) (1,
  min by (%[1]s, reason, severity, culprit) (hpa_doctor_problem_since_timestamp_seconds{%s}))`, hpaLabels, matchers)
	// The severities' names do not sort in their order.
	for rank, severity := range []string{"critical", "warning", "info"} {
		age = fmt.Sprintf(`label_replace(%s, "rank", "%d", "severity", %q)`, age, rank+1, severity)
	}
	severities := states{"critical": {"critical", "red"}, "warning": {"warning", "orange"}, "info": {"info", "blue"}}
	runbook := options{"title": "Runbook", "url": doctorURL + "/runbooks/" + cell("reason"), "targetBlank": true}
	narrow := dashboard.DynamicConfigValue{Id: "custom.width", Value: 110}

	panel := newTable("Problems", about, age).Span(24)
	// A sort takes one field, and keeps the order of ties.
	panel.WithTransformation(sortBy("Value", true)).WithTransformation(sortBy("rank", false))
	return withColumns(panel,
		column{"severity", "Severity", properties{
			{Id: "mappings", Value: severities.mappings()},
			{Id: "custom.cellOptions", Value: options{"type": "color-text"}},
			narrow,
		}},
		namespaceColumn,
		hpaColumn(),
		column{"reason", "Reason", properties{{Id: "links", Value: []options{runbook}}}},
		column{"culprit", "Culprit", nil},
		column{"Value", "Age", properties{{Id: "unit", Value: "s"}, {Id: "decimals", Value: 0}, narrow}},
	)
}

// holdTable lists the HPAs that matchers select by what holds their count.
func holdTable(matchers string) *table.PanelBuilder {
	const about = "What keeps each count where it is. Proposed is what the metrics ask for. " +
		"An HPA's status page explains it in full."
	// The exporter's replicas may disagree for a moment, and an HPA gets one row.
	byHold := gauge("proposed_replicas", matchers, hpaLabels+", held_by")
	proposed := fmt.Sprintf("topk by (%s) (1, %s)", hpaLabels, byHold)
	panel := newTable("HPAs by what holds them", about, proposed).WithTransformation(sortBy("held_by", false))
	return withColumns(panel,
		column{"held_by", "Held by", nil},
		namespaceColumn,
		hpaColumn(),
		column{"Value", "Proposed", nil},
	)
}

func newTable(title, description, expr string) *table.PanelBuilder {
	rows := query(expr).Instant().Format(prometheus.PromQueryFormatTable)
	return table.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).
		WithTarget(rows).Filterable(true)
}

// column shows a label, or the field Value.
type column struct {
	field, title string
	style        properties
}

var namespaceColumn = column{namespaceLabel, "Namespace", nil}

func hpaColumn() column {
	namespace, name := cell(namespaceLabel), cell("horizontalpodautoscaler")
	dashboardURL := fmt.Sprintf("/d/%s?var-namespace=%s&var-hpa=%s&%s", hpaUID, namespace, name, sameCluster)
	links := []options{
		{"title": "Dashboard", "url": dashboardURL},
		{"title": "Status page", "url": doctorURL + "/hpas/" + namespace + "/" + name, "targetBlank": true},
	}
	return column{"horizontalpodautoscaler", "HPA", properties{{Id: "links", Value: links}}}
}

// cell stands in a link for a field of the same row. It is escaped, since a ScaledObject may give its HPA any name.
func cell(field string) string { return "${__data.fields." + field + ":percentencode}" }

// withColumns orders, names and styles a table's columns. It comes after the sorts, whose field rank it hides.
func withColumns(panel *table.PanelBuilder, columns ...column) *table.PanelBuilder {
	order := options{}
	for i, c := range columns {
		order[c.field] = i
		panel.OverrideByName(c.field, append(properties{{Id: "displayName", Value: c.title}}, c.style...))
	}
	organize := options{"excludeByName": options{"Time": true, "rank": true}, "indexByName": order}
	return panel.WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: organize})
}

func sortBy(field string, descending bool) dashboard.DataTransformerConfig {
	sort := []options{{"field": field, "desc": descending}}
	return dashboard.DataTransformerConfig{Id: "sortBy", Options: options{"sort": sort}}
}
