package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	releaseVariable = "HPA_DOCTOR_KUBERNETES"
	defaultRelease  = "1.34.3"
)

// ErrMissing means that a program is not on PATH and could not be installed.
var ErrMissing = errors.New("missing program")

// Find returns the path of a program. It looks on PATH, and then installs
// condaPackage ("kubernetes-helm", or "etcd=3.4.16" for one version) from
// conda-forge into the user's cache. With no condaPackage it only looks.
func Find(program, condaPackage string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	if condaPackage == "" {
		return "", fmt.Errorf("%w: %s is not on PATH", ErrMissing, program)
	}
	return install(program, condaPackage)
}

// Require is Find for tests. Without the program the test is skipped, or fails in CI.
func Require(t testing.TB, program, condaPackage string) string {
	t.Helper()
	path, err := Find(program, condaPackage)
	Check(t, err)
	return path
}

// Check ends the test on an error. An ErrMissing skips it, except in CI.
func Check(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case errors.Is(err, ErrMissing) && os.Getenv("CI") == "":
		announceSkip(fmt.Sprintf("SKIPPED %s: %v\n", t.Name(), err))
		t.Skip(err)
	default:
		t.Fatal(err)
	}
}

// announceSkip prefers the terminal, because `go test ./...` hides all output of a package that passes.
var announceSkip = func(line string) {
	out := os.Stderr
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		out = terminal
	}
	fmt.Fprint(out, line)
}

func install(program, condaPackage string) (string, error) {
	prefix, err := cachePath("programs", strings.ReplaceAll(condaPackage, "=", "-"))
	if err != nil {
		return "", err
	}
	unlock, err := lockFile(prefix + ".lock")
	if err != nil {
		return "", err
	}
	defer unlock()

	// The marker tells a whole installation from an interrupted one.
	marker, path := filepath.Join(prefix, ".installed"), filepath.Join(prefix, "bin", program)
	if _, err := os.Stat(marker); err != nil {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return "", fmt.Errorf("%w: put %s on PATH, or install micromamba so that conda-forge's %s can be fetched",
				ErrMissing, program, condaPackage)
		}
		if err := os.RemoveAll(prefix); err != nil {
			return "", err
		}
		fmt.Fprintf(os.Stderr, "testbed: installing %s from conda-forge into %s\n", condaPackage, prefix)
		create := exec.Command(micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
			"--channel", "conda-forge", condaPackage)
		if output, err := create.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w: installing %s: %w\n%s", ErrMissing, condaPackage, err, output)
		}
		if err := os.WriteFile(marker, nil, 0o644); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w: conda-forge's %s has no %s", ErrMissing, condaPackage, program)
	}
	return path, nil
}

// cachePath names an entry in a folder of the user's cache, and makes the folder.
func cachePath(folder, name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "hpa-doctor", folder)
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o755)
}

// programs holds the paths of what a cluster runs.
type programs struct{ etcd, apiServer, controllerManager, kubectl string }

func findPrograms() (programs, error) {
	asked := os.Getenv(releaseVariable)
	release := cmp.Or(asked, defaultRelease)
	findServer := Find
	if asked != "" {
		findServer = install // what is on PATH may be any release
	}
	var found programs
	var err error
	found.apiServer, err = findServer("kube-apiserver", "kubernetes-server="+release)
	if err != nil {
		return found, err
	}
	found.controllerManager, err = findServer("kube-controller-manager", "kubernetes-server="+release)
	if err != nil {
		return found, err
	}
	found.etcd, err = Find("etcd", "etcd")
	if err != nil {
		return found, err
	}
	found.kubectl, err = Find("kubectl", "kubernetes-client")
	return found, err
}
