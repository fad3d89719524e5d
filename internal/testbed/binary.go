package testbed

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Root returns the folder that holds go.mod, at or above the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("no go.mod found: run this from inside the hpa-doctor repository")
		}
	}
	return "", err
}

// Binary returns the path of an hpa-doctor built from this checkout, or the one that HPA_DOCTOR_BINARY names.
var Binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("HPA_DOCTOR_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	return build(nil)
})

// RequireBinary is Binary for tests.
func RequireBinary(t testing.TB) string {
	t.Helper()
	path, err := Binary()
	Check(t, err)
	return path
}

// BinaryWith builds an hpa-doctor in which a package has one more file. Both paths start at Root.
func BinaryWith(file, packageDir string) (string, error) {
	return build(map[string]string{filepath.Join(packageDir, filepath.Base(file)): file})
}

// build takes a map from paths to the files that stand in for them, as go build -overlay does.
func build(overlay map[string]string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	// With the test's own race setting, the packages are in the build cache already.
	// With a lasting path, go build links once for all the test packages.
	flags := []string{fmt.Sprintf("-race=%t", raceDetector), "-buildvcs=false"}
	dir, err := cachePath("builds", fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, root, flags, overlay))))
	if err != nil {
		return "", err
	}
	unlock, err := lockFile(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if overlay != nil {
		text, _ := json.Marshal(map[string]any{"Replace": overlay}) // strings always encode
		if err := os.WriteFile(dir+".json", text, 0o644); err != nil {
			return "", err
		}
		flags = append(flags, "-overlay="+dir+".json")
	}
	path := filepath.Join(dir, "hpa-doctor")
	cmd := exec.Command("go", append(append([]string{"build"}, flags...), "-o", path, "./cmd/hpa-doctor")...)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building hpa-doctor: %w\n%s", err, output)
	}
	return path, nil
}
