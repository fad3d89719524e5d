package redact

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	host = "db.shop.svc"
	// tracer is strewn through each password. No message has these letters otherwise, so any piece that stays shows.
	tracer = "JZ"
)

var passwords = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(
		rapid.Just(tracer),
		rapid.StringOfN(rapid.RuneFrom([]rune(" \n\"'`\\@:/?#%&;=,.[]{}()<>+0123456789")), 1, 2, -1),
		rapid.StringN(1, 2, -1),
	)
	return strings.Join(rapid.SliceOf(piece).Draw(t, "head"), "") + tracer + strings.Join(rapid.SliceOf(piece).Draw(t, "tail"), "")
})

// refusing is a transport that reaches no network.
type refusing struct{}

func (refusing) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

func get(address string) error {
	response, err := (&http.Client{Transport: refusing{}}).Get(address)
	if err == nil {
		response.Body.Close()
	}
	return err
}

// form is one way in which a password gets into a message.
type form struct {
	// message is nil where the password gives no error.
	message func(password string) error
	// keeps are the words that have to stay, if the message has them.
	keeps []string
	// ambiguous matches the passwords that no reader could tell from the text around them.
	ambiguous *regexp.Regexp
}

func printed(format string) func(string) error {
	return func(password string) error { return fmt.Errorf(format, password) }
}

var (
	// url.Parse drops all from "#" on, and a host may seem to be left.
	seemsAHost = regexp.MustCompile(`(?s)@.*[./:\]].*#`)
	// An unquoted value may seem to be quoted, or to end where an error follows.
	seemsToEnd = regexp.MustCompile("(?s)^\\s?[\\\\\\[>]*[\"'`{]|: ")
)

var forms = map[string]form{
	"url.Parse": {
		message: func(password string) error {
			_, err := url.Parse("amqp://app:" + password + "@" + host + ":5672/")
			return err
		},
		keeps: []string{host, "invalid port", "invalid userinfo", "invalid URL escape"}, ambiguous: seemsAHost,
	},
	"url.Parse, with no host": {
		message: func(password string) error {
			_, err := url.Parse("amqp://app:" + password)
			return err
		},
		keeps: []string{"invalid port"}, ambiguous: regexp.MustCompile(`(?s)@.*[./:\]]`),
	},
	"url.Parse, with no scheme": {
		message: func(password string) error {
			_, err := url.Parse("my_app:" + password + "@" + host + ":5672")
			return err
		},
		keeps: []string{host, "cannot contain colon"}, ambiguous: seemsAHost,
	},
	"http.Client, with a login": {
		message: func(password string) error { return get("https://app:" + password + "@" + host + "/api") },
		keeps:   []string{host, "connection refused"}, ambiguous: seemsAHost,
	},
	"http.Client, with a query": {
		message: func(password string) error { return get("https://" + host + "/api?k=" + password) },
		keeps:   []string{"connection refused"}, ambiguous: regexp.MustCompile("@"),
	},
	"net.SplitHostPort": {
		message: func(password string) error {
			_, _, err := net.SplitHostPort("app:" + password + "@" + host + ":6379")
			return fmt.Errorf("dial tcp: %w", err)
		},
		keeps: []string{host, "too many colons"},
	},
	"a URL in a sentence": {
		message: printed("cannot reach amqp://app:%s@" + host + ":5672/ in time: i/o timeout"),
		keeps:   []string{host, "i/o timeout"},
	},
	"a DSN for MySQL": {
		message: printed("cannot open app:%s@tcp(" + host + ":3306)/shop: bad connection"),
		keeps:   []string{host, "bad connection"}, ambiguous: regexp.MustCompile(`^ |^//|://`),
	},
	"settings for PostgreSQL": {
		message: printed("cannot parse `user=app password=%s host=" + host + "`: invalid dsn"),
		keeps:   []string{host, "invalid dsn"}, ambiguous: seemsToEnd,
	},
	"quoted settings": {
		message: func(password string) error {
			escaped := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password)
			return fmt.Errorf("cannot use password='%s' host=%s: timeout", escaped, host)
		},
		keeps: []string{host, "timeout"},
	},
	"settings for SQL Server": {
		message: printed("Server=" + host + ";Password=%s;Database=shop: login failed"),
		keeps:   []string{host, "login failed"}, ambiguous: seemsToEnd,
	},
	"JSON": {
		message: func(password string) error {
			body, _ := json.Marshal(map[string]string{"password": password, "server": host})
			return fmt.Errorf("status 400 for %s", body)
		},
		keeps: []string{host, "status 400"},
	},
	"headers": {
		message: func(password string) error {
			return fmt.Errorf("%s refused %#v", host, http.Header{"Authorization": {"Bearer " + password}})
		},
		keeps: []string{host, "refused"},
	},
	"escaped copies": {
		message: func(password string) error {
			password = "JZ-" + password + "-JZ"
			address := url.URL{Scheme: "amqp", User: url.UserPassword("app", password), Host: host}
			basic := base64.StdEncoding.EncodeToString([]byte("app:" + password))
			return fmt.Errorf("%q refused %q, %s, %s and %s", &address, password, url.QueryEscape(password), basic, password)
		},
		keeps: []string{host, "refused"}, ambiguous: regexp.MustCompile("@"),
	},
}

func TestNoPieceOfAPasswordStays(t *testing.T) {
	for name, f := range forms {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			password := passwords.Filter(func(p string) bool {
				return f.message(p) != nil && (f.ambiguous == nil || !f.ambiguous.MatchString(p))
			}).Draw(t, "password")
			text := f.message(password).Error()
			if name != "escaped copies" && rapid.Bool().Draw(t, "quoted by a caller") {
				text = fmt.Sprintf("scaler failed: %q", text)
			}
			got := Credentials(text)
			if strings.Contains(got, tracer) {
				t.Fatalf("of  %s\ngot %s", text, got)
			}
			for _, words := range f.keeps {
				if strings.Contains(text, words) && !strings.Contains(got, words) && !sharesAWord(password, words) {
					t.Fatalf("%q is lost\nof  %s\ngot %s", words, text, got)
				}
			}
		}))
	}
}

// sharesAWord reports whether some of the words could be a copy of a piece of the password.
func sharesAWord(password, words string) bool {
	for _, word := range strings.FieldsFunc(words, func(c rune) bool { return !isWordCharacter(c) }) {
		if strings.Contains(password, word) {
			return true
		}
	}
	return false
}

func FuzzCredentials(f *testing.F) {
	for _, text := range append(leaks, harmless...) {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Credentials(text); got != text && !strings.Contains(got, mark) {
			t.Errorf("%q became %q, with no sign of a cut", text, got)
		}
	})
}
