package testbed

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"
)

// A Poll looks often at first, and less so later: a hundred may run at once.
const (
	firstPause = 50 * time.Millisecond
	pollEvery  = 500 * time.Millisecond
)

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Final marks an error that waiting cannot mend, so that Poll returns it at once.
func Final(err error) error { return finalError{err} }

// Poll calls try until it returns nil. When time runs out it returns try's last error.
func Poll(ctx context.Context, waitLimit time.Duration, try func() error) error {
	deadline := time.Now().Add(waitLimit)
	for pause := firstPause; ; pause = min(2*pause, pollEvery) {
		err := try()
		if err == nil || errors.As(err, &finalError{}) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", waitLimit, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w while: %w", ctx.Err(), err)
		case <-time.After(pause):
		}
	}
}

// Eventually is Poll for tests.
func Eventually(t testing.TB, waitLimit time.Duration, try func() error) {
	t.Helper()
	if err := Poll(t.Context(), waitLimit, try); err != nil {
		t.Fatal(err)
	}
}

// Consistently fails the test unless try returns nil throughout a span of time.
func Consistently(t testing.TB, span time.Duration, try func() error) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(pollEvery) {
		if err := try(); err != nil {
			t.Fatalf("%s into %s: %v", time.Since(began).Round(time.Millisecond), span, err)
		}
		if time.Since(began) >= span {
			return
		}
	}
}
