package testbed

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// isolate gives a test a cache of its own, and a PATH that holds only the given scripts.
func isolate(t *testing.T, scripts map[string]string) (bin string) {
	bin = t.TempDir()
	for name, body := range scripts {
		Check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+body), 0o755))
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	return bin
}

func TestFindPrefersPath(t *testing.T) {
	bin := isolate(t, map[string]string{"helm": "", "micromamba": "exit 1"})
	if path, err := Find("helm", "kubernetes-helm"); err != nil || path != filepath.Join(bin, "helm") {
		t.Errorf("got %q, %v", path, err)
	}
}

func TestFindInstallsOnceAndRetriesAfterAFailure(t *testing.T) {
	// This micromamba leaves a file behind and fails, then works, and then would fail again.
	isolate(t, map[string]string{"micromamba": `
		mkdir -p "$5/bin" && touch "$5/bin/helm"
		echo >>"$HOME/calls"
		[ $(wc -l <"$HOME/calls") = 2 ]`})
	if _, err := Find("helm", "kubernetes-helm"); !errors.Is(err, ErrMissing) {
		t.Fatalf("a failed installation gave %v", err)
	}
	for range 2 {
		path, err := Find("helm", "kubernetes-helm")
		if err != nil || !strings.HasSuffix(path, "/kubernetes-helm/bin/helm") {
			t.Fatalf("got %q, %v", path, err)
		}
	}
}

// verdict records how Check ends a test.
type verdict struct {
	testing.TB
	ended string
}

func (v *verdict) Skip(...any)  { v.ended = "skip" }
func (v *verdict) Fatal(...any) { v.ended = "fail" }

func TestMissingProgramSkipsButFailsInCI(t *testing.T) {
	isolate(t, nil)
	var announced string
	defer func(original func(string)) { announceSkip = original }(announceSkip)
	announceSkip = func(line string) { announced += line }
	for ci, want := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		got := &verdict{TB: t}
		Require(got, "helm", "kubernetes-helm")
		if got.ended != want {
			t.Errorf("with CI=%q the test ended in %q, want %q", ci, got.ended, want)
		}
	}
	if !strings.Contains(announced, "put helm on PATH") {
		t.Errorf("the skip was announced as %q", announced)
	}
}

func TestLockFileAdmitsOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := lockFile(path)
	Check(t, err)
	second := make(chan error, 1)
	go func() {
		unlock, err := lockFile(path)
		if err == nil {
			unlock()
		}
		second <- err
	}()
	select {
	case <-second:
		t.Fatal("two hold the lock")
	case <-time.After(100 * time.Millisecond):
	}
	unlock()
	Check(t, <-second)
}
