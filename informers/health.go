package informers

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	// settleTime lets the events that a resumed watch or a new list brings reach the store.
	settleTime = time.Second
	// briefBreak is how long a watch may be behind before its objects count as unread.
	briefBreak = 5 * time.Second
)

var errSilent = errors.New("its watches open and deliver nothing: look for a proxy that holds them up")

// watchHealth is what is known of how well one informer keeps up.
type watchHealth struct {
	mu  sync.Mutex
	err error
	// behindSince is zero while events are flowing. caughtUpAt is when the backlog after a break should be in.
	behindSince, caughtUpAt time.Time
	// countedFrom is the first contact with the server after behindSince.
	countedFrom time.Time
	// broken tells a break from the routine gap between one watch and the next.
	broken, everOpened bool
	silent             bool
}

// flowing notes that a watch is open and past its initial events. While watches are silent, that proves nothing.
func (h *watchHealth) flowing() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.silent {
		return
	}
	if h.broken && h.everOpened {
		h.caughtUpAt = time.Now().Add(settleTime)
	}
	h.err, h.behindSince, h.broken, h.everOpened = nil, time.Time{}, false, true
}

// ended notes the routine end of a watch.
func (h *watchHealth) ended() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.behindSince.IsZero() {
		h.behindSince = time.Now()
	}
}

// broke notes that events have stopped for some other cause, which may be unknown.
func (h *watchHealth) broke(err error) {
	h.ended()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.broken = true
	needsOnlyAList := apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || errors.Is(err, errRestored)
	outOfReach := errors.Is(err, context.Canceled)
	if err != nil && !needsOnlyAList && !outOfReach {
		h.err = err
	}
}

// reconnected gives the watch a fresh start after a blind spell, whose time and failures were not its own.
func (h *watchHealth) reconnected() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.behindSince, h.broken, h.silent = time.Now(), true, false
	if !apierrors.IsForbidden(h.err) {
		h.err = nil
	}
}

// setSilent notes whether even a new watch delivers nothing.
func (h *watchHealth) setSilent(silent bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silent = silent
	if silent {
		h.err, h.broken = errSilent, true
	}
}

// state says whether the watch is up to date, and if not, for how long it has not been and why.
// It falls behind only while the server is heard from: when that hangs, no one source is to blame.
func (h *watchHealth) state(now, lastContact time.Time) (current bool, behind time.Duration, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.behindSince.IsZero() && lastContact.After(h.behindSince) {
		if h.countedFrom.Before(h.behindSince) {
			h.countedFrom = lastContact
		}
		behind = lastContact.Sub(h.countedFrom)
	}
	if h.silent {
		behind = max(behind, briefBreak)
	}
	current = h.everOpened && !h.broken && behind < briefBreak && now.After(h.caughtUpAt)
	return current, behind, h.err
}
