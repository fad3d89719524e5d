package web

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
)

var (
	placeholder = regexp.MustCompile(`\b(NAMESPACE|HPA_NAME|SCALED_OBJECT|TARGET)\b`)
	// readingCommand matches a line whose kubectl command changes nothing.
	readingCommand = regexp.MustCompile(
		`^kubectl( -n \S+)? (get|describe|top|logs|events|explain|api-resources|auth can-i|rollout (status|history)) `)
)

// runbookFor puts an HPA's names into those commands of a runbook that only read. A command that changes
// something keeps its placeholders: only the diagnosis knows whether it is safe here, and prints its own.
func runbookFor(hpa *report.Report, runbook string) string {
	var lines []string
	for line := range strings.Lines(runbook) {
		namesHPA := strings.HasPrefix(line, "kubectl ") && strings.Contains(line, "HPA_NAME")
		if hpa.HPAMissing && namesHPA {
			line = "kubectl -n NAMESPACE describe scaledobject SCALED_OBJECT\n"
		}
		if readingCommand.MatchString(line) {
			line = fillNames(line, hpa)
		}
		repeated := namesHPA && len(lines) > 0 && lines[len(lines)-1] == line
		if !repeated {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func fillNames(command string, hpa *report.Report) string {
	resource := strings.ToLower(hpa.Target.Kind)
	if group, _, found := strings.Cut(hpa.Target.APIVersion, "/"); found && group != "apps" {
		resource += "." + group
	}
	names := map[string][]string{
		"NAMESPACE":     {hpa.Namespace},
		"HPA_NAME":      {hpa.Name},
		"SCALED_OBJECT": {hpa.ScaledObject()},
		"TARGET":        {resource, hpa.Target.Name},
	}
	return placeholder.ReplaceAllStringFunc(command, func(word string) string { return quotedOr(word, names[word]...) })
}

// quotedOr joins names with a slash, as one word for a shell. It returns the placeholder if kubectl would
// not read that as the name: it is empty, looks like a flag, or had a character that cannot be printed.
func quotedOr(placeholder string, names ...string) string {
	word := strings.Join(names, "/")
	altered := !safetext.Printable(word) || strings.ContainsRune(word, unicode.ReplacementChar)
	if altered || slices.Contains(names, "") || strings.HasPrefix(word, "-") {
		return placeholder
	}
	return safetext.ShellWord(word)
}
