package informers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hpa-doctor/internal/redact"
	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
)

const (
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
	watching bool
	// interrupted makes sure that the caller hears of a blind spell, even if it is over by the next call.
	interrupted                    bool
	hpasBackAt                     time.Time
	discovered, scalesRead, probed bool
	// loggedDown holds the sources that the log last called down, and loggedRefused the optional ones that it has named.
	loggedDown, loggedRefused map[string]bool
}

// SyncStatus says how well the store reflects the cluster now, and marks in it the sources that cannot be relied on.
func (w *Watcher) SyncStatus() snapshot.SyncStatus {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	lastContact, connectionErr := w.connectivity.state()
	w.noticeClockJump() // after the reading of lastContact, which must not be from beyond a jump
	errs := w.reviewWatches(now, lastContact, connectionErr == nil)
	current := w.sync.watching && w.sync.scalesRead && !w.sync.interrupted
	w.sync.interrupted = false
	for name, err := range w.probeErrors { // a target whose watch fails has its scale probed
		errs[name] = cmp.Or(errs[name], err)
	}
	status := snapshot.SyncStatus{
		Current: current, Probed: w.sync.probed,
		AsOf: w.clock.at(lastContact), ClockOffset: w.clock.at(now).Sub(now).Round(time.Millisecond),
	}
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		source := sourceStatus(name, cmp.Or(connectionErr, errs[name]))
		if connectionErr == nil && !source.Loading { // an outage has its own single line
			w.logChange(source)
		}
		status.Sources = append(status.Sources, source)
	}
	return status
}

// interrupt makes a blind spell last until every watch has caught up. The caller holds w.mu.
func (w *Watcher) interrupt() {
	w.connectivity.cutRequests()
	w.sync.watching, w.sync.hpasBackAt, w.sync.interrupted = false, time.Time{}, true
	for _, running := range w.watches {
		running.health.reconnected()
	}
}

func sourceStatus(name string, err error) snapshot.SourceStatus {
	if err == nil {
		return snapshot.SourceStatus{Name: name, Up: true}
	}
	return snapshot.SourceStatus{
		Name: name, Error: safetext.Line(redact.Credentials(err.Error()), safetext.MaxText),
		Forbidden: apierrors.IsForbidden(err),
		Loading:   errors.Is(err, errLoading) || errors.Is(err, errNoContact),
	}
}

// watchStatus is how one watch fares at one moment.
type watchStatus struct {
	*watch
	usable bool
	behind time.Duration
	err    error
}

func (w *Watcher) statusOf(running *watch, now, lastContact time.Time) watchStatus {
	current, behind, err := running.health.state(now, lastContact)
	brieflyBehind := w.sync.watching && behind < briefBreak && !apierrors.IsForbidden(err)
	return watchStatus{running, running.hasSynced() && (current || brieflyBehind), behind, err}
}

// isAwaited reports whether the diagnosis should wait for a watch that may yet catch up.
func (w *Watcher) isAwaited(s watchStatus) bool {
	switch {
	case s.usable:
		return false
	case s.source == 0:
		return s.err == nil && !w.sync.scalesRead
	}
	// A server that is back from an outage fails requests for a while. A refusal will not pass.
	return s.err == nil || w.sync.scalesRead && !apierrors.IsForbidden(s.err)
}

// sourceError returns what keeps a watch's source from being up.
func (w *Watcher) sourceError(s watchStatus) error {
	switch {
	case s.usable:
		return nil
	case s.err != nil:
		return explain(s.err, "list and watch", s.resource, s.namespace)
	case s.behind > slowLoad:
		return errSlowLoad
	case !w.sync.watching || s.behind > catchUpLimit:
		return errLoading
	}
	return nil
}

// reviewWatches decides whether the watches as a whole can be relied on, and returns each source's error or nil.
func (w *Watcher) reviewWatches(now, lastContact time.Time, connected bool) map[string]error {
	statuses := make([]watchStatus, 0, len(w.watches))
	errs := map[string]error{}
	for _, running := range w.watches {
		s := w.statusOf(running, now, lastContact)
		statuses = append(statuses, s)
		if s.source == 0 {
			continue
		}
		name, err := s.source.Name(), w.sourceError(s)
		switch {
		case s.optional && apierrors.IsForbidden(err):
			w.logRefusal(name, err)
		case s.optional && s.err == nil && !s.hasSynced(): // it may yet turn out to be forbidden
		case errs[name] == nil || err != nil && errors.Is(errs[name], errLoading):
			errs[name] = err
		}
	}
	w.updateWatching(statuses, now, connected)
	if w.sync.watching {
		w.markUnread(statuses)
	}
	return errs
}

func (w *Watcher) updateWatching(statuses []watchStatus, now time.Time, connected bool) {
	seesHPAs, loading, loadingEssentials := len(w.scopes) == 0, !w.sync.discovered, false
	for _, s := range statuses {
		seesHPAs = seesHPAs || s.usable && s.source == snapshot.HPAs
		if w.isAwaited(s) {
			loading = true
			loadingEssentials = loadingEssentials || s.err == nil && s.source&(snapshot.Pods|snapshot.HPAs) != 0
		}
	}
	switch {
	case !connected || !seesHPAs:
		w.sync.watching, w.sync.hpasBackAt = false, time.Time{}
	case !w.sync.watching:
		w.sync.hpasBackAt = cmp.Or(w.sync.hpasBackAt, now)
		w.sync.watching = !loading || !loadingEssentials && now.Sub(w.sync.hpasBackAt) > catchUpLimit
	}
}

// markUnread tells the store where a source cannot be relied on: wherever one of its watches cannot.
func (w *Watcher) markUnread(statuses []watchStatus) {
	type place struct {
		source    snapshot.Source
		namespace string
	}
	unread := map[place]bool{}
	for _, s := range statuses {
		at := place{s.source, s.namespace}
		unread[at] = unread[at] || !s.usable
	}
	for at, isUnread := range unread {
		w.cluster.SetUnread(at.source, at.namespace, isUnread)
	}
}

func (w *Watcher) logChange(source snapshot.SourceStatus) {
	wasUp := !w.sync.loggedDown[source.Name]
	w.sync.loggedDown[source.Name] = !source.Up
	switch {
	case source.Up && !wasUp:
		w.options.Logger.Info("A source can be read again.", "source", source.Name)
	case !source.Up && wasUp:
		const message = "A source cannot be read. The checks that do not need it go on."
		w.options.Logger.Warn(message, "source", source.Name, "err", source.Error)
	}
}

func (w *Watcher) logRefusal(source string, err error) {
	if !w.sync.loggedRefused[source] {
		w.sync.loggedRefused[source] = true
		w.options.Logger.Info("An optional source may not be read. Its checks are left out.", "source", source, "err", err)
	}
}

// setProbeError records how a source that is not watched fared.
func (w *Watcher) setProbeError(source string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.probeErrors[source] = err
}

// forgetProbe is for a source that is no longer needed.
func (w *Watcher) forgetProbe(source string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.probeErrors, source)
}

// reach records a milestone of the start.
func (w *Watcher) reach(milestone *bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*milestone = true
}
