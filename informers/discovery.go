package informers

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"hpa-doctor/internal/snapshot"
)

// discoverer learns which kinds the cluster serves.
type discoverer struct {
	*Watcher
	// known is for servers before 1.27, which answer for one group version at a time.
	known map[schema.GroupVersion]*metav1.APIResourceList
}

func (w *Watcher) keepDiscovering(ctx context.Context) {
	const leastPause = 2 * time.Second
	d := &discoverer{Watcher: w}
	for {
		connected, cancel, err := w.connectivity.await(ctx)
		if err != nil {
			return
		}
		kinds, err := d.discover(connected)
		cut := connected.Err() != nil
		cancel()
		if cut {
			continue
		}
		pause := w.options.ProbeInterval
		if err == nil {
			w.cluster.SetKinds(kinds)
			w.followAddons(ctx, kinds)
		} else {
			pause = min(pause, requestTimeout)
		}
		w.cluster.SetUnread(snapshot.Discovery, "", err != nil)
		w.setProbeError(snapshot.Discovery.Name(), err)
		w.reach(&w.status.discovered)
		// An APIService that keeps flipping must not turn into a stream of requests.
		least := min(pause, max(leastPause, pause/6))
		if !sleep(ctx, least, nil) || !sleep(ctx, pause-least, w.rediscover) {
			return
		}
	}
}

func (d *discoverer) discover(ctx context.Context) (*snapshot.Kinds, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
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
	var failed []schema.GroupVersion
	for gv := range failures {
		failed = append(failed, gv)
	}
	return snapshot.DiscoveredKinds(lists, failed, d.minorRelease(ctx)), nil
}

// oneByOne asks again only for the groups that matter, so that a round stays within a few requests.
func (d *discoverer) oneByOne(ctx context.Context, served []schema.GroupVersion) (map[schema.GroupVersion]*metav1.APIResourceList, map[schema.GroupVersion]error) {
	matters := map[string]bool{snapshot.KEDAGroup: true, snapshot.VPAGroup: true}
	for _, hpa := range d.cluster.HPAs() {
		matters[hpa.Target.Group] = strings.Contains(hpa.Target.Group, ".")
	}
	needsHealth := !d.cluster.Reads(snapshot.APIServices)
	lists, errs := make([]*metav1.APIResourceList, len(served)), make([]error, len(served))
	noPace().run(ctx, len(served), func(ctx context.Context, i int) {
		gv := served[i]
		isMetricsAPI := slices.ContainsFunc(snapshot.APIs[:], func(api snapshot.API) bool { return api.Group() == gv.Group })
		switch lists[i] = d.known[gv]; {
		case isMetricsAPI && !needsHealth:
			lists[i] = &metav1.APIResourceList{GroupVersion: gv.String()}
		case lists[i] == nil || isMetricsAPI || matters[gv.Group]:
			ctx, cancel := context.WithTimeout(ctx, requestTimeout/3) // one dead extension must not hold up the rest
			defer cancel()
			lists[i], errs[i] = d.clients.discovery.ServerResourcesForGroupVersionWithContext(ctx, gv.String())
		}
	})
	d.known = map[schema.GroupVersion]*metav1.APIResourceList{}
	failures := map[schema.GroupVersion]error{}
	for i, gv := range served {
		switch {
		case errs[i] == nil && lists[i] != nil:
			d.known[gv] = lists[i]
		case errs[i] == nil:
			failures[gv] = ctx.Err()
		case !apierrors.IsNotFound(errs[i]):
			failures[gv] = errs[i]
		}
	}
	return d.known, failures
}

// minorRelease returns 0 when the server does not say.
func (d *discoverer) minorRelease(ctx context.Context) int {
	var info version.Info
	body, err := d.clients.discovery.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil || json.Unmarshal(body, &info) != nil {
		return 0
	}
	minor, _ := strconv.Atoi(strings.TrimSuffix(info.Minor, "+"))
	return minor
}
