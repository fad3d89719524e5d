package selection

import (
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/snapshot"
)

func candidate(namespace, name, kind, target string) Candidate {
	return Candidate{Key: snapshot.Key{Namespace: namespace, Name: name}, Target: snapshot.Ref{Kind: kind, Name: target}}
}

func fleet() []Candidate {
	mailer := candidate("shop", "keda-hpa-mailer", "Deployment", "sender")
	mailer.ScaledObject = "mailer"
	return []Candidate{
		candidate("blog", "web", "StatefulSet", "web"),
		candidate("rc", "api", "Widget", "gateway"),
		candidate("shop", "cart-hpa", "Deployment", "cart"),
		mailer,
		candidate("shop", "web", "Deployment", "web"),
	}
}

// answer lists what is picked, and then what is missing.
func answer(s Selection, all []Candidate) string {
	var got []string
	for _, c := range all {
		if s.Picks(c) {
			got = append(got, c.String())
		}
	}
	for _, missing := range s.Missing(all) {
		got = append(got, fmt.Sprint("no ", missing.Name, " ", missing.Near))
	}
	return strings.Join(got, " ")
}

func parse(t *testing.T, selector string, names ...string) Selection {
	t.Helper()
	s, err := Parse(names, selector)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"web":                         "blog/web shop/web",
		"HPA/web":                     "blog/web shop/web",
		"hpa.v2.autoscaling/web":      "blog/web shop/web",
		"shop/web":                    "shop/web",
		"keda-hpa-mailer":             "shop/keda-hpa-mailer",
		"mailer":                      "shop/keda-hpa-mailer",
		"scaledobject/mailer":         "shop/keda-hpa-mailer",
		"deploy/web":                  "shop/web",
		"deployment.apps/cart":        "shop/cart-hpa",
		"Deployment/sender":           "shop/keda-hpa-mailer",
		"sts/web":                     "blog/web",
		"Widget/gateway":              "rc/api",
		"widgets.example.com/gateway": "rc/api",
		"rc/api":                      "rc/api",
		"wbe":                         "no wbe [blog/web shop/web]",
		"shop/wbe":                    "no shop/wbe [shop/web]",
		"shpo/web":                    "no shpo/web [blog/web shop/web]",
		"cart":                        "no cart [shop/cart-hpa]",
		"mail":                        "no mail [shop/keda-hpa-mailer]",
		"deploy/carts":                "no for Deployment carts [shop/cart-hpa]",
		"blog/mailer":                 "no blog/mailer []",
		"orders":                      "no orders []",
		"db":                          "no db []",
	} {
		if got := answer(parse(t, "", name), fleet()); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
	for _, name := range []string{"", "Web", "a/b/c", "./web", "shop/", "web;x"} {
		if _, err := Parse([]string{name}, ""); err == nil {
			t.Errorf("%q passes for a name", name)
		}
	}
}

func TestNamesSayWhichNamespacesToRead(t *testing.T) {
	s := parse(t, "", "web", "blog/web", "deploy/cart", "rc/api")
	s, namespaces := s.PreferNamespaces(func(namespace string) bool { return namespace == "rc" }).Within("shop")
	if got := strings.Join(namespaces, " "); got != "blog rc shop" {
		t.Errorf("it reads %s", got)
	}
	if got := answer(s, fleet()); got != "blog/web rc/api shop/cart-hpa shop/web" {
		t.Errorf("it picks %s", got)
	}
}

func TestAnHPAsLabelWinsOverItsNamespaces(t *testing.T) {
	team := func(name string) snapshot.Labels { return snapshot.PackLabels(map[string]string{"team": name}) }
	all := fleet()[:4]
	all[0].Labels = team("x")
	all[2].NamespaceLabels = team("x")
	all[3].NamespaceLabels, all[3].Labels = team("x"), team("y")
	for selector, want := range map[string]string{
		"team=x":  "blog/web shop/cart-hpa",
		"team=y":  "shop/keda-hpa-mailer",
		"team!=x": "rc/api shop/keda-hpa-mailer",
		"!team":   "rc/api",
	} {
		if got := answer(parse(t, selector), all); got != want {
			t.Errorf("%s picks %q, want %q", selector, got, want)
		}
	}
}
