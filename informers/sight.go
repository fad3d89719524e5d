package informers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

const (
	// briefBreak is how long a watch may be behind before its objects count as unread.
	briefBreak = 5 * time.Second
	// catchUpLimit is how long one slow source may hold up the diagnosis of everything else.
	catchUpLimit = 20 * time.Second
	// slowLoad is well past what the largest clusters take to list.
	slowLoad = 3 * time.Minute
)

var (
	errLoading  = errors.New("still loading")
	errSlowLoad = fmt.Errorf("its list has not arrived after %s", slowLoad)
)

// sightState is what Sight remembers between calls.
type sightState struct {
	// watching means that the watches have caught up since the start or the last blind spell.
	watching                       bool
	hpasBackAt                     time.Time
	discovered, scalesRead, probed bool
	// logged holds the sources that the log last called down.
	logged map[string]bool
}

// Sight says how well the snapshot reflects the cluster now, and marks in it the sources that cannot be relied on.
func (w *Watcher) Sight() snapshot.SyncStatus {
	w.mu.Lock()
	defer w.mu.Unlock()
	heard, linkTrouble := w.link.state()
	troubles := maps.Clone(w.probeTroubles)
	w.review(time.Now(), linkTrouble, troubles)
	sight := snapshot.SyncStatus{Current: w.sight.watching && w.sight.scalesRead, Probed: w.sight.probed, AsOf: heard}
	for _, name := range slices.Sorted(maps.Keys(troubles)) {
		source := report.Source{Name: name, Up: true}
		if trouble := cmp.Or(linkTrouble, troubles[name]); trouble != nil {
			source.Up, source.Error = false, trouble.Error()
			source.Loading = errors.Is(trouble, errLoading) || errors.Is(trouble, errNoContact)
		}
		if linkTrouble == nil && !source.Loading { // the link has its own single line
			w.logChange(source)
		}
		sight.Sources = append(sight.Sources, source)
	}
	return sight
}

// review adds each watch's trouble to troubles, and decides whether the watches as a whole can be relied on.
func (w *Watcher) review(now time.Time, linkTrouble error, troubles map[string]error) {
	type place struct {
		source    snapshot.Source
		namespace string
	}
	unread := map[place]bool{}
	seesHPAs, loading, loadingPods := len(w.scopes) == 0, !w.sight.discovered, false
	for _, running := range w.watches {
		current, behind, trouble := running.health(now)
		if running.source == 0 {
			loading = loading || !current && trouble == nil && !w.sight.scalesRead
			continue
		}
		usable := current || w.sight.watching && running.synced() && trouble == nil && behind < briefBreak
		at := place{running.source, running.namespace}
		unread[at] = unread[at] || !usable
		seesHPAs = seesHPAs || usable && running.source == snapshot.HPAs
		// After an outage a failure is most likely left over from it. A refusal is not.
		if !usable && (trouble == nil || w.sight.scalesRead && !apierrors.IsForbidden(trouble)) {
			loading, loadingPods = true, loadingPods || trouble == nil && running.source&(snapshot.Pods|snapshot.HPAs) != 0
		}
		switch name := running.source.Name(); {
		case trouble != nil:
			troubles[name] = describeTrouble(trouble, "list and watch", running.resource, running.namespace)
		case !usable && behind > slowLoad:
			troubles[name] = errSlowLoad
		case !usable && (!w.sight.watching || behind > catchUpLimit):
			troubles[name] = cmp.Or(troubles[name], errLoading)
		default:
			troubles[name] = cmp.Or(troubles[name], nil)
		}
	}
	switch s := &w.sight; {
	case linkTrouble != nil || !seesHPAs:
		s.watching, s.hpasBackAt = false, time.Time{}
	case !s.watching:
		s.hpasBackAt = cmp.Or(s.hpasBackAt, now)
		s.watching = !loading || !loadingPods && now.Sub(s.hpasBackAt) > catchUpLimit
	}
	if w.sight.watching {
		for at, isUnread := range unread {
			w.cluster.SetUnread(at.source, at.namespace, isUnread)
		}
	}
}

// describeTrouble names the RBAC rule that a refusal lacks.
func describeTrouble(err error, verbs string, resource schema.GroupResource, namespace string) error {
	switch {
	case apierrors.IsNotFound(err) && resource.Group == "autoscaling":
		return errors.New("the server does not serve autoscaling/v2: hpa-doctor needs Kubernetes 1.23 or later")
	case !apierrors.IsForbidden(err):
		return err
	}
	role := "a ClusterRole"
	if namespace != "" {
		role = "a Role in namespace " + namespace
	}
	return fmt.Errorf("forbidden: it needs %s that allows %s on %s in API group %q", role, verbs, resource.Resource, resource.Group)
}

func (w *Watcher) logChange(source report.Source) {
	if w.sight.logged[source.Name] != source.Up {
		return
	}
	if w.sight.logged == nil {
		w.sight.logged = map[string]bool{}
	}
	if w.sight.logged[source.Name] = !source.Up; source.Up {
		w.options.Logger.Info("A source can be read again.", "source", source.Name)
	} else {
		w.options.Logger.Warn("A source cannot be read. The checks that do not need it go on.", "source", source.Name, "err", source.Error)
	}
}

// setProbeTrouble records how a source that is not watched fared.
func (w *Watcher) setProbeTrouble(source string, trouble error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.probeTroubles[source] = trouble
}

// reach records a milestone of the start.
func (w *Watcher) reach(milestone *bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*milestone = true
}
