package web

import (
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/report"
)

var (
	placeholder = regexp.MustCompile(`\b(NAMESPACE|HPA_NAME|TARGET)\b`)
	// plainName matches the names that mean nothing to a shell, to kubectl's flags or to Markdown.
	plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)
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
			line = "kubectl -n NAMESPACE describe scaledobject " + plainOr("NAME", hpa.OwnerName) + "\n"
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
		"NAMESPACE": {hpa.Namespace},
		"HPA_NAME":  {hpa.Name},
		"TARGET":    {resource, hpa.Target.Name},
	}
	return placeholder.ReplaceAllStringFunc(command, func(word string) string { return plainOr(word, names[word]...) })
}

// plainOr joins names with a slash, or returns the placeholder if one of them is not plain.
func plainOr(placeholder string, names ...string) string {
	if slices.ContainsFunc(names, func(name string) bool { return !plainName.MatchString(name) }) {
		return placeholder
	}
	return strings.Join(names, "/")
}
