package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// states gives the text and colour in which each value is shown.
type states map[string]struct{ text, color string }

var upOrDown = states{"0": {"down", "red"}, "1": {"up", "green"}}

func (s states) mappings() []dashboard.ValueMapping {
	results := map[string]dashboard.ValueMappingResult{}
	for value, shown := range s {
		results[value] = dashboard.ValueMappingResult{Text: &shown.text, Color: &shown.color}
	}
	valueMap := &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: results}
	return []dashboard.ValueMapping{{ValueMap: valueMap}}
}

func query(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().Datasource(datasource).RefId("A").Expr(expr)
}

func overTime(expr, legend string) *prometheus.DataqueryBuilder {
	return query(expr).Range().LegendFormat(legend)
}

// number shows one present value. It stays "unknown" without data, since 0 would claim health.
func number(title, description string, value *prometheus.DataqueryBuilder) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(6).Height(4).
		WithTarget(value.Instant()).NoValue("unknown").Decimals(0).
		GraphMode(common.BigValueGraphModeNone).Orientation(common.VizOrientationAuto).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(colorFromOne("text", "text"))
}

func graph(title, description string) *timeseries.PanelBuilder {
	tooltip := common.NewVizTooltipOptionsBuilder().
		Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)
	return timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).
		Span(12).Height(8).LineWidth(2).ShowPoints(common.VisibilityModeNever).
		Legend(legend().ShowLegend(true)).Tooltip(tooltip)
}

// stepGraph is for counts.
func stepGraph(title, description string) *timeseries.PanelBuilder {
	return graph(title, description).Decimals(0).LineInterpolation(common.LineInterpolationStepAfter)
}

func timeline(title, description string, rows *prometheus.DataqueryBuilder, shown states) *statetimeline.PanelBuilder {
	tooltip := common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone)
	// Grafana's default here, colour by threshold, would hide the mappings.
	color := dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("text")
	return statetimeline.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).
		Span(12).Height(8).WithTarget(rows).Mappings(shown.mappings()).MergeValues(true).FillOpacity(80).
		Tooltip(tooltip).ColorScheme(color).Legend(legend().ShowLegend(false))
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().
		DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

func colorFromOne(below, from string) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
		Steps([]dashboard.Threshold{{Color: below}, {Color: from, Value: new(1.0)}})
}
