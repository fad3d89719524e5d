package main

import (
	"bytes"
	"os"
	"testing"
)

func TestDashboardsAreUpToDate(t *testing.T) {
	contents, err := files()
	if err != nil {
		t.Fatal(err)
	}
	for path, generated := range contents {
		committed, err := os.ReadFile(path)
		if err != nil || !bytes.Equal(committed, generated) {
			t.Errorf("%s is out of date: run `go generate ./dashboards/...`", path)
		}
	}
}
