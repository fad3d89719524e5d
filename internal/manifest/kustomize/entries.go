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
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// role is what a kustomization lists a path as.
type role uint8

const (
	resourceFile role = iota
	dataFile
	patchFile // or anything else that says how to change objects
)

// loadAll goes through every field that can name a file, a URL or a program.
//
//nolint:staticcheck // deprecated fields are still in use
func (k *Kustomization) loadAll() {
	spec := &k.spec
	spec.FixKustomization()
	spec.MetaData = &types.ObjectMeta{Name: "checked"} // kustomize refuses one that is left empty
	spec.Resources = k.loadEach(spec.Resources, resourceFile)
	spec.Components = k.loadEach(spec.Components, patchFile)
	spec.Configurations = k.loadEach(spec.Configurations, patchFile)
	spec.Crds = k.loadEach(spec.Crds, dataFile)
	for _, patch := range slices.Backward(spec.PatchesStrategicMerge) {
		spec.Patches = slices.Insert(spec.Patches, 0, types.Patch{Path: string(patch)})
	}
	spec.Patches = k.loadPatches(spec.Patches)
	spec.PatchesJson6902 = k.loadPatches(spec.PatchesJson6902)
	spec.Replacements = slices.DeleteFunc(spec.Replacements, func(replacement types.ReplacementField) bool {
		return replacement.Path != "" && !k.load(replacement.Path, patchFile)
	})
	if schema, custom := spec.OpenAPI["path"]; custom && !k.load(schema, dataFile) {
		spec.OpenAPI = nil
		k.gaps[len(k.gaps)-1].Severity = Unapplied
	}
	for i := range spec.ConfigMapGenerator {
		k.loadData(&spec.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range spec.SecretGenerator {
		k.loadData(&spec.SecretGenerator[i].KvPairSources)
	}
	for _, chart := range spec.HelmCharts {
		k.omitChart(chart)
	}
	spec.Generators = k.loadPlugins(spec.Generators, Omitted)
	spec.Transformers = k.loadPlugins(spec.Transformers, Unapplied)
	spec.HelmCharts, spec.Validators, spec.PatchesStrategicMerge = nil, nil, nil
}

func (k *Kustomization) loadEach(entries []string, role role) (kept []string) {
	for _, entry := range entries {
		if k.load(entry, role) {
			kept = append(kept, gitAddress.ReplaceAllString(entry, "./$0")) // a local path, whatever it looks like
		}
	}
	return kept
}

func (k *Kustomization) loadData(sources *types.KvPairSources) {
	sources.EnvSources = k.loadEach(sources.EnvSources, dataFile)
	sources.FileSources = slices.DeleteFunc(sources.FileSources, func(entry string) bool { // PATH, or KEY=PATH
		return !k.load(entry[strings.Index(entry, "=")+1:], dataFile)
	})
}

func isInline(entry string) bool { return strings.ContainsAny(entry, "\n{") }

// loadPatches gives each inline patch a file's name, so that it is checked and traced as a file is.
func (k *Kustomization) loadPatches(patches []types.Patch) (kept []types.Patch) {
	for _, patch := range patches {
		if text := cmp.Or(patch.Path, patch.Patch); patch.Path == "" || isInline(text) {
			words := strings.Fields(regexp.QuoteMeta(fmt.Sprintf("%.1000s", text)))
			line := max(1, k.file.LineOf(regexp.MustCompile(strings.Join(words, `\s+`))))
			patch.Path, patch.Patch = k.addInlinePatch(text, k.file.At(line)), ""
		} else if !k.load(patch.Path, patchFile) {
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

// loadPlugins returns, inline, the configurations of those that are part of kustomize and name no URL.
func (k *Kustomization) loadPlugins(entries []string, omission Severity) (kept []string) {
	for _, entry := range entries {
		for _, d := range document.Split(k.pluginText(entry), k.file.Start) {
			d.Parse()
			config, _ := json.Marshal(d.Value)
			switch kind := document.Get[string](d.Value, "kind"); {
			case kind == "" && d.Fault == nil:
			case !builtinPlugin.MatchString(document.Get[string](d.Value, "apiVersion") + " " + kind):
				k.addGap(entry, omission, "left out: plugin %s, which is not run", document.Quote(kind))
			case url.Match(config) && !literalPlugin.MatchString(kind):
				k.addGap(entry, omission, "left out: %s, which has a URL, as nothing is fetched", kind)
			default:
				k.loadMentioned(config, patchFile)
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
	if !k.load(entry, patchFile) {
		return nil
	}
	folder := k.loader.loaded[source.RealPath(resolve(k.realDir, entry))]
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

// loadMentioned loads each word of a text that is a path to something.
func (k *Kustomization) loadMentioned(text []byte, role role) {
	for _, word := range pathLike.FindAllString(string(text), maxParts) {
		if info, err := os.Stat(resolve(k.realDir, word)); err == nil && (role == resourceFile || !info.IsDir()) {
			k.load(word, role)
		}
	}
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// load takes in what an entry names, or says why it cannot.
func (k *Kustomization) load(entry string, role role) bool {
	path, fullPath := resolve(filepath.Dir(k.file.Start.File), entry), resolve(k.realDir, entry)
	omission := Omitted
	if role == patchFile {
		omission = Unapplied
	}
	var text []byte
	info, err := os.Stat(fullPath)
	if err == nil && info.Mode().IsRegular() {
		text, err = document.LoadFile(fullPath)
	}
	switch {
	case url.MatchString(entry) || err != nil && gitAddress.MatchString(entry):
		gap := k.addGap(entry, omission, "left out: %q, as nothing is fetched", entry)
		if role == resourceFile && !strings.Contains(strings.ToLower(entry), "crd") {
			gap.Holder = "remote base"
		}
	case err != nil && role == dataFile: // a file of secrets is seldom committed
		k.addGap(entry, omission, "left out: %s: %v", document.Quote(entry), source.PathCause(err))
	case err != nil:
		k.addGap(entry, Broken, "cannot read %s: %v", document.Quote(entry), source.PathCause(err))
	case info.Mode().IsRegular():
		k.use(source.RealPath(fullPath))
		k.add(fullPath, role, text, snapshot.Position{File: path, Line: 1})
		return true
	default:
		return k.include(entry, k.loader.Load(path, source.RealPath(fullPath)))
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
		k.use(other.realDir)
		k.parts += other.parts
		maps.Copy(k.closure, other.closure)
		return true
	}
	return false
}

func (k *Kustomization) add(fullPath string, role role, text []byte, start snapshot.Position) {
	files := k.loader.files
	if files[fullPath] == nil {
		f := &listedFile{fullPath: fullPath, id: len(files), role: role, text: text, start: start}
		f.marked = sync.OnceValue(f.mark)
		files[fullPath] = f
	}
	k.listed = append(k.listed, files[fullPath])
	k.parts += max(1, bytes.Count(text, []byte("\nkind:")))
}

// addInlinePatch returns the name under which kustomize will find the text.
func (k *Kustomization) addInlinePatch(text string, start snapshot.Position) string {
	name := fmt.Sprint("inline patch ", len(k.loader.files))
	k.add(resolve(k.realDir, name), patchFile, []byte(text), start)
	return name
}

func (k *Kustomization) omitChart(chart types.HelmChart) {
	values := chart.ValuesInline
	for _, file := range append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...) {
		if source.FirstFile(k.realDir, file) != "" {
			more, _ := helm.ReadValues(filepath.Join(k.realDir, file))
			values = helm.Merge(more, values)
		}
	}
	const format = "left out: chart %s, as helmCharts are not rendered"
	gap := k.addGap("helmChart", Omitted, format, document.Quote(chart.Name))
	if helm.SwitchesAutoscalingOn(values) {
		gap.Holder = "chart"
	}
}
