package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/snapshot"
)

// This file turns names and numbers into prose, and takes names out of the cluster's.

func mentions(message string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(message, fragment) })
}

// extract returns the first group of the pattern that matched something, or "".
func extract(pattern *regexp.Regexp, message string) string {
	for i, group := range pattern.FindStringSubmatch(message) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// quoted sets the cluster's own words apart, less the controller's preamble.
func quoted(message string) string {
	for _, preamble := range []string{"the HPA was unable to compute the replica count: ", "(combined from similar events): ", "Error creating: "} {
		message = strings.TrimPrefix(message, preamble)
	}
	return "“" + strings.TrimSpace(message) + "”"
}

// list joins names as in "a, b and c".
func list(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// amount writes thousandths as a Kubernetes quantity.
func amount(resourceName string, thousandths float64) string {
	const mebibyte = 1 << 20
	switch units := thousandths / 1000; {
	case math.Abs(thousandths) >= 1<<62:
		return strconv.FormatFloat(units, 'g', 3, 64)
	case resourceName == snapshot.Memory && units >= mebibyte:
		return resource.NewQuantity(int64(math.Round(units/mebibyte))*mebibyte, resource.BinarySI).String()
	}
	return resource.NewMilliQuantity(int64(thousandths), resource.DecimalSI).String()
}

// nearest returns the candidate that name most likely stands for, if one stands out.
func nearest(name string, candidates []string) (string, bool) {
	best, bestDistance, tied := "", math.MaxInt, false
	for _, candidate := range candidates {
		distance, near := nearness(strings.ToLower(name), strings.ToLower(candidate))
		switch {
		case !near || candidate == best:
		case distance < bestDistance:
			best, bestDistance, tied = candidate, distance, false
		case distance == bestDistance:
			tied = true
		}
	}
	return best, best != "" && !tied
}

// nearness ranks a slip of the keys before a name that gained or lost a prefix or suffix.
func nearness(a, b string) (distance int, near bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	const slip = 2
	if extra := len(b) - len(a); extra <= slip {
		if distance = levenshtein.ComputeDistance(a, b); distance <= slip && distance < len(a) {
			return distance, true
		}
	}
	return slip + 1, a != "" && (strings.HasPrefix(b, a+"-") || strings.HasSuffix(b, "-"+a))
}
