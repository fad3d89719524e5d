package web

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/reason"
)

var update = flag.Bool("update", false, "rewrite the table in docs/reasons.md")

const reasonsDoc = "../../docs/reasons.md"

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

func TestEachReasonHasARunbook(t *testing.T) {
	for _, spec := range reason.All() {
		page := open(t, nil, "/runbooks/"+strings.ToLower(string(spec.Reason)), 200)
		wantText(t, page.text("main"), spec.Meaning)
		want := string(spec.Reason) + " " + severities(spec) + " Confirm Fix What misleads"
		if got := page.text("h1") + " " + page.text("h2"); !strings.HasPrefix(got, want) {
			t.Errorf("the headings are %q, want %q", got, want)
		}
	}
	for _, file := range glob(t, "../reason/runbooks/*") {
		if _, found := reason.Lookup(strings.TrimSuffix(filepath.Base(file), ".md")); !found {
			t.Errorf("%s belongs to no reason", file)
		}
	}
}

func TestEachShippedAlertHasARunbook(t *testing.T) {
	shipped := map[string]bool{}
	rules := read(t, "../../deploy/alerts.yaml")
	for _, match := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(rules, -1) {
		shipped[match[1]] = true
	}
	if len(shipped) != len(alerts) {
		t.Errorf("the rules have %v, the runbooks %v", slices.Sorted(maps.Keys(shipped)), alerts)
	}
	for name := range shipped {
		page := open(t, nil, "/runbooks/"+strings.ToLower(name), 200)
		wantText(t, page.text("h1"), name)
		wantText(t, page.text(".prose"), "Find the cause")
	}
	wantText(t, open(t, nil, "/runbooks/Nope", 404).text("main"), "No reason or alert is named Nope")
}

func TestWidespreadRunbookLinksEachSharedReason(t *testing.T) {
	text := read(t, "alerts/HPAWidespreadProblem.md")
	for _, spec := range reason.All() {
		if linked := strings.Contains(text, "["+string(spec.Reason)+"]"); linked != spec.Shared {
			t.Errorf("%s: linked is %t, shared is %t", spec.Reason, linked, spec.Shared)
		}
	}
}

func TestRunbookLinksToTheHPAsThatShowItsReason(t *testing.T) {
	wantText(t, open(t, mixedFleet(), "/runbooks/MaxedOut", 200).text("a"), "1 HPA shows this")
}

func TestRunbooksReadWellAsFiles(t *testing.T) {
	links, commands := regexp.MustCompile(`\]\(([^)#]+)`), regexp.MustCompile("(?s)```sh\n(.*?)```")
	var script strings.Builder
	files := slices.Concat(glob(t, "../reason/runbooks/*.md"), glob(t, "alerts/*.md"), []string{reasonsDoc})
	for _, file := range files {
		text := read(t, file)
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(file), link[1])); err != nil {
				t.Errorf("%s has a dead link: %v", file, err)
			}
		}
		for _, command := range commands.FindAllStringSubmatch(text, -1) {
			script.WriteString(command[1])
		}
		if file != reasonsDoc && strings.Contains(string(renderMarkdown(text, "./", 0)), "raw HTML omitted") {
			t.Errorf("%s has text that the page would drop as HTML", file)
		}
	}
	syntaxCheck := exec.Command("sh", "-n")
	syntaxCheck.Stdin = strings.NewReader(script.String())
	if complaint, err := syntaxCheck.CombinedOutput(); err != nil {
		t.Errorf("a command does not parse: %s", complaint)
	}
}

func severities(spec reason.Spec) string {
	if spec.MayWarn {
		return string(spec.Severity) + " or warning"
	}
	if spec.MayInform {
		return string(spec.Severity) + " or info"
	}
	return string(spec.Severity)
}

func reasonsTable() string {
	var table bytes.Buffer
	table.WriteString("\n| Stage | Reason | Severity | Meaning | Notes |\n| --- | --- | --- | --- | --- |\n")
	for _, spec := range reason.All() {
		var notes []string
		traits := map[string]bool{"ends": spec.Ends, "shared": spec.Shared, "files only": spec.ManifestsOnly}
		for note, applies := range traits {
			if applies {
				notes = append(notes, note)
			}
		}
		slices.Sort(notes)
		fmt.Fprintf(&table, "| %s | [%s](../internal/reason/runbooks/%[2]s.md) | %s | %s | %s |\n",
			spec.Stage, spec.Reason, severities(spec), spec.Meaning, strings.Join(notes, ", "))
	}
	table.WriteString("\n### What supersedes what\n\n| Cause | Symptoms that it hides |\n| --- | --- |\n")
	for _, spec := range reason.All() {
		var symptoms []string
		for _, symptom := range spec.Supersedes {
			symptoms = append(symptoms, string(symptom))
		}
		if len(symptoms) > 0 {
			fmt.Fprintf(&table, "| %s | %s |\n", spec.Reason, strings.Join(symptoms, ", "))
		}
	}
	return table.String()
}

func TestReasonsDoc(t *testing.T) {
	const command = "go test ./internal/web -run TestReasonsDoc -update"
	const marker = "<!-- The rest of this page is generated: " + command + " -->\n"
	prose, table, found := strings.Cut(read(t, reasonsDoc), marker)
	switch {
	case !found:
		t.Fatalf("docs/reasons.md lacks the line %q", marker)
	case *update:
		if err := os.WriteFile(reasonsDoc, []byte(prose+marker+reasonsTable()), 0o644); err != nil {
			t.Fatal(err)
		}
	case table != reasonsTable():
		t.Errorf("docs/reasons.md is out of date. Run: %s", command)
	}
}
