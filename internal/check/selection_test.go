package check

import (
	"strings"
	"testing"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/terminal"
)

func TestSelectionByName(t *testing.T) {
	fleet := &report.Fleet{HPAs: []*report.Report{
		{Namespace: "blog", Name: "web"},
		{Namespace: "shop", Name: "cart", OwnerKind: "Integration", OwnerName: "orders"},
		{Namespace: "shop", Name: "keda-hpa-mailer", OwnerKind: "ScaledObject", OwnerName: "mailer", HPAMissing: true},
		{Namespace: "shop", Name: "web"},
	}}
	for name, want := range map[string]string{
		"web":                 "blog/web shop/web",
		"HPA/web":             "blog/web shop/web",
		"shop/web":            "shop/web",
		"keda-hpa-mailer":     "shop/keda-hpa-mailer",
		"mailer":              "shop/keda-hpa-mailer",
		"scaledobject/mailer": "shop/keda-hpa-mailer",
		"blog/mailer":         "no blog/mailer",
		"orders":              "no orders",
	} {
		selection, err := ParseSelection([]string{name}, "")
		if err != nil {
			t.Fatal(err)
		}
		result := &terminal.Result{HPAs: selection.reportsOf(store.New(), fleet)}
		selection.describe(result)
		var got []string
		for _, r := range result.HPAs {
			got = append(got, keyOf(r).String())
		}
		for _, missing := range result.Missing {
			got = append(got, "no "+missing)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s selects %q, want %q", name, got, want)
		}
	}
}

func TestNamesSayWhichNamespacesToWatch(t *testing.T) {
	selection, err := ParseSelection([]string{"web", "blog/web", "cart"}, "")
	if _, namespaces := selection.within("shop"); err != nil || scopeOf(namespaces) != "namespaces blog, shop" {
		t.Errorf("got %q, %v", namespaces, err)
	}
}
