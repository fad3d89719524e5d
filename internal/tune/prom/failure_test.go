package prom

import (
	"testing"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
)

func TestATimeoutIsNotTakenForALimit(t *testing.T) {
	for message, want := range map[string]cause{
		"expanding series: context deadline exceeded":                 timedOut,
		"query processing would load too many samples into memory":    overLimit,
		"exceeded maximum resolution of 11,000 points per timeseries": overLimit,
	} {
		if got := explain(&v1.Error{Type: v1.ErrExec, Msg: message}); got.cause != want {
			t.Errorf("%q is told as %q", message, got)
		}
	}
}
