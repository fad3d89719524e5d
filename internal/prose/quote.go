package prose

import (
	"regexp"
	"slices"
	"strings"
)

var preambles = []string{
	"the HPA was unable to compute the replica count: ", "(combined from similar events): ", "Error creating: ",
}

// Quoted sets the cluster's own words apart, less the controller's preamble.
func Quoted(message string) string {
	for _, preamble := range preambles {
		message = strings.TrimPrefix(message, preamble)
	}
	return "“" + strings.Join(strings.Fields(message), " ") + "”"
}

// Mentions reports whether a message holds any of the fragments.
func Mentions(message string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(message, fragment) })
}

// Extract returns the first group of the pattern that matched something, or "".
func Extract(pattern *regexp.Regexp, message string) string {
	for i, group := range pattern.FindStringSubmatch(message) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}
