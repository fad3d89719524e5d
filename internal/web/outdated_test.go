package web

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// These tests run within TestInChromium.

func asStale(fleet *report.Fleet) *report.Fleet {
	stale := *fleet
	stale.Stale = true
	return &stale
}

// bannerOnTop is whether a banner is whole in view, covered by nothing, and leaves most of the screen to the page.
const bannerOnTop = `(banner => {
	const box = banner.getBoundingClientRect();
	const inFront = banner.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	return box.top >= 0 && box.height < innerHeight / 5 && inFront;
})(document.getElementById(%q))`

// allClear finds the words that vouch for the present.
const allClear = `document.title.concat(document.querySelector("main").innerText)
	.match(/(?<!Was )\bOK\b|\bHealthy\b|\b(is|are) (healthy|broken|impaired)|\bnow\b|nothing wrong|min more|Waiting to scale down(?! \()/g) ?? ""`

func outOfDateOnAPhone(t *testing.T, browser *rod.Browser) {
	fleet := fleetOf(slices.Concat(manyHPAs(30, "shop"), []*report.Report{changed(hpaWith("shop", "cart"), afterAPeak)})...)
	v := newVisitor(t, browser, "127.0.0.1", fleet)
	v.expectsErrors.Store(true)
	v.MustSetViewport(360, 640, 1, true)
	const content = `document.querySelector("main").innerText.replace(/\d+ (s|min)\b|\d\d:\d\d:\d\d/g, "")`
	for _, target := range []string{"", "hpas/shop/cart"} {
		v.fleet.Store(fleet)
		v.visit(target)
		current, currentTitle := v.value(content), v.value("document.title")
		if v.value(allClear) == "" {
			t.Errorf("/%s does not give the all-clear while it is current", target)
		}
		said := map[string]string{}
		for banner, next := range map[string]*report.Fleet{"stale": asStale(fleet), "lost": nil} {
			v.refreshTo(next)
			for _, y := range []string{"0", "60", "400", "document.body.scrollHeight"} {
				v.MustEval("() => scrollTo(0, " + y + ")")
				v.want(fmt.Sprintf(bannerOnTop, banner), "true")
			}
			v.want(`document.title.startsWith("Out of date")`, "true")
			v.want(allClear, "")
			v.want("document.documentElement.scrollWidth <= innerWidth", "true")
			said[banner] = v.value(`document.querySelector("h1").innerText + document.title`)

			v.refreshTo(fleet)
			v.want("document.title", currentTitle)
			v.want(content, current)
		}
		if said["stale"] != said["lost"] {
			t.Errorf("a stale page says %q, and a lost one %q", said["stale"], said["lost"])
		}
	}
}

func wakesFromASleep(t *testing.T, browser *rod.Browser) {
	v := newVisitor(t, browser, "127.0.0.1", fleetOf(hpaWith("shop", "cart")))
	v.visit("")
	// The title is read while the request is still on its way.
	v.want(`(answeredAt -= 3600e3, refresh(), document.title.split(" · ")[0])`, "Out of date")
	v.await(headlineText + ` === "The one HPA is healthy"`)
}

func leavesAnIncident(t *testing.T, browser *rod.Browser) {
	fleet := fleetOf(append(manyHPAs(10, "hit", reason.MetricNotFound), hpaWith("shop", "cart"))...)
	v := newVisitor(t, browser, "127.0.0.1", fleet)
	v.visit("")
	v.leadsToAPage(func() { v.MustElement(".widespread a").MustClick() })
	v.want(`document.querySelector(".only").innerText.trim()`, "Only the HPAs of the MetricNotFound incident")
	v.tabTo("[name=q]")
	v.press('c', 'a', 'r', 't')
	v.enter()
	v.want(`document.querySelector(".empty").innerText`, "No HPA of this incident matches these filters. Look among all HPAs")

	v.tabTo("[name=incident]")
	v.press(input.Space)
	v.want(`document.querySelector(".unapplied").checkVisibility()`, "true")
	v.enter()
	v.want(listedNames, "cart")
}
