// Package prom does all of tune's talking with Prometheus: it finds the server, and reads records from it.
package prom

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/common/version"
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
	// timeouts counts those since the last answer, over all sessions.
	timeouts atomic.Int32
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
	userAgent := config.WithUserAgent("hpa-doctor/" + version.Version)
	client, err := config.NewClientFromConfig(*settings, "prometheus", userAgent)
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
