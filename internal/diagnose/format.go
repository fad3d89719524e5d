package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

var preambles = []string{
	"the HPA was unable to compute the replica count: ", "(combined from similar events): ", "Error creating: ",
}

// quoted sets the cluster's own words apart, less the controller's preamble.
func quoted(message string) string {
	for _, preamble := range preambles {
		message = strings.TrimPrefix(message, preamble)
	}
	return "“" + strings.Join(strings.Fields(message), " ") + "”"
}

// mostNamed bounds a message, however many offenders there are.
const mostNamed = 8

// list joins names as in "a, b and c". Of many, it names a few and counts the rest.
func list(names []string) string { return listOf(names, func(name string) string { return name }) }

func listOf[T any](items []T, nameOf func(T) string) string {
	const few = 3
	named := items
	if len(items) > mostNamed {
		named = items[:few]
	}
	var names []string
	for _, item := range named {
		names = append(names, nameOf(item))
	}
	if rest := len(items) - len(named); rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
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
