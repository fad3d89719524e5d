package helm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/manifest/document"
)

// The limits on one run of Helm, which docs/check.md states.
const (
	// DefaultTimeout is far more than a chart takes, unless it loops.
	DefaultTimeout = 30 * time.Second
	maxOutputBytes = 64 << 20
	maxMemoryBytes = 2 << 30
)

// capabilities stand in for a current cluster. Without them, a chart that asks for one falls back to a removed API.
var capabilities = []string{
	"--kube-version=1.34.0",
	"--api-versions=autoscaling/v2,autoscaling/v2/HorizontalPodAutoscaler,apps/v1/Deployment,apps/v1/StatefulSet",
	"--api-versions=batch/v1/CronJob,policy/v1/PodDisruptionBudget,networking.k8s.io/v1/Ingress",
	"--api-versions=keda.sh/v1alpha1,keda.sh/v1alpha1/ScaledObject",
	"--api-versions=autoscaling.k8s.io/v1,autoscaling.k8s.io/v1/VerticalPodAutoscaler",
	"--api-versions=monitoring.coreos.com/v1,monitoring.coreos.com/v1/ServiceMonitor",
}

// Program is the user's helm.
type Program struct {
	Path    string
	Timeout time.Duration
	// Sets are the user's own --set arguments. What comes from a file goes in a Release's Values, and is never a flag.
	Sets []string
}

// Release is one installation of a chart.
type Release struct {
	Name, Namespace string
	Values          Values
}

// IsName reports whether Helm takes a text as the name of a release.
func IsName(name string) bool {
	const maxLength = 53
	return len(name) <= maxLength && len(validation.IsDNS1123Subdomain(name)) == 0
}

// Render returns the documents of a release. An error is in Helm's words.
func (p Program) Render(ctx context.Context, chart *Chart, release Release) ([]*Rendered, error) {
	switch {
	case chart.Err != nil:
		return nil, chart.Err
	case !IsName(release.Name):
		return nil, fmt.Errorf("%s is not a name that a release can have", document.Quote(release.Name))
	case len(validation.IsDNS1123Label(release.Namespace)) > 0:
		return nil, fmt.Errorf("%s is not a name that a namespace can have", document.Quote(release.Namespace))
	}
	scratch, err := os.MkdirTemp("", "hpa-doctor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	copied := filepath.Join(scratch, "chart")
	if err := chart.copyTo(copied); err != nil {
		return nil, err
	}
	if err := chart.stubUnused(copied, release.Values, p.Sets); err != nil {
		return nil, err
	}
	output, err := p.template(ctx, scratch, copied, release)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), copied, chart.Dir))
	}
	return chart.split(output)
}

func (p Program) template(ctx context.Context, scratch, chartDir string, release Release) ([]byte, error) {
	values, err := json.Marshal(Merge(release.Values, nil))
	if err != nil {
		return nil, err
	}
	// A schema can refer to a URL, which Helm would fetch.
	arguments := []string{"template", "--skip-schema-validation", "--skip-tests", "--values=-"}
	arguments = append(arguments, capabilities...)
	for _, set := range p.Sets {
		arguments = append(arguments, "--set="+set)
	}
	arguments = append(arguments, "--", release.Name, chartDir)

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timeout := cmp.Or(p.Timeout, DefaultTimeout)
	timer := time.AfterFunc(timeout, func() { stop(fmt.Errorf("helm took longer than the limit of %s", timeout)) })
	defer timer.Stop()
	stdout, stderr := &cappedBuffer{stop: stop}, &cappedBuffer{stop: stop}
	command := exec.CommandContext(ctx, p.Path, arguments...)
	command.Env = environment(scratch, release.Namespace)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(values), stdout, stderr
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	limitMemory(command.Process)
	err = command.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, complaint(string(stderr.text), err)
	}
	return stdout.text, nil
}

// environment keeps Helm from the user's plugins, repositories and clusters. The rest stays, for a version manager.
func environment(scratch, namespace string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "HELM_") || strings.HasPrefix(entry, "KUBE")
	})
	empty := filepath.Join(scratch, "home")
	return append(kept,
		"HELM_NAMESPACE="+namespace, "HELM_NO_PLUGINS=1", "KUBECONFIG="+os.DevNull,
		"HELM_PLUGINS="+empty, "HELM_CACHE_HOME="+empty, "HELM_CONFIG_HOME="+empty, "HELM_DATA_HOME="+empty)
}

// complaint picks the error out of what Helm printed, which begins with warnings and ends with a hint at its own flags.
func complaint(stderr string, exit error) error {
	switch {
	case strings.Contains(stderr, "unknown flag: --skip-schema-validation"):
		return errors.New("it takes Helm 3.16 or later to render a chart offline")
	case strings.Contains(stderr, "fatal error: ") && strings.Contains(stderr, "memory"):
		return fmt.Errorf("helm needed more than the limit of %d GiB of memory", maxMemoryBytes>>30)
	}
	if _, after, found := strings.Cut("\n"+stderr, "\nError: "); found {
		stderr, _, _ = strings.Cut(after, "Use --debug flag")
	}
	words := []rune(strings.Join(strings.Fields(fmt.Sprintf("%.100000s", stderr)), " "))
	const kept = 250 // of each end: the place comes first, and the cause last
	if len(words) > 2*kept {
		words = slices.Concat(words[:kept], []rune(" ... "), words[len(words)-kept:])
	}
	return errors.New(cmp.Or(string(words), exit.Error()))
}

// cappedBuffer stops the program that writes too much to it.
type cappedBuffer struct {
	text []byte
	stop context.CancelCauseFunc
}

func (b *cappedBuffer) Write(more []byte) (int, error) {
	if len(b.text)+len(more) > maxOutputBytes {
		err := fmt.Errorf("its output is over the limit of %d MiB", maxOutputBytes>>20)
		b.stop(err)
		return 0, err
	}
	b.text = append(b.text, more...)
	return len(more), nil
}
