package web

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// These tests run within TestInChromium.

const (
	headlineText = `document.querySelector("h1").textContent`
	lostShows    = `document.getElementById("lost").checkVisibility()`
)

// refreshTo changes the fleet, and spares the test the wait for the page's timer.
func (v *visitor) refreshTo(fleet *report.Fleet) {
	v.fleet.Store(fleet)
	v.MustEval(`() => refresh()`)
}

// wantSameAsReloaded holds the patched page against one that is loaded anew.
func (v *visitor) wantSameAsReloaded() {
	v.t.Helper()
	// Ages, and the time at which a chart ends, move on between the two.
	const content = `document.querySelector("main").innerText.replace(/\d+ (s|min)\b|\n[\d:]{8} UTC/g, "")`
	v.MustEval(`() => document.forms[0]?.reset()`)
	patched := v.value(content)
	v.leadsToAPage(func() { v.MustReload() })
	v.want(content, patched)
}

func keepsItselfCurrent(t *testing.T, browser *rod.Browser) {
	v := newVisitor(t, browser, "127.0.0.1", fleetOf(hpaWith("shop", "cart", reason.QuotaExceeded)))
	v.visit("")
	v.want(headlineText, "The one HPA is broken")
	v.fleet.Store(fleetOf(hpaWith("shop", "cart")))
	v.await(headlineText + ` === "The one HPA is healthy"`)
	v.want("document.title", "The one HPA is healthy · hpa-doctor")

	stale := fleetOf(hpaWith("shop", "cart"))
	stale.Stale = true
	v.fleet.Store(stale)
	v.await(`document.getElementById("stale")`)
	v.wantSameAsReloaded()
}

func keepsTheReadersPlace(t *testing.T, browser *rod.Browser) {
	hpas := manyHPAs(60, "shop")
	v := newVisitor(t, browser, "127.0.0.1", fleetOf(hpas...))
	v.visit("")
	v.tabTo("[name=q]")
	v.press('h', 'a', 'l', 'f')
	v.MustEval(`() => {
		document.activeElement.setSelectionRange(1, 3);
		document.forms[0].namespace.value = "shop-0002";
	}`)
	// An incident and a new namespace push everything down.
	busier := slices.Concat(hpas, manyHPAs(10, "blog", reason.MetricsAPIUnavailable))
	v.refreshTo(fleetOf(busier...))
	v.want(headlineText, "10 of 70 HPAs are broken")
	v.want(`["name", "value", "selectionStart", "selectionEnd"].map(key => document.activeElement[key])`, "q,half,1,3")
	v.want("document.forms[0].namespace.value", "shop-0002")

	v.MustEval(`() => {
		const row = name => document.querySelector("tr[data-key$='" + name + "']");
		row("app-00050").querySelector("a").focus();
		getSelection().selectAllChildren(row("app-00050").querySelector("b"));
		window.inView = row("app-00030");
		inView.scrollIntoView();
	}`)
	const offset = "Math.round(inView.getBoundingClientRect().top)"
	before := v.value(offset)
	// The incident ends, and the row with the focus and the selection breaks and so moves to the top.
	hpas[50] = hpaWith(hpas[50].Namespace, hpas[50].Name, reason.QuotaExceeded)
	v.refreshTo(fleetOf(hpas...))
	v.want(listedNames+"[0]", "app-00050")
	v.want("document.activeElement.querySelector('b').textContent", "app-00050")
	v.want("getSelection()", "app-00050")
	v.want(fmt.Sprintf("Math.abs(%s - %s) <= 1", offset, before), "true")
	v.wantSameAsReloaded()
}

func followsOneHPA(t *testing.T, browser *rod.Browser) {
	v := newVisitor(t, browser, "127.0.0.1", fleetOf(hpaWith("shop", "cart", reason.MaxedOut)))
	v.visit("hpas/shop/cart")
	v.MustEval(`() => {
		document.querySelector("#MaxedOut details").open = true;
		getSelection().selectAllChildren(document.querySelector("#MaxedOut .command code"));
	}`)
	v.refreshTo(fleetOf(changed(hpaWith("shop", "cart", reason.MaxedOut, reason.QuotaExceeded), afterAPeak)))
	v.want(`[...document.querySelectorAll(".problem")].map(card => card.id)`, "QuotaExceeded,MaxedOut")
	v.want(`[...document.querySelectorAll("details")].map(runbook => runbook.open)`, "false,true")
	v.want(`[...document.querySelectorAll(".command")].map(pre => pre.querySelectorAll("button").length)`, "1,1")
	v.want("getSelection()", setRequests)
	v.want(`[...document.querySelectorAll(".plot line.count")].filter(line => line.getBBox().width).length`, "3")

	v.refreshTo(fleetOf(changed(hpaWith("shop", "cart"), afterAPeak)))
	v.want(headlineText, "cart Healthy")
	v.wantSameAsReloaded()

	v.expectsErrors.Store(true)
	v.fleet.Store(fleetOf())
	v.leadsToAPage(func() { v.MustEval(`() => void refresh()`) })
	v.want(headlineText, "No such HPA")
}

func losesTheExporter(t *testing.T, browser *rod.Browser) {
	healthy := fleetOf(manyHPAs(60, "shop")...)
	v := newVisitor(t, browser, "127.0.0.1", healthy)
	v.expectsErrors.Store(true)
	v.visit("")
	v.tabTo("[name=q]")
	v.press('h', 'a')
	v.MustEval(`() => scrollTo(0, 1000)`)
	setOffline := func(offline bool) {
		v.call(proto.NetworkEmulateNetworkConditions{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1})
	}
	for name, lose := range map[string]func(){
		"a proxy's error": func() { v.refreshTo(nil) },
		"a restart":       func() { v.refreshTo(&report.Fleet{}) },
		"no connection": func() {
			setOffline(true)
			v.refreshTo(healthy)
		},
	} {
		t.Log(name)
		v.want(lostShows, "false")
		lose()
		v.want(lostShows+` && document.getElementById("lost").getBoundingClientRect().top === 0`, "true")
		v.want(`document.title.startsWith("Out of date") && document.querySelector("main").matches(".stale")`, "true")
		v.want(faintText, "")
		setOffline(false)
		v.refreshTo(healthy)
		v.want(`document.querySelector("main").matches(".stale")`, "false")
	}
	v.want("document.activeElement.value", "ha")
}

func comesBackFromTheHistory(t *testing.T, browser *rod.Browser) {
	for _, scriptsOff := range []bool{false, true} {
		v := newVisitor(t, browser, "127.0.0.1", mixedFleet())
		v.call(proto.EmulationSetScriptExecutionDisabled{Value: scriptsOff})
		v.visit("")
		v.tabTo("[name=q]")
		v.press('c', 'a', 'r', 't')
		v.tabTo("[name=namespace]")
		v.press('s')
		v.tabTo("form button")
		v.enter()
		v.want(listedNames+" + location.search", "cart?q=cart&namespace=shop&reason=&heldBy=")

		v.MustNavigateBack()
		v.await(`location.search === "" && document.readyState === "complete"`)
		v.want(listedNames+".length", "6")
		// Only a script can reset a page that the browser kept in memory. Without one, the form says that it differs.
		isReset := v.value("new URLSearchParams(new FormData(document.forms[0]))") == "q=&namespace=&reason=&heldBy="
		v.want(`document.querySelector(".unapplied").checkVisibility()`, fmt.Sprint(!isReset))
		if !isReset && !scriptsOff {
			t.Error("the form still holds the next page's filter")
		}
	}
}
