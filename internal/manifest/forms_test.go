package manifest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/manifest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asJSON(text string) string { return string(must(yaml.YAMLToJSON([]byte(text)))) }

func asYAML(text string) string { return string(must(yaml.JSONToYAML([]byte(text)))) }

func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func yamlList(items ...string) string {
	var list strings.Builder
	for _, item := range items {
		list.WriteString(asItem(item))
	}
	return "apiVersion: v1\nitems:\n" + list.String() + "kind: List\n"
}

func jsonList(apiVersion, kind string, items ...string) string {
	return `{"apiVersion": "` + apiVersion + `", "kind": "` + kind + `", "items": [` + strings.Join(items, ",") + "]}"
}

func TestEncodingsKeepTheResultAndItsLines(t *testing.T) {
	clean := join(bareDeployment, "# café\n"+hpa)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	encode := func(e encoding.Encoding) string { return must(e.NewEncoder().String(windows)) }
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             windows,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":              "\ufeff" + windows,
		"no final newline": strings.TrimSpace(clean),
		"trailing spaces":  strings.ReplaceAll(clean, "\n", " \n"),
		"Windows-1252":     edit(clean, "é", "\xe9"),
		"PowerShell":       encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	} {
		t.Run(name, func(t *testing.T) {
			in := read(text)
			wantVerdicts(t, in, "web: MissingRequests@12")
			wantRemarks(t, append(in.Errors, in.Notes...))
		})
	}
	wantRemarks(t, read(encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))).Errors, "0 no byte order mark")
}

func TestLayoutsGiveTheSameProblem(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}}"
	headless := func(text string) string { return strings.SplitN(text, "\n", 3)[2] }
	jsonDeployment, jsonHPA := asJSON(bareDeployment), asJSON(hpa)
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(jsonList("v1", "List", jsonDeployment, jsonHPA)), "", "\t")
	typedLists := join("apiVersion: apps/v1\nkind: DeploymentList\nitems:\n"+asItem(headless(bareDeployment)),
		jsonList("autoscaling/v2", "HorizontalPodAutoscalerList", asJSON(headless(hpa))))
	anchored := edit(bareDeployment, "matchLabels: {", "matchLabels: &labels {",
		"labels: {app: web}", "labels: {<<: *labels, app: web, tier: front}")
	generated := edit(bareDeployment, "name: web", "name: web\n  creationTimestamp: null") + "status: {}"
	for name, c := range map[string]struct{ text, line string }{
		"HPA first":       {join(hpa, bareDeployment), "26"},
		"empty documents": {"---\n# a comment\n--- # more\n" + join(bareDeployment, "", "null", service, hpa), "15"},
		"List":            {yamlList(bareDeployment, hpa), "14"},
		"List in a List":  {yamlList(yamlList(bareDeployment), hpa), "16"},
		"typed lists":     {typedLists, "13"},
		"JSON":            {jsonList("v1", "List", jsonDeployment, jsonHPA), "1"},
		"indented JSON":   {indented.String(), "25"},
		"JSON in a row":   {jsonHPA + "\n" + jsonDeployment, "2"},
		"JSON, then YAML": {jsonHPA + "\n" + bareDeployment, "13"},
		"JSON array":      {"[" + jsonHPA + ",\n" + jsonDeployment + "]", "2"},
		"anchors":         {join(anchored, hpa), "12"},
		"generated":       {join(generated, hpa+"status: {currentReplicas: 0, desiredReplicas: 0}"), "13"},
	} {
		t.Run(name, func(t *testing.T) {
			in := read(c.text)
			wantVerdicts(t, in, "web: MissingRequests@"+c.line)
			wantRemarks(t, append(in.Errors, in.Notes...))
		})
	}
}

func TestValuesAreWhatKubectlSends(t *testing.T) {
	for written, want := range map[string]int32{"010": 8, "0x10": 16, "1_0": 10, "12.0": 12, `!!int "7"`: 7} {
		if got := evidenceOf(t, read(edit(hpa, "10", written))).HPA.Max; got != want {
			t.Errorf("%s is read as %d, want %d", written, got, want)
		}
	}
}

func TestABrokenItemCostsOnlyItself(t *testing.T) {
	in := read(yamlList(bareDeployment, "a: 1\nb: c: d", hpa))
	wantVerdicts(t, in, "web: MissingRequests@14")
	wantRemarks(t, in.Errors, "18 invalid YAML")
}

func TestBrokenJSONIsNeverPassedOver(t *testing.T) {
	wantRemarks(t, read(asJSON(deployment)+"\n"+strings.TrimSuffix(asJSON(hpa), "}")).Errors, "2 invalid YAML or JSON")
	wantRemarks(t, read(deployment+"--- "+asJSON(hpa)).Errors, "15 only a comment may follow ---")
}

func TestLinksAreFollowedOnce(t *testing.T) {
	readFolder(t, files{"real/all.yaml": join(deployment, hpa)})
	for link, target := range map[string]string{"real/loop": "..", "twice": "real", "gone.yaml": "nowhere"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	in := manifest.Read(t.Context(), []string{"."}, manifest.Options{})
	wantVerdicts(t, in, "web:")
	wantRemarks(t, skipped(in), "gone.yaml:0 cannot read it")
}

func TestInputThatCannotBeRead(t *testing.T) {
	in := readFolder(t, files{"table.txt": "NAME  REFERENCE\nweb   Deployment/web\n"}, "table.txt")
	wantRemarks(t, in.Errors, "table.txt:0 use -o yaml")

	readFolder(t, files{"huge.yaml": "", "dump.gz": "\x1f\x8b\x08\x00", "good.yaml": join(deployment, hpa)})
	if err := os.Truncate("huge.yaml", 512<<20+1); err != nil {
		t.Fatal(err)
	}
	broken := io.MultiReader(strings.NewReader(hpa), iotest.ErrReader(errors.New("line dropped")))
	paths := []string{"huge.yaml", "dump.gz", "missing.yaml", "good.yaml", "-"}
	in = manifest.Read(t.Context(), paths, manifest.Options{Stdin: broken})
	wantVerdicts(t, in, "web:")
	wantRemarks(t, in.Errors, "0 line dropped", "dump.gz:0 compressed", "huge.yaml:0 512 MiB", "missing.yaml:0 no such")
}

func TestACutOffDumpIsSaidAndStillChecked(t *testing.T) {
	in := read("apiVersion: v1\nitems:\n" + asItem(bareDeployment) + asItem(hpa))
	wantVerdicts(t, in, "web: MissingRequests@14")
	wantRemarks(t, in.Errors, "1 cut off")
}
func TestHelmSaysWhichTemplateALineCameFrom(t *testing.T) {
	e := evidenceOf(t, read("---\n"+join("# Source: shop/templates/web.yaml\n"+deployment, hpa)))
	if got := e.Target.Workload.File.Containers["app"]; got.Template != "shop/templates/web.yaml" || got.Line != 14 {
		t.Errorf("the container is at %+v", got)
	}
	if got := e.HPA.File.Start; got.Template != "" {
		t.Errorf("the HPA is at %+v", got)
	}
}
