package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	fleetUID = "hpa-doctor-fleet"
	hpaUID   = "hpa-doctor-hpa"

	// The chart replaces these three with its values, and the plain files get the defaults.
	externalURL    = "__external_url__"
	clusterLabel   = "__cluster_label__"
	namespaceLabel = "__namespace_label__"

	doctorURL = "${doctor_url:raw}"
	// hpaLabels tell the HPAs of one cluster apart.
	hpaLabels = namespaceLabel + ", horizontalpodautoscaler"

	// With no cluster label the variable is empty, and cluster="" matches every series.
	inCluster = clusterLabel + `="$cluster"`
	// sameCluster carries the data source, the cluster and the time range over a link.
	sameCluster = "${datasource:queryparam}&${cluster:queryparam}&${__url_time_range}"
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

type board = dashboard.DashboardBuilder //nolint:staticcheck // only the newest Grafana reads the v2 schema

func newBoard(uid, title, description string) *board {
	builder := dashboard.NewDashboardBuilder(title) //nolint:staticcheck // as above
	return builder.Uid(uid).Description(description).Tags([]string{"hpa-doctor", "kubernetes"}).
		Time("now-6h", "now").Refresh("1m").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(labelVariable("cluster", "Cluster", "hpa_doctor_build_info", clusterLabel)).
		WithVariable(dashboard.NewConstantVariableBuilder("doctor_url").
			Description("Where people reach hpa-doctor's status page.").
			Value(dashboard.StringOrMap{String: new(externalURL)}))
}

func labelVariable(name, title, selector, label string) *dashboard.QueryVariableBuilder {
	query := fmt.Sprintf("label_values(%s, %s)", selector, label)
	return dashboard.NewQueryVariableBuilder(name).Label(title).Datasource(datasource).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

func namespaceVariable() *dashboard.QueryVariableBuilder {
	return labelVariable("namespace", "Namespace", "hpa_doctor_broken{"+inCluster+"}", namespaceLabel)
}

func link(title, url string) *dashboard.DashboardLinkBuilder {
	return dashboard.NewDashboardLinkBuilder(title).Type(dashboard.DashboardLinkTypeLink).Url(url)
}

// gauge selects hpa_doctor_NAME, and merges the exporter's replicas. It keeps the labels named.
func gauge(name, matchers, labels string) string {
	return fmt.Sprintf("max by (%s) (hpa_doctor_%s{%s})", labels, name, matchers)
}
