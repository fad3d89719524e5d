package main

import (
	"regexp"

	"hpa-doctor/deploy/internal/render"
)

const (
	alertsPath  = "alerts.yaml"
	installPath = "install.yaml"
)

const alertsHeader = `# Prometheus rules for hpa-doctor. They need Prometheus 2.42 or later, and a scrape that
# keeps the exporter's own namespace label (honor_labels: true). The alerts that are about
# no single HPA carry namespace: hpa-doctor; change that if the exporter runs elsewhere.
# No rule reads another. The queries are put together from the named parts in
# deploy/chart/templates/_rules*.tpl, which are the easier way to read them.
# Generated from deploy/chart by ` + "`go generate ./deploy/...`" + `. Edit a copy, not this file.
`

const installHeader = `# hpa-doctor for kubectl apply. Set the image to one that you have built and pushed.
# Generated from deploy/chart by ` + "`go generate ./deploy/...`" + `. Edit a copy, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: hpa-doctor
  labels:
    pod-security.kubernetes.io/enforce: restricted
`

var helmTraces = regexp.MustCompile(`(?m)^(# Source: .*| *(helm\.sh/chart|app\.kubernetes\.io/managed-by): .*)\n`)

func alertsFile(chart render.Chart) ([]byte, error) {
	rules, err := chart.Rules("teamLabel: team")
	return append([]byte(alertsHeader), rules...), err
}

func installFile(chart render.Chart) ([]byte, error) {
	manifests, err := chart.Manifests("")
	return append([]byte(installHeader), helmTraces.ReplaceAll(manifests, nil)...), err
}
