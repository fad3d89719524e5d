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

// syncState is what SyncStatus remembers between calls.
type syncState struct {
	// watching means that the watches have caught up since the start or the last blind spell.
	watching                       bool
	hpasBackAt                     time.Time
	discovered, scalesRead, probed bool
	// logged holds the sources that the log last called down.
	logged map[string]bool
}

// SyncStatus says how well the snapshot reflects the cluster now, and marks in it the sources that cannot be relied on.
func (w *Watcher) SyncStatus() snapshot.SyncStatus {
	w.mu.Lock()
	defer w.mu.Unlock()
	lastContact, connectionErr := w.connectivity.state()
	failures := maps.Clone(w.probeErrors)
	w.review(time.Now(), connectionErr, failures)
	status := snapshot.SyncStatus{Current: w.status.watching && w.status.scalesRead, Probed: w.status.probed, AsOf: lastContact}
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		source := report.Source{Name: name, Up: true}
		if failure := cmp.Or(connectionErr, failures[name]); failure != nil {
			source.Up, source.Error = false, failure.Error()
			source.Loading = errors.Is(failure, errLoading) || errors.Is(failure, errNoContact)
		}
		if connectionErr == nil && !source.Loading { // the connectivity has its own single line
			w.logChange(source)
		}
		status.Sources = append(status.Sources, source)
	}
	return status
}

// review adds each watch's failure to failures, and decides whether the watches as a whole can be relied on.
func (w *Watcher) review(now time.Time, connectionErr error, failures map[string]error) {
	type place struct {
		source    snapshot.Source
		namespace string
	}
	unread := map[place]bool{}
	seesHPAs, loading, loadingPods := len(w.scopes) == 0, !w.status.discovered, false
	for _, running := range w.watches {
		current, behind, failure := running.health(now)
		if running.source == 0 {
			loading = loading || !current && failure == nil && !w.status.scalesRead
			continue
		}
		usable := current || w.status.watching && running.synced() && failure == nil && behind < briefBreak
		at := place{running.source, running.namespace}
		unread[at] = unread[at] || !usable
		seesHPAs = seesHPAs || usable && running.source == snapshot.HPAs
		// After an outage a failure is most likely left over from it. A refusal is not.
		if !usable && (failure == nil || w.status.scalesRead && !apierrors.IsForbidden(failure)) {
			loading, loadingPods = true, loadingPods || failure == nil && running.source&(snapshot.Pods|snapshot.HPAs) != 0
		}
		switch name := running.source.Name(); {
		case failure != nil:
			failures[name] = explainError(failure, "list and watch", running.resource, running.namespace)
		case !usable && behind > slowLoad:
			failures[name] = errSlowLoad
		case !usable && (!w.status.watching || behind > catchUpLimit):
			failures[name] = cmp.Or(failures[name], errLoading)
		default:
			failures[name] = cmp.Or(failures[name], nil)
		}
	}
	switch s := &w.status; {
	case connectionErr != nil || !seesHPAs:
		s.watching, s.hpasBackAt = false, time.Time{}
	case !s.watching:
		s.hpasBackAt = cmp.Or(s.hpasBackAt, now)
		s.watching = !loading || !loadingPods && now.Sub(s.hpasBackAt) > catchUpLimit
	}
	if w.status.watching {
		for at, isUnread := range unread {
			w.cluster.SetUnread(at.source, at.namespace, isUnread)
		}
	}
}

// explainError names the RBAC rule that a refusal lacks.
func explainError(err error, verbs string, resource schema.GroupResource, namespace string) error {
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
	if w.status.logged[source.Name] != source.Up {
		return
	}
	if w.status.logged == nil {
		w.status.logged = map[string]bool{}
	}
	if w.status.logged[source.Name] = !source.Up; source.Up {
		w.options.Logger.Info("A source can be read again.", "source", source.Name)
	} else {
		w.options.Logger.Warn("A source cannot be read. The checks that do not need it go on.", "source", source.Name, "err", source.Error)
	}
}

// setProbeError records how a source that is not watched fared.
func (w *Watcher) setProbeError(source string, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.probeErrors[source] = failure
}

// reach records a milestone of the start.
func (w *Watcher) reach(milestone *bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*milestone = true
}

// Sight is SyncStatus under its released name.
func (w *Watcher) Sight() snapshot.SyncStatus { return w.SyncStatus() }
