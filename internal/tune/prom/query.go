package prom

import (
	"context"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"hpa-doctor/internal/tune/record"
)

// session runs queries one after another. After a failure it runs no more, and keeps the error.
type session struct {
	ctx    context.Context
	server *Server
	// asked is told of each query.
	asked    func()
	err      error
	warnings []string
}

// visitor is given each series of an answer, and returns what takes its samples, or nil to pass it over.
type visitor func(labels model.Metric) func(i int, value float64)

// queryRange evaluates a query on a grid, at most so much time at once.
// It asks for half as much whenever the server finds a query too large.
func (s *session) queryRange(query string, grid record.Grid, atOnce time.Duration, visit visitor) {
	const fewestSteps = 30
	steps := max(1, grid.Steps(atOnce))
	for first := 0; first < grid.Len && s.err == nil; {
		count := min(steps, grid.Len-first)
		span := v1.Range{Start: grid.Time(first), End: grid.Time(first + count - 1), Step: grid.Step}
		matrix, err := s.ask(func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
			return s.server.api.QueryRange(ctx, query, span)
		})
		if err != nil {
			steps = count / 2
			if !err.isTooLarge() || steps < fewestSteps {
				s.err = err
			}
			continue
		}
		for _, series := range matrix {
			take := visit(series.Metric)
			if take == nil {
				continue
			}
			for _, sample := range series.Values {
				if i := grid.Index(sample.Timestamp.Time()); i >= first && i < first+count {
					take(i, float64(sample.Value))
				}
			}
		}
		first += count
	}
}

// rawSamples returns the samples of a range selector, as they were scraped.
func (s *session) rawSamples(selector string, at time.Time) model.Matrix {
	if s.err != nil {
		return nil
	}
	matrix, err := s.ask(func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
		return s.server.api.Query(ctx, selector, at)
	})
	if err != nil {
		s.err = err
	}
	return matrix
}

type request func(context.Context) (model.Value, v1.Warnings, v1.Infos, error)

// ask makes one request, and repeats it a few times for a server that says that it is busy.
func (s *session) ask(do request) (model.Matrix, *failure) {
	const (
		longestPause = 8 * time.Second
		// mostTimeouts in a row mean a server in trouble, which more queries would only add to.
		mostTimeouts = 4
	)
	for pause := time.Second; ; pause *= 2 {
		ctx, cancel := context.WithTimeout(s.ctx, queryTimeout)
		value, warnings, _, err := do(ctx)
		cancel()
		s.asked()
		if err == nil {
			s.server.timeouts.Store(0)
			s.keepWarnings(warnings)
			matrix, _ := value.(model.Matrix)
			return matrix, nil
		}
		failure := explain(err)
		if failure.cause == timedOut && s.server.timeouts.Add(1) >= mostTimeouts {
			return nil, failed(lasting, "%s, %d times in a row; ask for fewer HPAs or a shorter --since",
				failure, mostTimeouts)
		}
		if failure.cause != busy || pause > longestPause {
			return nil, failure
		}
		select {
		case <-s.ctx.Done():
			return nil, failure
		case <-time.After(pause):
		}
	}
}

// keepWarnings keeps those on the data. Prometheus also sends remarks on a query's style as warnings.
func (s *session) keepWarnings(warnings v1.Warnings) {
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, "PromQL ") && !slices.Contains(s.warnings, warning) {
			s.warnings = append(s.warnings, warning)
		}
	}
}
