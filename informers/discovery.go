package informers

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/snapshot"
)

// minDiscoveryPause keeps an APIService that flips from turning into a stream of requests.
const minDiscoveryPause = 2 * time.Second

type (
	resourceLists = map[schema.GroupVersion]*metav1.APIResourceList
	groupErrors   = map[schema.GroupVersion]error
)

// discoverer learns which kinds the cluster serves.
type discoverer struct {
	*Watcher
	// known is for servers before 1.30. They lack the version of aggregated discovery
	// that client-go asks for, and so answer for one group version at a time.
	known resourceLists
	// minor is the server's minor release, or 0 if it has never said.
	minor int
}

func (w *Watcher) keepDiscovering(ctx context.Context) {
	d := &discoverer{Watcher: w}
	for ctx.Err() == nil {
		pause := d.round(ctx)
		least := min(pause, max(minDiscoveryPause, pause/6))
		sleep(ctx, least, nil)
		sleep(ctx, pause-least, w.rediscover)
	}
}

// round returns how long to wait until the next.
func (d *discoverer) round(ctx context.Context) time.Duration {
	connected, cancel, err := d.connectivity.await(ctx)
	if err != nil {
		return 0
	}
	defer cancel()
	var kinds *snapshot.Kinds
	err = within(connected, 2*d.clients.timeout, func(ctx context.Context) (err error) {
		kinds, err = d.discover(ctx)
		return err
	})
	if d.connectivity.isOutage(connected, err) {
		return 0
	}
	pause := d.options.ProbeInterval
	switch {
	case err == nil:
		d.cluster.SetKinds(kinds)
		d.followResources(ctx, kinds)
	case !apierrors.IsTooManyRequests(err):
		pause = min(pause, defaultRequestTimeout)
	}
	d.cluster.SetUnread(snapshot.Discovery, "", err != nil)
	d.setProbeError(snapshot.Discovery.Name(), explainThrottling(err))
	d.reach(&d.sync.discovered)
	return pause
}

func (d *discoverer) discover(ctx context.Context) (*snapshot.Kinds, error) {
	groups, resources, failures, err := d.clients.discovery.GroupsAndMaybeResourcesWithContext(ctx)
	if err != nil {
		return nil, err
	}
	var served []schema.GroupVersion
	for _, group := range groups.Groups {
		for _, v := range group.Versions {
			served = append(served, schema.GroupVersion{Group: group.Name, Version: v.Version})
		}
	}
	if resources == nil {
		resources, failures = d.oneByOne(ctx, served)
	}
	var lists []*metav1.APIResourceList
	for _, gv := range served {
		if list := resources[gv]; list != nil && failures[gv] == nil {
			lists = append(lists, list)
		}
	}
	if info, err := d.clients.discovery.ServerVersionWithContext(ctx); err == nil {
		d.minor, _ = strconv.Atoi(strings.TrimSuffix(info.Minor, "+"))
	}
	return snapshot.DiscoveredKinds(lists, slices.Collect(maps.Keys(failures)), d.minor), nil
}

// changeableGroups returns the groups whose kinds matter and may come or go: those of add-ons and of custom targets.
func (d *discoverer) changeableGroups() map[string]bool {
	groups := map[string]bool{}
	for _, hpa := range d.cluster.HPAs() {
		groups[hpa.Target.Group] = strings.Contains(hpa.Target.Group, ".")
	}
	for _, r := range snapshot.Resources() {
		groups[r.Kind.Group] = groups[r.Kind.Group] || r.Need == snapshot.Addon
	}
	return groups
}

// oneByOne asks again only for the groups that matter, so that a round stays within a few requests.
func (d *discoverer) oneByOne(ctx context.Context, served []schema.GroupVersion) (resourceLists, groupErrors) {
	changeable, needsHealth := d.changeableGroups(), !d.cluster.Reads(snapshot.APIServices)
	lists, errs := make([]*metav1.APIResourceList, len(served)), make([]error, len(served))
	noPace().run(ctx, len(served), func(ctx context.Context, i int) {
		gv := served[i]
		inGroup := func(api snapshot.API) bool { return api.Group() == gv.Group }
		isMetricsAPI := slices.ContainsFunc(snapshot.APIs[:], inGroup)
		switch {
		case isMetricsAPI && !needsHealth:
			lists[i] = &metav1.APIResourceList{GroupVersion: gv.String()}
		case d.known[gv] != nil && !isMetricsAPI && !changeable[gv.Group]:
			lists[i] = d.known[gv]
		default:
			ctx, cancel := context.WithTimeout(ctx, d.clients.timeout/3) // one dead extension must not hold up the rest
			defer cancel()
			lists[i], errs[i] = d.clients.discovery.ServerResourcesForGroupVersionWithContext(ctx, gv.String())
		}
	})
	answered, failures := resourceLists{}, groupErrors{}
	for i, gv := range served {
		switch {
		case errs[i] == nil && lists[i] != nil:
			answered[gv] = lists[i]
		case apierrors.IsTooManyRequests(errs[i]) && d.known[gv] != nil: // a server that throttles is not down
			answered[gv] = d.known[gv]
		case errs[i] == nil:
			failures[gv] = ctx.Err()
		case !apierrors.IsNotFound(errs[i]):
			failures[gv] = errs[i]
		}
	}
	d.known = answered
	return answered, failures
}
