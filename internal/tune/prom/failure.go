package prom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/tune/record"
)

// statusError is a failure that the client library would not put into words.
type statusError struct {
	code int
	body string
}

func (e *statusError) Error() string {
	status := fmt.Sprintf("%d %s", e.code, http.StatusText(e.code))
	if e.body == "" || strings.HasPrefix(e.body, "<") || strings.EqualFold(e.body, http.StatusText(e.code)) {
		return status
	}
	return status + ": " + e.body
}

func statusErrorOf(response *http.Response) error {
	const longestBody, longestQuote = 4096, 300
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestBody)) // the status alone will do
	// Prometheus has its words in error, and the API server in message.
	var words struct{ Error, Message string }
	if json.Unmarshal(body, &words) == nil {
		body = []byte(words.Error + words.Message)
	}
	return &statusError{response.StatusCode, strings.TrimSpace(string(body[:min(len(body), longestQuote)]))}
}

// cause says what may help against a failure.
type cause uint8

const (
	// lasting is likely to meet every query.
	lasting cause = iota
	// busy may be over in a moment.
	busy
	// overLimit and timedOut may spare a smaller query.
	overLimit
	timedOut
)

// failure is a query's, worded to follow "Prometheus".
type failure struct {
	cause cause
	text  string
}

func failed(cause cause, format string, args ...any) *failure {
	return &failure{cause, redact.Credentials(fmt.Sprintf(format, args...))}
}

func (f *failure) Error() string { return f.text }

func (f *failure) isTooLarge() bool { return f.cause == overLimit || f.cause == timedOut }

// Is implements errors.Is.
func (f *failure) Is(target error) bool { return f.isTooLarge() && target == record.ErrTooLarge }

// explain names the cause of a failure, and what to do about it.
func explain(err error) *failure {
	if status, ok := errors.AsType[*statusError](err); ok {
		return explainStatus(status)
	}
	if refusal, ok := errors.AsType[*v1.Error](err); ok {
		switch {
		case refusal.Type == v1.ErrBadResponse:
			return failed(lasting, "gave an answer that is cut off or not the query API's, as a login page is (%s)",
				refusal.Msg)
		case isTimeout(refusal.Msg):
			return failed(timedOut, "timed out (%s)", refusal.Msg)
		case isLimit(refusal.Msg):
			return failed(overLimit, "refused a query as over its limit (%s)", refusal.Msg)
		}
		return failed(lasting, "refused a query (%s)", strings.TrimSpace(refusal.Msg+" "+refusal.Detail))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failed(timedOut, "timed out: it gave no answer")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return failed(lasting, "gave an answer that is cut off")
	}
	if request, ok := errors.AsType[*url.Error](err); ok { // its URL would repeat the whole query
		err = request.Err
	}
	return failed(lasting, "cannot be reached: %s", err)
}

func explainStatus(status *statusError) *failure {
	switch code := status.code; {
	case code == http.StatusUnauthorized:
		return failed(lasting, "wants credentials, or refused those given (%s); put them in --prometheus.config.file",
			status)
	case code == http.StatusForbidden:
		return failed(lasting, "does not let this user query (%s)", status)
	case code == http.StatusNotFound:
		return failed(lasting, "has no query API at that path (%s); Mimir's ends in /prometheus, "+
			"and a VictoriaMetrics cluster's in /select/0/prometheus", status)
	case code == http.StatusTooManyRequests:
		return failed(busy, "limits the rate of queries (%s)", status)
	case code == http.StatusGatewayTimeout || isTimeout(status.body):
		return failed(timedOut, "timed out (%s)", status)
	case code == http.StatusRequestEntityTooLarge || isLimit(status.body):
		return failed(overLimit, "refused a query as over its limit (%s)", status)
	}
	return failed(lasting, "answered %s", status)
}

// isTimeout goes before isLimit, which "deadline exceeded" would match too.
func isTimeout(message string) bool { return mentions(message, "timeout", "timed out", "deadline") }

// isLimit knows the words of Prometheus, Thanos, Mimir and VictoriaMetrics.
func isLimit(message string) bool {
	return mentions(message, "too many", "exceed", "limit", "more than", "not enough memory")
}

func mentions(message string, fragments ...string) bool {
	return prose.Mentions(strings.ToLower(message), fragments...)
}
