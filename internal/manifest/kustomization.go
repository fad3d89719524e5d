package manifest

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

	"hpa-doctor/internal/report"
)

// Kustomize fetches what a kustomization names, and has no switch against it.
// So each one is loaded here first, and loses the parts that are remote or would run a program.

// severity says what a gap means for a build.
type severity uint8

const (
	omitted   severity = iota // a part is left out, and may hold objects
	unapplied                 // a part is left out, and may change any object
	broken                    // kustomize itself would fail
	refused                   // it is past a limit
)

// gap is something that keeps a build from being whole.
type gap struct {
	Remark
	severity severity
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
	loaded map[string]*kustomization
	files  map[string]*listedFile
	used   map[string]bool
}

type kustomization struct {
	*loader
	*document
	realDir string
	spec    types.Kustomization
	listed  []*listedFile
	gaps    []gap
	closure map[*kustomization]bool // all that it includes, and itself once it is loaded
	parts   int
}

// load returns nil for a folder that has no kustomization.
func (l *loader) load(dir, realDir string) *kustomization {
	name := firstFile(realDir, kustomizationNames...)
	if name == "" || l.loaded[realDir] != nil {
		return l.loaded[realDir]
	}
	text, err := loadFile(filepath.Join(realDir, name))
	d := &document{text: text, start: report.Position{File: filepath.Join(dir, name), Line: 1}}
	d.parse()
	if strings.Contains(get[string](d.value, "apiVersion"), "fluxcd.io") {
		return nil // Flux has a kind of the same name
	}
	k := &kustomization{loader: l, document: d, realDir: realDir, closure: map[*kustomization]bool{}, parts: 1}
	l.loaded[realDir], l.used[filepath.Join(realDir, name)] = k, true
	if err == nil && d.fault == nil {
		err = k.spec.Unmarshal(text)
	}
	if err == nil && d.fault == nil {
		k.admitAll()
	} else {
		k.admitMentioned(text, resourceFile) // what it may include tells whether it matters
		k.gaps = []gap{{*cmp.Or(d.fault, &Remark{d.start, fmt.Sprint(err)}), broken}}
	}
	if k.parts > maxParts {
		k.addGap("", refused, "its build is over the limit of %d parts; check its bases one at a time", maxParts)
		k.parts = 1
	}
	k.closure[k] = true
	return k
}

// addGap points at the first line that has the entry.
func (k *kustomization) addGap(entry string, severity severity, format string, args ...any) {
	line := 1 + countLines(k.text[:max(0, bytes.Index(k.text, []byte(entry)))])
	k.gaps = append(k.gaps, gap{remark(k.at(line), format, args...), severity})
}

// admitAll goes through every field that can name a file, a URL or a program.
//
//nolint:staticcheck // deprecated fields are still in use
func (k *kustomization) admitAll() {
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
		spec.OpenAPI, k.gaps[len(k.gaps)-1].severity = nil, unapplied
	}
	for i := range spec.ConfigMapGenerator {
		k.admitData(&spec.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range spec.SecretGenerator {
		k.admitData(&spec.SecretGenerator[i].KvPairSources)
	}
	for _, chart := range spec.HelmCharts {
		k.addGap("helmChart", omitted, "left out: chart %s, as Helm is not run", quote(chart.Name))
	}
	spec.Generators = k.admitPlugins(spec.Generators, omitted)
	spec.Transformers = k.admitPlugins(spec.Transformers, unapplied)
	spec.HelmCharts, spec.Validators, spec.PatchesStrategicMerge = nil, nil, nil
}

func (k *kustomization) admitEach(entries []string, role role) (kept []string) {
	for _, entry := range entries {
		if k.admit(entry, role) {
			kept = append(kept, gitAddress.ReplaceAllString(entry, "./$0")) // a local path, whatever it looks like
		}
	}
	return kept
}

func (k *kustomization) admitData(sources *types.KvPairSources) {
	sources.EnvSources = k.admitEach(sources.EnvSources, dataFile)
	sources.FileSources = slices.DeleteFunc(sources.FileSources, func(source string) bool {
		return !k.admit(source[strings.Index(source, "=")+1:], dataFile)
	})
}

func isInline(entry string) bool { return strings.ContainsAny(entry, "\n{") }

// admitPatches gives each inline patch a file's name, so that it is checked and traced as a file is.
func (k *kustomization) admitPatches(patches []types.Patch) (kept []types.Patch) {
	for _, patch := range patches {
		if text := cmp.Or(patch.Path, patch.Patch); patch.Path == "" || isInline(text) {
			patch.Path, patch.Patch = fmt.Sprint("inline patch ", len(kept)+1, "-", len(k.listed)), ""
			words := strings.Fields(regexp.QuoteMeta(fmt.Sprintf("%.1000s", text)))
			line := max(1, k.lineOf(regexp.MustCompile(strings.Join(words, `\s+`))))
			k.add(resolve(k.realDir, patch.Path), patchFile, []byte(text), k.at(line))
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
func (k *kustomization) admitPlugins(entries []string, omission severity) (kept []string) {
	for _, entry := range entries {
		for _, d := range split(k.pluginText(entry), k.start) {
			d.parse()
			config, _ := json.Marshal(d.value)
			switch kind := get[string](d.value, "kind"); {
			case kind == "" && d.fault == nil:
			case !builtinPlugin.MatchString(get[string](d.value, "apiVersion") + " " + kind):
				k.addGap(entry, omission, "left out: plugin %s, which is not run", quote(kind))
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
func (k *kustomization) pluginText(entry string) (text []byte) {
	if isInline(entry) {
		return []byte(entry)
	}
	if !k.admit(entry, patchFile) {
		return nil
	}
	folder := k.loaded[realPath(resolve(k.realDir, entry))]
	if folder == nil {
		return k.listed[len(k.listed)-1].text
	}
	built, gaps := folder.build()
	for _, object := range built {
		config, _ := json.Marshal(object.value)
		text = append(text, config...)
	}
	k.gaps = append(k.gaps, gaps...)
	return text
}

// admitMentioned admits each word of a text that is a path to something.
func (k *kustomization) admitMentioned(text []byte, role role) {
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
func (k *kustomization) admit(entry string, role role) bool {
	path, fullPath := resolve(filepath.Dir(k.start.File), entry), resolve(k.realDir, entry)
	omission := map[bool]severity{true: omitted, false: unapplied}[role <= dataFile]
	var text []byte
	info, err := os.Stat(fullPath)
	if err == nil && info.Mode().IsRegular() {
		text, err = loadFile(fullPath)
	}
	switch {
	case url.MatchString(entry) || err != nil && gitAddress.MatchString(entry):
		k.addGap(entry, omission, "left out: %q, as nothing is fetched", entry)
	case err != nil && role == dataFile: // a file of secrets is seldom committed
		k.addGap(entry, omission, "left out: %s: %v", quote(entry), pathCause(err))
	case err != nil:
		k.addGap(entry, broken, "cannot read %s: %v", quote(entry), pathCause(err))
	case info.Mode().IsRegular():
		k.used[realPath(fullPath)] = true
		k.add(fullPath, role, text, report.Position{File: path, Line: 1})
		return true
	default:
		return k.include(entry, k.load(path, realPath(fullPath)))
	}
	return false
}

func (k *kustomization) include(entry string, other *kustomization) bool {
	switch {
	case other == nil:
		k.addGap(entry, broken, "%s is neither a file nor a folder with a kustomization", quote(entry))
	case !other.closure[other]:
		k.addGap(entry, refused, "the kustomization includes itself, through %s", quote(entry))
	default:
		k.used[other.realDir], k.parts = true, k.parts+other.parts
		maps.Copy(k.closure, other.closure)
		return true
	}
	return false
}

func (k *kustomization) add(fullPath string, role role, text []byte, start report.Position) {
	if k.files[fullPath] == nil {
		f := &listedFile{fullPath: fullPath, id: len(k.files), role: role, text: text, start: start}
		f.marked, k.files[fullPath] = sync.OnceValue(f.mark), f
	}
	k.listed, k.parts = append(k.listed, k.files[fullPath]), k.parts+max(1, bytes.Count(text, []byte("\nkind:")))
}
