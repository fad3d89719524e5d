package monitoring

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

// dashboard is the part of Grafana's JSON that leads to queries.
type dashboard struct {
	Templating struct{ List []variable }
	Panels     []panel
}

type variable struct{ Name, Type, Query, AllValue string }

type panel struct {
	Title, Type string
	Targets     []target
}

type target struct {
	Expr, LegendFormat, Format string
	Instant                    bool
}

// selection holds the variables' values.
type selection map[string]string

var (
	reference   = regexp.MustCompile(`\$\w+`)
	labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)
	legendLabel = regexp.MustCompile(`\{\{\w+\}\}`)
)

// expand fills in variables as Grafana does, and fails on one that the dashboard lacks.
func (s selection) expand(query string) (expanded string, err error) {
	expanded = reference.ReplaceAllStringFunc(query, func(name string) string {
		value, defined := s[name[1:]]
		if !defined {
			err = fmt.Errorf("%s is not defined before %s", name, query)
		}
		return value
	})
	return expanded, err
}

// options runs a variable's query.
func (p prometheus) options(ctx context.Context, v variable, chosen selection) ([]string, error) {
	query, err := chosen.expand(v.Query)
	if err != nil {
		return nil, err
	}
	parts := labelValues.FindStringSubmatch(query)
	if parts == nil {
		return nil, fmt.Errorf("%s is not a label_values query", query)
	}
	values, _, _, err := p.LabelValues(ctx, parts[2], parts[1:2], time.Now().Add(-time.Hour), time.Now())
	var options []string
	for _, value := range values {
		options = append(options, string(value))
	}
	return options, err
}

// show runs a panel's queries, and returns the present value of each line by its legend, or of each row by its cells.
func (p prometheus) show(ctx context.Context, shown panel, chosen selection) (map[string]float64, error) {
	values := map[string]float64{}
	for _, target := range shown.Targets {
		query, err := chosen.expand(target.Expr)
		if err != nil {
			return nil, err
		}
		samples, err := p.latest(ctx, query, target.Instant)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", query, err)
		}
		legend := target.LegendFormat
		if target.Format == "table" {
			hpa := "{{" + p.labels.namespace + "}}/{{horizontalpodautoscaler}}"
			legend = "{{rank}} {{severity}} " + hpa + " {{reason}} {{culprit}} {{held_by}}"
		}
		for _, sample := range samples {
			name := legendLabel.ReplaceAllStringFunc(legend, func(label string) string {
				return string(sample.Metric[model.LabelName(strings.Trim(label, "{}"))])
			})
			name = strings.Join(strings.Fields(name), " ")
			if _, twice := values[name]; twice {
				return nil, fmt.Errorf("two lines are named %q", name)
			}
			values[name] = float64(sample.Value)
		}
	}
	return values, nil
}

// latest returns an instant query's result, or the right edge of a range query's.
func (p prometheus) latest(ctx context.Context, query string, instant bool) (model.Vector, error) {
	now := time.Now().Truncate(time.Second)
	if instant {
		result, _, _, err := p.Query(ctx, query, now)
		vector, _ := result.(model.Vector)
		return vector, err
	}
	lastMinute := promv1.Range{Start: now.Add(-time.Minute), End: now, Step: time.Second}
	result, _, _, err := p.QueryRange(ctx, query, lastMinute)
	matrix, _ := result.(model.Matrix)
	var edge model.Vector
	for _, line := range matrix {
		if last := line.Values[len(line.Values)-1]; last.Timestamp.Time().Equal(now) {
			edge = append(edge, &model.Sample{Metric: line.Metric, Value: last.Value})
		}
	}
	return edge, err
}
