// Package informers does all of hpa-doctor's talking with Kubernetes: shared
// informers whose objects are trimmed as they arrive, and a few bounded probes of
// what cannot be watched. It only reads, and never calls the custom or external
// metrics APIs.
package informers

import (
	"context"
	"fmt"
	"hash/fnv"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Options says what to watch. Only ProbeInterval is needed.
type Options struct {
	// Namespaces limits the watches, so that Roles are enough. Empty means the whole cluster.
	Namespaces []string
	// TryAPIServices watches APIServices even with Namespaces, for a user who may well be allowed to.
	TryAPIServices bool
	// Shard is which of TotalShards parts of the namespaces to keep.
	Shard, TotalShards int
	// ProbeInterval is how often to read what cannot be watched.
	ProbeInterval time.Duration
	// Grace is how long a problem must last before it shows. A silent watch is noticed well within it.
	// Unset, it is twice ProbeInterval.
	Grace      time.Duration
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

func (o *Options) keeps(namespace string) bool {
	if o.TotalShards <= 1 {
		return true
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(namespace)) // a hash cannot fail
	// The low bits of FNV follow the name's own too closely.
	sum := hash.Sum32()
	return int((sum^sum>>15)%uint32(o.TotalShards)) == o.Shard
}

// scopes returns the namespaces to watch, or just "" for all.
func (o *Options) scopes() []string {
	if len(o.Namespaces) == 0 {
		return []string{""}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(o.Namespaces)))
	return slices.DeleteFunc(distinct, func(namespace string) bool { return !o.keeps(namespace) })
}

// Watcher keeps a store of a cluster's objects up to date.
type Watcher struct {
	options      Options
	scopes       []string
	clients      *clients
	clock        *clusterClock
	cluster      *store.Cluster
	connectivity *connectivity
	// rediscover asks for discovery ahead of its turn.
	rediscover chan struct{}
	// restores counts the times that the cluster was found to have gone back to an earlier state.
	restores atomic.Int64
	// unfinishedStream keeps the log to one line about streamed lists.
	unfinishedStream sync.Once

	mu      sync.Mutex
	watches map[watchKey]*watch
	// probeErrors is by source. A nil error is a source that is up.
	probeErrors map[string]error
	sync        syncState
}

// Start begins to watch, until the context ends. An API server that is down is waited for, and is no error.
// The config's Timeout, if set, bounds each request that is not a list or a watch.
func Start(ctx context.Context, config *rest.Config, options Options) (*Watcher, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	clock := newClusterClock()
	clients, err := newClients(config, clock, options.Registerer)
	if err != nil {
		return nil, fmt.Errorf("cannot make a client for %s: %w", config.Host, err)
	}
	w := &Watcher{
		options:      options,
		scopes:       options.scopes(),
		clients:      clients,
		clock:        clock,
		cluster:      store.New(),
		connectivity: newConnectivity(),
		rediscover:   make(chan struct{}, 1),
		watches:      map[watchKey]*watch{},
		probeErrors:  map[string]error{},
		sync:         syncState{loggedDown: map[string]bool{}, loggedRefused: map[string]bool{}},
	}
	if !w.clusterWide() {
		w.cluster.SetUnread(snapshot.APIServices, "", true)
	}
	w.followResources(ctx, snapshot.BuiltinKinds())
	go w.keepTime(ctx)
	go w.keepPinging(ctx)
	go w.keepDiscovering(ctx)
	go w.keepProbing(ctx)
	return w, nil
}

// Cluster returns the store that the watcher fills.
func (w *Watcher) Cluster() *store.Cluster { return w.cluster }

func (w *Watcher) clusterWide() bool { return len(w.options.Namespaces) == 0 }

// scopeOf returns the scope that covers a namespace.
func (w *Watcher) scopeOf(namespace string) string {
	if w.clusterWide() {
		return ""
	}
	return namespace
}

// sleep is cut short by the end of the context, or by a signal on wake.
func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(pause):
	}
}

// signal never blocks: one waiting signal is as good as many.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
