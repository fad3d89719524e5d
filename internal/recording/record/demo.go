package main

import (
	"regexp"

	"hpa-doctor/internal/recording"
)

// demoApps lists the scenarios of the demo. Each gets a name in place of web, which all scenarios use.
var demoApps = map[string]string{
	"camel-k":               "order-router",
	"minikube":              "php-apache",
	"karmada":               "storefront",
	"keda-never-reconciled": "mailer",
	"keda-forbidden":        "image-resizer",
	"k3s":                   "owncloud",
	"keda-bad-trigger":      "invoice-worker",
	"keda-paused":           "report-builder",
	"keda-idle":             "video-encoder",
	"quota":                 "payments",
	"maxed-out":             "search",
	"renamed-target":        "inventory",
	"misspelt-container":    "catalog",
	"hot-pod":               "grpc-gateway",
	"held-by-window":        "checkout",
	"held-by-tolerance":     "accounts",
	"held-by-rounding":      "recommendations",
	"idle-at-min":           "admin-console",
	"custom-target":         "ingest",
	"twin-metrics":          "fulfilment",
}

var usualName = regexp.MustCompile(`\bweb\b`)

// demoOf keeps the demo's scenarios of each recording that has any.
func demoOf(all []recording.Recording) ([]recording.Recording, error) {
	var demo []recording.Recording
	for _, part := range all {
		var kept []recording.Entry
		inDemo := false
		for _, entry := range part.Entries {
			switch app := demoApps[entry.Namespace]; {
			case app != "":
				renamed, err := recording.Rewrite(entry, usualName, func(string) string { return app })
				if err != nil {
					return nil, err
				}
				kept, inDemo = append(kept, renamed), true
			case entry.Namespace == "":
				kept = append(kept, entry)
			}
		}
		if inDemo {
			part.Entries = kept
			demo = append(demo, part)
		}
	}
	return demo, nil
}
