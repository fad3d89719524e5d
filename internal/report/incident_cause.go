package report

import (
	"regexp"
	"slices"
	"strings"
)

// Cause is what tells apart the incidents of one shared reason. Problems whose causes differ are never one incident.
type Cause struct {
	// Key is the same for all HPAs that one fault hits, such as the Service behind an API.
	Key string
	// Certain means that Key names the very thing that failed. Otherwise unrelated faults may have the
	// same Key, and only those that began together are one incident.
	Certain bool
}

var (
	noAnswer = regexp.MustCompile(
		`(?i)dial |connection re|timeout|timed out|deadline exceeded|no such host|no route|unreachable|\bEOF\b`)
	urlHost = regexp.MustCompile(`://(?:[^\s"/@]*@)?([^\s"/?]*[^\s"/?:])`)
	// addresses finds the server that gave no answer, by the most telling name first.
	addresses = []*regexp.Regexp{
		regexp.MustCompile(`lookup \S+ on (\S+): .*(?:timeout|misbehaving|refused)`), // DNS itself is down
		urlHost,
		regexp.MustCompile(`lookup ([^\s:]+)`),
		regexp.MustCompile(`(?:dial (?:tcp|udp)[46]? |->)(\S+:\d+)`),
	}
	wordOrStatus = regexp.MustCompile(`^(?:[A-Za-z]+|[45]\d\d)$`)
)

// CauseOfError reads the error of a KEDA trigger or a metrics adapter. A server that gives no answer is a
// certain cause. Any other error counts by its server and its words, without the numbers, paths and
// ownNames in which one HPA differs from the next.
func CauseOfError(text string, ownNames ...string) Cause {
	// Kafka's client names whichever broker it tried last.
	if before, _, found := strings.Cut(text, "out of available brokers"); found {
		text = before
	}
	if noAnswer.MatchString(text) {
		for _, address := range addresses {
			if match := address.FindStringSubmatch(text); match != nil {
				return Cause{Key: match[1], Certain: true}
			}
		}
	}
	var kept []string
	if match := urlHost.FindStringSubmatch(text); match != nil {
		kept = append(kept, match[1])
	}
	for field := range strings.FieldsSeq(text) {
		word := strings.Trim(field, `"'.,:;()[]`)
		// An HPA may be called "api" or "queue", so only quotes make a word its name.
		isOwnName := strings.ContainsAny(field, `"'`) && slices.Contains(ownNames, word)
		if wordOrStatus.MatchString(word) && !isOwnName {
			kept = append(kept, word)
		}
	}
	return Cause{Key: strings.Join(kept, " ")}
}
