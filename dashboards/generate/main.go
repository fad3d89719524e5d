// Command generate writes the Grafana dashboards, and the chart's copy of them.
package main

//go:generate go run .

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// The folders are relative to this package. A chart can read no file outside itself.
const plainFolder, chartFolder = "..", "../../deploy/chart/files/dashboards"

var defaults = strings.NewReplacer(
	externalURL, "http://localhost:19472",
	clusterLabel, "cluster",
	namespaceLabel, "namespace",
)

func main() {
	if err := generate(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate() error {
	contents, err := files()
	if err != nil {
		return err
	}
	for path, content := range contents {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// files returns what each generated path should hold.
func files() (map[string][]byte, error) {
	contents := map[string][]byte{}
	for name, builder := range map[string]*board{"fleet.json": fleetBoard(), "hpa.json": hpaBoard()} {
		built, err := builder.Build()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		numberPanels(built.Panels)
		for i := range built.Links {
			built.Links[i].Placement = nil // the builder's default hides a link in a menu
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(built); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		contents[filepath.Join(chartFolder, name)] = text.Bytes()
		contents[filepath.Join(plainFolder, name)] = []byte(defaults.Replace(text.String()))
	}
	return contents, nil
}

// numberPanels gives the ids that links to a single panel need.
func numberPanels(panels []dashboard.PanelOrRowPanel) {
	for i, entry := range panels {
		if id := uint32(i + 1); entry.Panel != nil {
			entry.Panel.Id = &id
		} else {
			entry.RowPanel.Id = id
		}
	}
}
