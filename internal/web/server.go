package web

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	toolkit "github.com/prometheus/exporter-toolkit/web"
)

const shutdownTimeout = 3 * time.Second

// Server is the exporter's open ports.
type Server struct {
	flags  *toolkit.FlagConfig
	logger *slog.Logger
	site   []net.Listener
	probes net.Listener
}

// Listen opens the ports. Call it before anything else starts, so that a port in use is the only thing said.
// With a probeAddress, the probes are also served there, in plain HTTP.
func Listen(flags *toolkit.FlagConfig, probeAddress string, logger *slog.Logger) (*Server, error) {
	s := &Server{flags: flags, logger: logger}
	if !s.toolkitListens() {
		for _, address := range *flags.WebListenAddresses {
			listener, err := listen("--web.listen-address", address)
			if err != nil {
				return nil, err
			}
			s.site = append(s.site, listener)
		}
	}
	if probeAddress == "" {
		return s, nil
	}
	var err error
	s.probes, err = listen("--probe.listen-address", probeAddress)
	return s, err
}

func listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return listener, nil
}

// toolkitListens is for the sockets that only the toolkit can open.
func (s *Server) toolkitListens() bool {
	isVsock := func(address string) bool { return strings.HasPrefix(address, "vsock://") }
	fromSystemd := s.flags.WebSystemdSocket != nil && *s.flags.WebSystemdSocket
	return fromSystemd || slices.ContainsFunc(*s.flags.WebListenAddresses, isVsock)
}

func (s *Server) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.logger.Handler(), slog.LevelDebug),
	}
}

// Serve returns when a port fails, or once the context has ended and requests under way have had a moment to finish.
func (s *Server) Serve(ctx context.Context, options Options) error {
	failed := make(chan error, 2+len(s.site))
	var servers []*http.Server
	start := func(handler http.Handler, serve func(*http.Server) error) {
		server := s.httpServer(handler)
		servers = append(servers, server)
		go func() { failed <- serve(server) }()
	}
	handler := Handler(options)
	for _, listener := range s.site { // one server each, since the toolkit changes the server that it is given
		start(handler, func(server *http.Server) error { return toolkit.Serve(listener, server, s.flags, s.logger) })
	}
	if s.toolkitListens() {
		start(handler, func(server *http.Server) error { return toolkit.ListenAndServe(server, s.flags, s.logger) })
	}
	if s.probes != nil {
		start(probeRoutes(options), func(server *http.Server) error { return server.Serve(s.probes) })
	}
	if options.Demo && len(s.site) > 0 {
		s.logger.Info("The demo is at http://" + s.site[0].Addr().String() + "/")
	}
	select {
	case err := <-failed:
		return fmt.Errorf("cannot serve: %w", err)
	case <-ctx.Done():
	}
	s.logger.Info("Shutting down.")
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	for _, server := range servers {
		_ = server.Shutdown(closing) // a client that is still reading is cut off by the exit
	}
	return nil
}
