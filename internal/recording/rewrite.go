package recording

import (
	"encoding/json"
	"regexp"
	"time"
)

// Rewrite returns a copy of a value in whose JSON each match of a pattern is replaced.
func Rewrite[T any](value T, pattern *regexp.Regexp, replace func(string) string) (rewritten T, err error) {
	text, err := json.Marshal(value)
	if err != nil {
		return rewritten, err
	}
	err = json.Unmarshal([]byte(pattern.ReplaceAllStringFunc(string(text), replace)), &rewritten)
	return rewritten, err
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// EndingAt returns a copy in which every timestamp has moved by the whole seconds that make it end at a time.
func (r Recording) EndingAt(end time.Time) (Recording, error) {
	const layout = "2006-01-02T15:04:05"
	shift := end.Sub(r.End).Truncate(time.Second)
	return Rewrite(r, timestamp, func(text string) string {
		at, err := time.Parse(layout, text)
		if err != nil || at.IsZero() {
			return text
		}
		return at.Add(shift).Format(layout)
	})
}
