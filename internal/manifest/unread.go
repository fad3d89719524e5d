package manifest

import (
	"os"
	"regexp"
	"slices"
	"sync"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
)

// This file finds the autoscalers that are in the input, and in nothing that is read.

// maxSearchedBytes is far more than anyone writes in a template.
const maxSearchedBytes = 1 << 20

var (
	// unsearched matches the endings of prose, programs and media. An autoscaler in those is an example or a test.
	unsearched = regexp.MustCompile(`(?i)\.(md|mdx|markdown|rst|adoc|txt|html?|gotmpl\.md|md\.gotmpl|ipynb|log|diff|patch|` +
		`golden|snap|out|go|java|kt|scala|py|rb|rs|c|cc|cpp|h|cs|php|[cm]?jsx?|tsx?|css|map|proto|pb|rego|lua|` +
		`png|jpe?g|gif|svg|ico|webp|pdf|woff2?|ttf|mp4|zip|gz|tgz|jar|lock|sum)$`)
	// autoscalerInCode matches what Terraform, Jsonnet and CUE write.
	autoscalerInCode = regexp.MustCompile(`\bscale_target_ref\b|\bscaleTargetRef"?\s*=|\.scaleTargetRef\.with`)
)

func (r *reader) findUnread() {
	var lock sync.Mutex
	inParallel(r, "other file", r.tree.OtherFiles, func(file *source.Source) {
		if !unsearched.MatchString(file.Path) && holdsAutoscaler(file.Path) && !r.loader.Uses(source.RealPath(file.Path)) {
			lock.Lock()
			defer lock.Unlock()
			r.skip("file", report.Position{File: file.Path},
				"it may hold an autoscaler, and only YAML and JSON files are read; render it and pipe that to -f -")
		}
	})
	r.tellFixtures()
}

func holdsAutoscaler(file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSearchedBytes {
		return false
	}
	text, _ := document.LoadFile(file)
	inCode := document.Contains(text, "scale_target_ref") || document.Contains(text, "scaleTargetRef")
	return !document.Contains(text, "\x00") && (document.DefinesAutoscaler(text) || inCode && autoscalerInCode.Match(text))
}

// tellFixtures gives all test data one line: its faults are there on purpose.
func (r *reader) tellFixtures() {
	var folders []string
	for _, folder := range r.tree.Fixtures {
		files := r.tree.Manifests(folder.Path, true, func(string) bool { return false })
		if slices.ContainsFunc(files, holdsAutoscaler) {
			folders = append(folders, folder.Path)
		}
	}
	if len(folders) == 0 {
		return
	}
	where := "here"
	if others := len(folders) - 1; others > 0 {
		where += " and in " + prose.Count(others, "more folder")
	}
	r.skip("set of test fixtures", report.Position{File: folders[0]},
		"left out the autoscalers in test fixtures, %s; name a folder with -f to check it", where)
}
