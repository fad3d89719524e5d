// Package prom does all of tune's talking with Prometheus: it finds the server, and reads records from it.
package prom

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/common/version"

	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/tune/record"
)

const (
	// queryTimeout is a little over Prometheus' own, so that its answer comes first.
	queryTimeout = 130 * time.Second
	pingTimeout  = 15 * time.Second
)

// Server is a Prometheus, or anything with its query API.
type Server struct {
	// Name says which, and holds no password.
	Name string
	api  v1.API
}

// Dial returns the server at a URL, once it has answered. The file, if any, has the auth, TLS and headers.
func Dial(ctx context.Context, address, configFile string) (*Server, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--prometheus.url has to be a whole URL, such as http://localhost:9090")
	}
	settings := &config.DefaultHTTPClientConfig
	if configFile != "" {
		if settings, _, err = config.LoadHTTPConfigFile(configFile); err != nil {
			return nil, fmt.Errorf("--prometheus.config.file: %w", err)
		}
	}
	client, err := config.NewClientFromConfig(*settings, "prometheus", config.WithUserAgent("hpa-doctor/"+version.Version))
	if err != nil {
		return nil, fmt.Errorf("--prometheus.config.file: %w", err)
	}
	// This client asks for no compression by itself, and the answers shrink to a tenth.
	client.Transport = &transport{next: client.Transport, asksForGzip: true}
	name := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
	server, err := newServer(name.String(), address, client)
	if err != nil {
		return nil, err
	}
	if _, err := server.ping(ctx, "vector(1)", time.Now()); err != nil {
		return nil, fmt.Errorf("Prometheus at %s %w", server.Name, err) //nolint:staticcheck // it is a name
	}
	return server, nil
}

func newServer(name, address string, client *http.Client) (*Server, error) {
	connection, err := api.NewClient(api.Config{Address: address, Client: client})
	if err != nil {
		return nil, err
	}
	return &Server{Name: name, api: v1.NewAPI(connection)}, nil
}

// ping makes a cheap query, and reports whether it gave any series.
func (s *Server) ping(ctx context.Context, query string, at time.Time) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	value, _, _, err := s.api.Query(ctx, query, at)
	if err != nil {
		return false, explain(err)
	}
	vector, _ := value.(model.Vector)
	return len(vector) > 0, nil
}

// statusError is an answer that is not the query API's own.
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
	const longestQuote = 300
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestQuote)) // the status alone will do
	return &statusError{response.StatusCode, strings.TrimSpace(string(body))}
}

// Error is a query's failure, worded to follow "Prometheus".
type Error struct {
	text string
	// TooLarge means that a smaller query may succeed. Any other failure is likely to meet every query.
	TooLarge bool
	// isBusy means that the same query may succeed later.
	isBusy bool
}

func (e *Error) Error() string { return e.text }

// Is implements errors.Is.
func (e *Error) Is(target error) bool { return e.TooLarge && target == record.ErrTooLarge }

// explain names the cause of a failure, and what to do about it.
func explain(err error) *Error {
	failure := func(format string, args ...any) *Error {
		return &Error{text: redact.Credentials(fmt.Sprintf(format, args...))}
	}
	tooLarge := func(e *Error) *Error {
		e.TooLarge = true
		return e
	}
	if status, ok := errors.AsType[*statusError](err); ok {
		switch status.code {
		case http.StatusUnauthorized:
			return failure("wants credentials, or refused those given (%s); put them in --prometheus.config.file", status)
		case http.StatusForbidden:
			return failure("does not let this user query (%s)", status)
		case http.StatusNotFound:
			return failure("has no query API at that path (%s); Mimir's ends in /prometheus, "+
				"and a VictoriaMetrics cluster's in /select/0/prometheus", status)
		case http.StatusTooManyRequests:
			return &Error{text: failure("limits the rate of queries (%s)", status).text, isBusy: true}
		}
		if status.code == http.StatusGatewayTimeout || mentions(status.body, "timeout", "timed out") {
			return tooLarge(failure("timed out (%s)", status))
		}
		if status.code == http.StatusRequestEntityTooLarge || isLimit(status.body) {
			return tooLarge(failure("refused a query as over its limit (%s)", status))
		}
		return failure("answered %s", status)
	}
	if refusal, ok := errors.AsType[*v1.Error](err); ok {
		switch {
		case refusal.Type == v1.ErrBadResponse:
			return failure("gave an answer that is cut off or not the query API's, as a login page would be (%s)", refusal.Msg)
		case isLimit(refusal.Msg):
			return tooLarge(failure("refused a query as over its limit (%s)", refusal.Msg))
		}
		return failure("refused a query (%s)", strings.TrimSpace(refusal.Msg+" "+refusal.Detail))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return tooLarge(failure("timed out: it gave no answer"))
	}
	if request, ok := errors.AsType[*url.Error](err); ok { // its URL would repeat the whole query
		err = request.Err
	}
	return failure("cannot be reached: %s", err)
}

// isLimit knows the words of Prometheus, Thanos, Mimir and VictoriaMetrics.
func isLimit(message string) bool {
	return mentions(message, "too many", "exceed", "limit", "more than", "not enough memory")
}

func mentions(message string, fragments ...string) bool {
	for _, fragment := range fragments {
		if strings.Contains(strings.ToLower(message), fragment) {
			return true
		}
	}
	return false
}
