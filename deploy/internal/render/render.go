// Package render runs `helm template` on the chart, for the generator and the tests.
package render

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
)

var (
	// Helm's releases differ in the blank lines that they leave, and none is meaningful here.
	blankLines = regexp.MustCompile(`(?m)^ *\n`)
	specIndent = regexp.MustCompile(`(?m)^  `)
)

// Chart is the chart's folder and the helm program that renders it.
type Chart struct{ Helm, Dir string }

// Manifests renders the release hpa-doctor in the namespace hpa-doctor. Values is YAML.
func (c Chart) Manifests(values string, args ...string) ([]byte, error) {
	template := []string{"template", "hpa-doctor", c.Dir, "--namespace=hpa-doctor", "--values=-"}
	command := exec.Command(c.Helm, append(template, args...)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewBufferString(values), &stderr
	manifests, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return blankLines.ReplaceAll(manifests, nil), nil
}

// Rules returns the PrometheusRule's spec, which is a plain rules file. It cuts text
// instead of parsing it, to keep the comments.
func (c Chart) Rules(values string) ([]byte, error) {
	const enable, show = "--set=prometheusRule.enabled=true", "--show-only=templates/prometheusrule.yaml"
	manifest, err := c.Manifests(values, enable, show)
	if err != nil {
		return nil, err
	}
	_, spec, found := bytes.Cut(manifest, []byte("\nspec:\n"))
	if !found {
		return nil, errors.New("the chart's PrometheusRule has no spec")
	}
	return specIndent.ReplaceAll(spec, nil), nil
}
