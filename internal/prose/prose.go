// Package prose turns names and numbers into words, and takes names out of the cluster's messages.
package prose

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/snapshot"
)

// MostNamed bounds a message, however many offenders there are.
const MostNamed = 8

// List joins names as in "a, b and c". Of many, it names a few and counts the rest.
func List(names []string) string { return ListOf(names, func(name string) string { return name }) }

// ListOf is List for things that have names.
func ListOf[T any](items []T, nameOf func(T) string) string {
	const few = 3
	named := items
	if len(items) > MostNamed {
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

// Count is such as "1 pod" or "3 pods".
func Count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Amount writes thousandths as a Kubernetes quantity.
func Amount(resourceName string, thousandths float64) string {
	const mebibyte = 1 << 20
	switch units := thousandths / 1000; {
	case math.Abs(thousandths) >= 1<<62:
		return strconv.FormatFloat(units, 'g', 3, 64)
	case resourceName == snapshot.Memory && units >= mebibyte:
		return resource.NewQuantity(int64(math.Round(units/mebibyte))*mebibyte, resource.BinarySI).String()
	}
	return resource.NewMilliQuantity(int64(thousandths), resource.DecimalSI).String()
}

// Decimal writes at most that many decimal places.
func Decimal(value float64, places int) string {
	scale := math.Pow10(places)
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
}

// Duration is in the largest unit that gives a whole number, or at least two of it.
func Duration(d time.Duration) string {
	switch {
	case d >= 2*time.Hour || d == time.Hour:
		return Count(int(d.Round(time.Hour).Hours()), "hour")
	case d >= 2*time.Minute || d == time.Minute:
		return Count(int(d.Round(time.Minute).Minutes()), "minute")
	}
	return Count(int(d.Round(time.Second).Seconds()), "second")
}

// ArticleFor goes by how a percentage is spoken.
func ArticleFor(percent float64) string {
	if percent == 11 || percent == 18 || strings.HasPrefix(Decimal(percent, 0), "8") {
		return "an"
	}
	return "a"
}

// Capitalized is for the start of a sentence. The text must not be empty.
func Capitalized(text string) string {
	letters := []rune(text)
	first := min(1, len(letters))
	return strings.ToUpper(string(letters[:first])) + string(letters[first:])
}

// ClockTime is the time of day in UTC.
func ClockTime(t time.Time) string { return t.UTC().Format("15:04:05 MST") }
