package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// expandPaths reads paths as the users of kubectl and Helm mean them, where kingpin does not.
func expandPaths(values []string) []string {
	var paths []string
	for _, value := range values {
		switch {
		case value == "" && slices.Contains(os.Args, "-"): // kingpin reads a lone dash as nothing
			paths = append(paths, "-")
		case exists(value):
			paths = append(paths, value)
		default:
			paths = append(paths, strings.Split(strings.TrimPrefix(value, "="), ",")...)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isManifest(name string) bool {
	return exists(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}
