package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

func TestFleetOrderSearchAndFilters(t *testing.T) {
	for query, want := range map[string]string{
		"":                               "checkout cart unseen young fixed login",
		"q=&namespace=&reason=&status=":  "checkout cart unseen young fixed login",
		"page=99":                        "checkout cart unseen young fixed login",
		"q=SHOP":                         "checkout cart",
		"q=shop/cart":                    "cart",
		"q=+envoy++maxed":                "cart",
		"q=evidence+of+vpa":              "checkout",
		"q=team%3Dbasket":                "cart",
		"q=deployment/login":             "login",
		"q=unschedulable":                "young",
		"q=.*":                           "",
		"namespace=batch":                "unseen young fixed",
		"namespace=bat":                  "",
		"reason=vpaconflict":             "checkout",
		"heldBy=maxreplicas":             "cart",
		"heldBy=Load&namespace=shop":     "",
		"status=broken":                  "checkout",
		"status=healthy":                 "login",
		"status=impaired&namespace=auth": "",
	} {
		page := open(t, mixedFleet(), "/?"+query, 200)
		if got := strings.Join(page.listed(), " "); got != want {
			t.Errorf("?%s lists %q, want %q", query, got, want)
		}
		wantText(t, page.text(".title"), "1 of 6 HPAs is broken")
		if want == "" {
			wantText(t, page.text("main"), "No HPA matches", "Clear filters")
		}
	}
}

func TestRowSetsReadyPodsAgainstWantedOnes(t *testing.T) {
	unknown := changed(hpaWith("a", "c"), func(h *report.Report) { h.Replicas = report.Replicas{Min: 1, Max: 3} })
	page := open(t, fleetOf(hpaWith("a", "b"), unknown), "/", 200)
	wantText(t, page.text(".ready"), "3 ready of 4, max 10 unknown max 3")
}

func TestFormKeepsAFilterThatMatchesNothing(t *testing.T) {
	var selected []string
	for _, option := range open(t, mixedFleet(), "/?namespace=gone&reason=Flapping", 200).all("option") {
		if len(option.Attr) == 2 && option.attribute("value") != "" {
			selected = append(selected, option.attribute("value"))
		}
	}
	if !slices.Equal(selected, []string{"gone", "Flapping"}) {
		t.Errorf("selected: %q", selected)
	}
}

func TestBadFilterNamesItsFault(t *testing.T) {
	for query, says := range map[string]string{
		"status=bad": `status "bad" is none of broken, impaired`, "reason=Nope": `no reason "Nope"`,
		"heldBy=Luck": `heldBy "Luck" is none of Load, Tolerance`, "incident=MaxedOut": "a Unix time",
		"page=0": `page "0"`, "page=two": `page "two"`, "page=99999999999999999999": "whole number",
		"q=" + strings.Repeat("a", 513): "512 characters", "q=" + strings.Repeat("a+", 17): "16 words",
	} {
		wantText(t, open(t, mixedFleet(), "/?"+query, 400).text("main"), says)
	}
}

func TestHeadlineClaimsHealthOnlyWhenItIsKnown(t *testing.T) {
	sound := hpaWith("a", "sound")
	stale := func(f *report.Fleet) *report.Fleet { f.Stale = true; return f }
	blind := func(f *report.Fleet) *report.Fleet { f.Sources[0].Up = false; return f }
	for _, c := range []struct {
		fleet *report.Fleet
		want  string
	}{
		{fleetOf(sound, hpaWith("a", "b")), "All 2 HPAs are healthy"},
		{fleetOf(sound), "The one HPA is healthy"},
		{fleetOf(), "No HPA found"},
		{blind(fleetOf()), "No HPA found in what could be read"},
		{blind(fleetOf(sound)), "No problem found in what could be checked"},
		{fleetOf(withUnchecked(hpaWith("a", "b"), "pods")), "No problem found in what could be checked"},
		{fleetOf(hpaWith("a", "b", reason.DiagnosisFailed)), "No problem found in what could be checked"},
		{fleetOf(withPending(hpaWith("a", "b"), reason.NoReadyPods)), "No confirmed problem"},
		{fleetOf(hpaWith("a", "b", reason.ScaledToZero)), "No HPA is broken or impaired"},
		{fleetOf(sound, hpaWith("a", "b", reason.MaxedOut)), "1 of 2 HPAs is impaired"},
		{stale(fleetOf(sound)), "No problem showed when the cluster was last seen"},
		{stale(mixedFleet()), "1 of 6 HPAs was broken"},
	} {
		if got := open(t, c.fleet, "/", 200).text("h1"); got != c.want {
			t.Errorf("headline %q, want %q", got, c.want)
		}
	}
}

func TestNoPageReadsAsHealthyBeforeTheFirstDiagnosis(t *testing.T) {
	const trouble = "forbidden: needs list and watch on pods"
	fleet := &report.Fleet{Sources: []snapshot.SourceStatus{{Name: "events", Up: true}, {Name: "pods", Error: trouble}}}
	for target, status := range map[string]int{"/": 200, "/?status=broken": 200, "/hpas/shop/cart": 503} {
		response := get(Handler(optionsFor(fleet)), target)
		text := parse(t, response, status).text("body")
		wantText(t, text, "No diagnosis yet", "cannot read 1 source", trouble)
		if strings.Contains(strings.ToLower(text), "healthy") || strings.Contains(text, "events") {
			t.Errorf("%s says: %s", target, text)
		}
		if response.Header().Get("Refresh") == "" {
			t.Errorf("%s does not reload", target)
		}
	}
}

func TestLoadingSourceIsNeitherAFaultNorHealth(t *testing.T) {
	fleet := fleetOf(hpaWith("a", "b"))
	fleet.Sources = []snapshot.SourceStatus{{Name: "events", Loading: true}}
	page := open(t, fleet, "/", 200)
	wantText(t, page.text("main"), "Still reading events", "in what could be checked")
	if text := page.text("#sources"); text != "" {
		t.Errorf("the page says: %s", text)
	}
}

func TestBanners(t *testing.T) {
	for _, target := range []string{"/", "/hpas/shop/cart"} {
		options := optionsFor(mixedFleet())
		page := parse(t, get(Handler(options), target), 200)
		if page.text(".banner")+page.text(".demo") != "" {
			t.Errorf("%s has a banner with no cause", target)
		}
		options.Demo = true
		options.Fleet().Stale, options.Fleet().AsOf = true, time.Now().Add(-3*time.Hour)
		page = parse(t, get(Handler(options), target), 200)
		wantText(t, page.text("#stale"), "stale", "3 h ago")
		wantText(t, page.text(".demo"), "recording")
	}
}

func TestAgesInARecordingDoNotGrow(t *testing.T) {
	fleet := fleetOf(hpaWith("shop", "cart", reason.MaxedOut))
	fleet.AsOf = asOf.AddDate(-1, 0, 0)
	fleet.HPAs[0].Problems[0].Since = new(fleet.AsOf.Add(-7 * time.Minute))
	options := optionsFor(fleet)
	options.Demo = true
	wantText(t, parse(t, get(Handler(options), "/"), 200).text(".since"), "7 min")
}

func TestSharedCauseIsSaidOnce(t *testing.T) {
	both := hpaWith("z", "both", reason.MetricNotFound, reason.QuotaExceeded)
	hpas := append(manyHPAs(10, "a", reason.MetricNotFound), both)
	hpas[0].Problems[0].Culprit = "another"
	page := open(t, fleetOf(hpas...), "/", 200)
	wantText(t, page.text(".widespread"), "11 HPAs have MetricNotFound", "10 of them name envoy")
	if n := strings.Count(page.text("main"), "Evidence of MetricNotFound"); n != 2 {
		t.Errorf("the evidence stands %d times, want once for each culprit", n)
	}
	wantText(t, page.all("tr")[1].text("td"), "Evidence of QuotaExceeded", "also MetricNotFound")
}

func TestIncidentsThatBeginTogetherHaveALinkEach(t *testing.T) {
	hpas := manyHPAs(21, "a", reason.MetricsAPIUnavailable)
	for _, hpa := range hpas[:10] {
		hpa.Problems[0].Culprit = "another"
	}
	fleet := fleetOf(hpas...)
	cards := open(t, fleet, "/", 200).all(".widespread")
	for i, want := range []int{11, 10} {
		link := cards[i].all("a")[0].attribute("href")[1:]
		if names := open(t, fleet, link, 200).listed(); len(names) != want {
			t.Errorf("%s lists %v", link, names)
		}
	}
}

func TestLaterFaultIsNoPartOfAnIncident(t *testing.T) {
	later := hpaWith("prod", "checkout", reason.MetricNotFound)
	later.Problems[0].Since = &asOf
	fleet := fleetOf(append(manyHPAs(12, "test", reason.MetricNotFound), later)...)
	page := open(t, fleet, "/", 200)
	wantText(t, page.text(".widespread"), "12 HPAs have MetricNotFound")
	wantText(t, page.all("tr")[1].text("td"), "Evidence of MetricNotFound")
	if text := open(t, fleet, "/?namespace=prod", 200).text(".widespread"); text != "" {
		t.Errorf("above a row that it does not hit: %s", text)
	}

	link := page.all(".widespread")[0].all("a")[0].attribute("href")[1:]
	fleet.HPAs[1].Problems[0].Since = new(asOf.Add(-11 * time.Minute)) // the link outlives a change of the beginning
	if names := open(t, fleet, link, 200).listed(); len(names) != 12 || slices.Contains(names, "checkout") {
		t.Errorf("%s lists %v", link, names)
	}
	byTime := fmt.Sprintf("/?incident=MetricNotFound@%d", asOf.Add(-10*time.Minute).Unix())
	if names := open(t, fleet, byTime, 200).listed(); len(names) != 12 {
		t.Errorf("%s lists %v", byTime, names)
	}
	wantText(t, open(t, fleetOf(later), link, 200).text("main"), "The incident may be over")
}

// Every control of every view that the controls lead to must list as many rows as it says.
func TestControlsDescribeTheRows(t *testing.T) {
	handler := Handler(optionsFor(mixedFleet()))
	queue, promised := []string{""}, map[string]string{"": "6"}
	follow := func(query url.Values, rows string) {
		next := query.Encode()
		if earlier, seen := promised[next]; !seen {
			promised[next], queue = rows, append(queue, next)
		} else if earlier != rows {
			t.Errorf("?%s is offered with %s rows and with %s", next, earlier, rows)
		}
	}
	for i := 0; i < len(queue); i++ {
		page := parse(t, get(handler, "/?"+queue[i]), 200)
		if rows := strconv.Itoa(len(page.listed())); rows != promised[queue[i]] {
			t.Errorf("?%s was offered with %s rows, and has %s", queue[i], promised[queue[i]], rows)
		}
		for _, menu := range page.all("select") {
			for _, option := range menu.all("option")[1:] {
				query, _ := url.ParseQuery(queue[i])
				query.Set(menu.attribute("name"), option.attribute("value"))
				_, rows, _ := strings.Cut(strings.TrimSuffix(option.FirstChild.Data, ")"), "(")
				if rows == "0" && query.Encode() != queue[i] {
					t.Errorf("?%s offers %s", queue[i], option.FirstChild.Data)
				}
				follow(query, rows)
			}
		}
		for _, tab := range page.all(".tabs")[0].all("b") {
			link, _ := url.Parse(document{tab.Parent}.attribute("href"))
			follow(link.Query(), tab.FirstChild.Data)
		}
	}
	if len(queue) < 100 {
		t.Errorf("only %d views were reached", len(queue))
	}
}

func TestHeadlineIsAboutTheMatches(t *testing.T) {
	for query, want := range map[string]string{
		"namespace=auth": "The one matching HPA is healthy",
		"namespace=shop": "1 of 2 matching HPAs is broken",
		"q=nothing":      "No HPA matches",
		"status=healthy": "1 of 6 HPAs is broken",
	} {
		if got := open(t, mixedFleet(), "/?"+query, 200).text("h1"); got != want {
			t.Errorf("?%s: %q, want %q", query, got, want)
		}
	}
}

func TestSearchFindsAScaledObjectByItsOwnName(t *testing.T) {
	fleet := fleetOf(changed(hpaWith("shop", "custom-name", reason.ScalerFailing), withoutHPA), hpaWith("shop", "web"))
	for _, words := range []string{"mailer", "scaledobject/mailer", "shop/mailer"} {
		page := open(t, fleet, "/?q="+words, 200)
		if got := page.listed(); !slices.Equal(got, []string{"custom-name"}) || page.text(".hold") != "No HPA" {
			t.Errorf("%s finds %v, held by %q", words, got, page.text(".hold"))
		}
	}
}

func TestAgesGoByTheClustersClock(t *testing.T) {
	const behind = -11 * time.Hour
	fleet := fleetOf(hpaWith("shop", "cart", reason.MaxedOut))
	fleet.ClockOffset, fleet.AsOf = behind, time.Now().Add(behind-3*time.Minute)
	fleet.HPAs[0].Problems[0].Since = new(fleet.AsOf.Add(-4 * time.Minute))
	wantText(t, open(t, fleet, "/", 200).text(".since"), "7 min")
	fleet.Stale = true
	wantText(t, open(t, fleet, "/", 200).text("#stale"), "3 min ago")
}

func TestStalledLoopMakesThePageStale(t *testing.T) {
	fleet := fleetOf(hpaWith("shop", "cart"))
	fleet.Stale, fleet.Stalled = true, true
	wantText(t, open(t, fleet, "/", 200).text("main"), "hpa-doctor has stalled", "last seen")
}

func TestPagesCoverTheListAndKeepTheFilter(t *testing.T) {
	fleet := fleetOf(append(manyHPAs(201, "a", reason.MaxedOut), manyHPAs(5, "b", reason.MaxedOut)...)...)
	var names []string
	for target := "./?q=a-0&status=impaired"; target != ""; {
		page := open(t, fleet, target[1:], 200)
		names, target = append(names, page.listed()...), ""
		for _, link := range page.all("a") {
			if link.attribute("rel") == "next" {
				target = link.attribute("href")
			}
		}
	}
	if len(names) != 201 || !slices.IsSorted(names) || len(slices.Compact(names)) != 201 {
		t.Errorf("the pages list %d names: %v", len(names), names)
	}
}
