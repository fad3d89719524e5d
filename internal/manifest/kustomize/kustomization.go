package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
)

// Kustomize fetches what a kustomization names, and has no switch against it.
// So each one is loaded here first, and loses the parts that are remote or would run a program.

// Severity says what a gap means for a build.
type Severity uint8

const (
	Omitted   Severity = iota // a part is left out, and may hold objects
	Unapplied                 // a part is left out, and may change any object
	Broken                    // kustomize itself would fail
	Refused                   // it is past a limit
)

// gap is something that keeps a build from being whole.
type gap struct {
	report.Remark
	Severity Severity
}

// role is what a kustomization lists a path as.
type role uint8

const (
	resourceFile role = iota
	dataFile
	patchFile // or anything else that says how to change objects
)

// loader loads each kustomization, and each file that one lists, once. Its keys are real paths.
type loader struct {
	loaded map[string]*Kustomization
	files  map[string]*listedFile
	used   map[string]bool
}

type Kustomization struct {
	*loader
	*document.Document
	realDir string
	spec    types.Kustomization
	listed  []*listedFile
	gaps    []gap
	closure map[*Kustomization]bool // all that it includes, and itself once it is loaded
	parts   int
}

// Load returns nil for a folder that has no kustomization.
func (l *loader) Load(dir, realDir string) *Kustomization {
	name := source.FirstFile(realDir, source.KustomizationNames...)
	if name == "" || l.loaded[realDir] != nil {
		return l.loaded[realDir]
	}
	text, err := document.LoadFile(filepath.Join(realDir, name))
	d := &document.Document{Text: text, Start: report.Position{File: filepath.Join(dir, name), Line: 1}}
	d.Parse()
	if strings.Contains(document.Get[string](d.Value, "apiVersion"), "fluxcd.io") {
		return nil // Flux has a kind of the same name
	}
	k := &Kustomization{loader: l, Document: d, realDir: realDir, closure: map[*Kustomization]bool{}, parts: 1}
	l.loaded[realDir], l.used[filepath.Join(realDir, name)] = k, true
	if err == nil && d.Fault == nil {
		err = k.spec.Unmarshal(text)
	}
	if err == nil && d.Fault == nil {
		k.admitAll()
	} else {
		k.admitMentioned(text, resourceFile) // what it may include tells whether it matters
		k.gaps = []gap{{*cmp.Or(d.Fault, &report.Remark{d.Start, fmt.Sprint(err)}), Broken}}
	}
	if k.parts > maxParts {
		k.addGap("", Refused, "its build is over the limit of %d parts; check its bases one at a time", maxParts)
		k.parts = 1
	}
	k.closure[k] = true
	return k
}

// addGap points at the first line that has the entry.
func (k *Kustomization) addGap(entry string, severity Severity, format string, args ...any) {
	line := 1 + document.CountLines(k.Text[:max(0, bytes.Index(k.Text, []byte(entry)))])
	k.gaps = append(k.gaps, gap{document.Remarkf(k.At(line), format, args...), severity})
}

// admitAll goes through every field that can name a file, a URL or a program.
//
//nolint:staticcheck // deprecated fields are still in use
func (k *Kustomization) admitAll() {
	spec := &k.spec
	spec.FixKustomization()
	spec.MetaData = &types.ObjectMeta{Name: "checked"} // kustomize refuses one that is left empty
	spec.Resources = k.admitEach(spec.Resources, resourceFile)
	spec.Components = k.admitEach(spec.Components, patchFile)
	spec.Configurations, spec.Crds = k.admitEach(spec.Configurations, patchFile), k.admitEach(spec.Crds, dataFile)
	for _, patch := range slices.Backward(spec.PatchesStrategicMerge) {
		spec.Patches = slices.Insert(spec.Patches, 0, types.Patch{Path: string(patch)})
	}
	spec.Patches, spec.PatchesJson6902 = k.admitPatches(spec.Patches), k.admitPatches(spec.PatchesJson6902)
	spec.Replacements = slices.DeleteFunc(spec.Replacements, func(replacement types.ReplacementField) bool {
		return replacement.Path != "" && !k.admit(replacement.Path, patchFile)
	})
	if schema, custom := spec.OpenAPI["path"]; custom && !k.admit(schema, dataFile) {
		spec.OpenAPI, k.gaps[len(k.gaps)-1].Severity = nil, Unapplied
	}
	for i := range spec.ConfigMapGenerator {
		k.admitData(&spec.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range spec.SecretGenerator {
		k.admitData(&spec.SecretGenerator[i].KvPairSources)
	}
	for _, chart := range spec.HelmCharts {
		k.addGap("helmChart", Omitted, "left out: chart %s, as Helm is not run", document.Quote(chart.Name))
	}
	spec.Generators = k.admitPlugins(spec.Generators, Omitted)
	spec.Transformers = k.admitPlugins(spec.Transformers, Unapplied)
	spec.HelmCharts, spec.Validators, spec.PatchesStrategicMerge = nil, nil, nil
}

func (k *Kustomization) admitEach(entries []string, role role) (kept []string) {
	for _, entry := range entries {
		if k.admit(entry, role) {
			kept = append(kept, gitAddress.ReplaceAllString(entry, "./$0")) // a local path, whatever it looks like
		}
	}
	return kept
}

func (k *Kustomization) admitData(sources *types.KvPairSources) {
	sources.EnvSources = k.admitEach(sources.EnvSources, dataFile)
	sources.FileSources = slices.DeleteFunc(sources.FileSources, func(source string) bool {
		return !k.admit(source[strings.Index(source, "=")+1:], dataFile)
	})
}

func isInline(entry string) bool { return strings.ContainsAny(entry, "\n{") }

// admitPatches gives each inline patch a file's name, so that it is checked and traced as a file is.
func (k *Kustomization) admitPatches(patches []types.Patch) (kept []types.Patch) {
	for _, patch := range patches {
		if text := cmp.Or(patch.Path, patch.Patch); patch.Path == "" || isInline(text) {
			patch.Path, patch.Patch = fmt.Sprint("inline patch ", len(kept)+1, "-", len(k.listed)), ""
			words := strings.Fields(regexp.QuoteMeta(fmt.Sprintf("%.1000s", text)))
			line := max(1, k.LineOf(regexp.MustCompile(strings.Join(words, `\s+`))))
			k.add(resolve(k.realDir, patch.Path), patchFile, []byte(text), k.At(line))
		} else if !k.admit(patch.Path, patchFile) {
			continue
		}
		kept = append(kept, patch)
	}
	return kept
}

var (
	builtinPlugin = regexp.MustCompile(`^builtin (\w+Transformer|ConfigMapGenerator|SecretGenerator)$`)
	// literalPlugin reads no file, so a URL in it is only a value.
	literalPlugin = regexp.MustCompile(`^(Annotations|Label)Transformer$`)
	pathLike      = regexp.MustCompile(`[\w./-]*\w[\w./-]*`)
	url           = regexp.MustCompile(`(?i)https?:|://`)
	// gitAddress is one with no scheme, as in github.com/org/repo or git@host:repo.
	gitAddress = regexp.MustCompile(`(?i)^(git::|[\w-]+@|github\.com|[\w-]+(\.[\w-]+)*\.[a-z]{2,}[/:].+/)`)
)

// admitPlugins returns, inline, the configurations of those that are part of kustomize and name no URL.
func (k *Kustomization) admitPlugins(entries []string, omission Severity) (kept []string) {
	for _, entry := range entries {
		for _, d := range document.Split(k.pluginText(entry), k.Start) {
			d.Parse()
			config, _ := json.Marshal(d.Value)
			switch kind := document.Get[string](d.Value, "kind"); {
			case kind == "" && d.Fault == nil:
			case !builtinPlugin.MatchString(document.Get[string](d.Value, "apiVersion") + " " + kind):
				k.addGap(entry, omission, "left out: plugin %s, which is not run", document.Quote(kind))
			case url.Match(config) && !literalPlugin.MatchString(kind):
				k.addGap(entry, omission, "left out: %s, which has a URL, as nothing is fetched", kind)
			default:
				k.admitMentioned(config, patchFile)
				kept = append(kept, string(config))
			}
		}
	}
	return kept
}

// pluginText returns what an entry stands for: itself, a file, or a folder's build.
func (k *Kustomization) pluginText(entry string) (text []byte) {
	if isInline(entry) {
		return []byte(entry)
	}
	if !k.admit(entry, patchFile) {
		return nil
	}
	folder := k.loaded[source.RealPath(resolve(k.realDir, entry))]
	if folder == nil {
		return k.listed[len(k.listed)-1].text
	}
	built, gaps := folder.Build()
	for _, object := range built {
		config, _ := json.Marshal(object.Value)
		text = append(text, config...)
	}
	k.gaps = append(k.gaps, gaps...)
	return text
}

// admitMentioned admits each word of a text that is a path to something.
func (k *Kustomization) admitMentioned(text []byte, role role) {
	for _, word := range pathLike.FindAllString(string(text), maxParts) {
		if info, err := os.Stat(resolve(k.realDir, word)); err == nil && (role == resourceFile || !info.IsDir()) {
			k.admit(word, role)
		}
	}
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// admit takes in what an entry names, or says why it cannot.
func (k *Kustomization) admit(entry string, role role) bool {
	path, fullPath := resolve(filepath.Dir(k.Start.File), entry), resolve(k.realDir, entry)
	omission := map[bool]Severity{true: Omitted, false: Unapplied}[role <= dataFile]
	var text []byte
	info, err := os.Stat(fullPath)
	if err == nil && info.Mode().IsRegular() {
		text, err = document.LoadFile(fullPath)
	}
	switch {
	case url.MatchString(entry) || err != nil && gitAddress.MatchString(entry):
		k.addGap(entry, omission, "left out: %q, as nothing is fetched", entry)
	case err != nil && role == dataFile: // a file of secrets is seldom committed
		k.addGap(entry, omission, "left out: %s: %v", document.Quote(entry), source.PathCause(err))
	case err != nil:
		k.addGap(entry, Broken, "cannot read %s: %v", document.Quote(entry), source.PathCause(err))
	case info.Mode().IsRegular():
		k.used[source.RealPath(fullPath)] = true
		k.add(fullPath, role, text, report.Position{File: path, Line: 1})
		return true
	default:
		return k.include(entry, k.Load(path, source.RealPath(fullPath)))
	}
	return false
}

func (k *Kustomization) include(entry string, other *Kustomization) bool {
	switch {
	case other == nil:
		k.addGap(entry, Broken, "%s is neither a file nor a folder with a kustomization", document.Quote(entry))
	case !other.closure[other]:
		k.addGap(entry, Refused, "the kustomization includes itself, through %s", document.Quote(entry))
	default:
		k.used[other.realDir], k.parts = true, k.parts+other.parts
		maps.Copy(k.closure, other.closure)
		return true
	}
	return false
}

func (k *Kustomization) add(fullPath string, role role, text []byte, start report.Position) {
	if k.files[fullPath] == nil {
		f := &listedFile{fullPath: fullPath, id: len(k.files), role: role, text: text, start: start}
		f.marked, k.files[fullPath] = sync.OnceValue(f.mark), f
	}
	k.listed, k.parts = append(k.listed, k.files[fullPath]), k.parts+max(1, bytes.Count(text, []byte("\nkind:")))
}

// maxParts limits the objects, patches and bases of one build. A base counts each time that it is included.
const maxParts = 5000

// NewLoader returns a loader that has loaded nothing.
func NewLoader() *loader {
	return &loader{loaded: map[string]*Kustomization{}, files: map[string]*listedFile{}, used: map[string]bool{}}
}

// HasLoaded reports whether a folder has a kustomization that was loaded.
func (l *loader) HasLoaded(realDir string) bool { return l.loaded[realDir] != nil }

// Uses reports whether a loaded kustomization lists a file or includes a folder.
func (l *loader) Uses(realPath string) bool { return l.used[realPath] }

// ObjectCount is about how many objects the build has.
func (k *Kustomization) ObjectCount() int { return max(0, k.parts-len(k.closure)) }
