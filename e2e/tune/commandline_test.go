package tune

import (
	"strings"
	"testing"
)

func TestDemo(t *testing.T) {
	run(t, "--demo", "--since=3d", "checkout").
		want(t, 0, "shop/checkout  trust: good", "The HPA was at its maximum.", "kubectl patch hpa/checkout")
}

func TestBadFlags(t *testing.T) {
	other := writeFile(t, "other.yaml", higher.manifest(newWorkload("elsewhere", nil)))
	for flags, words := range map[string]string{
		"--demo nothing":                   "run tune without a name",
		"--demo --since=1y":                "give a duration from 1m to 5w",
		"--demo --until=yesterday":         "give a time such as",
		"--demo --target=high":             "give a percentage such as 70",
		"--demo --min=5 --max=3":           "--min is above --max",
		"--demo --load=NaN":                "give a factor above 0",
		"--demo --max-short=5":             "give a percentage such as 0.5%",
		"--demo -o csv":                    "not one of text, json, yaml, html",
		"--demo --try " + other:            "no HPA, ScaledObject or workload there has the namespace and name",
		"--demo --prometheus.selector=eu":  "takes label matchers",
		"--prometheus.config.file=x":       "needs --prometheus.url",
		"-f " + other:                      "-f needs --prometheus.url",
		"--prometheus.url=:90 -f " + other: "has to be a whole URL",
	} {
		run(t, strings.Fields(flags)...).want(t, 2, words)
	}
}
