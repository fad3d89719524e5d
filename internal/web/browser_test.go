package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"hpa-doctor/internal/reason"
)

const listedNames = `[...document.querySelectorAll("tbody th b")].map(b => b.textContent)`

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, *rod.Browser){
		"keyboard without JavaScript": keyboardWithoutJavaScript,
		"copy button":                 copyButton,
		"light and dark":              lightAndDark,
		"narrow screens":              narrowScreens,
		"markup stays text":           markupStaysText,
		"keeps itself current":        keepsItselfCurrent,
		"keeps the reader's place":    keepsTheReadersPlace,
		"follows one HPA":             followsOneHPA,
		"loses the exporter":          losesTheExporter,
		"out of date, on a phone":     outOfDateOnAPhone,
		"wakes from a sleep":          wakesFromASleep,
		"leaves an incident":          leavesAnIncident,
		"comes back from the history": comesBackFromTheHistory,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

// tabTo presses Tab until an element has the focus, which must then be visible.
func (v *visitor) tabTo(selector string) {
	v.t.Helper()
	for range 30 {
		v.press(input.Tab)
		if v.value(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			v.want("getComputedStyle(document.activeElement).outlineStyle", "solid")
			return
		}
	}
	v.t.Fatalf("Tab does not reach %s", selector)
}

func (v *visitor) press(keys ...input.Key) {
	v.t.Helper()
	if err := v.Keyboard.Type(keys...); err != nil {
		v.t.Fatal(err)
	}
}

func (v *visitor) enter() { v.leadsToAPage(func() { v.press(input.Enter) }) }

func keyboardWithoutJavaScript(t *testing.T, browser *rod.Browser) {
	v := newVisitor(t, browser, "127.0.0.1", mixedFleet())
	v.call(proto.EmulationSetScriptExecutionDisabled{Value: true})
	v.visit("")
	v.tabTo(".skip")
	v.press(input.Enter, input.Tab)
	v.want("document.activeElement.name", "q")
	v.press('s', 'h', 'o', 'p')
	v.enter()
	v.want(listedNames, "checkout,cart")

	v.tabTo(".tabs .broken")
	v.enter()
	v.want(listedNames, "checkout")
	v.want("location.search", "?q=shop&status=broken")

	v.tabTo("tbody a")
	v.enter()
	v.want("location.pathname", proxyPrefix+"hpas/shop/checkout")
	v.want(`document.querySelector(".chain .broken b").textContent`, "pods")
	v.want(`document.querySelectorAll("button").length`, "0")
	v.tabTo("#VPAConflict summary")
	v.press(input.Enter)
	v.want(`document.querySelector("#VPAConflict .prose").checkVisibility()`, "true")
}

func copyButton(t *testing.T, browser *rod.Browser) {
	for host, hasClipboardAPI := range map[string]string{"127.0.0.1": "true", plainHost: "false"} {
		// Each host copies another command, lest the clipboard's old content pass the test.
		command := setRequests + ` && echo "<` + host + `>"`
		hpa := hpaWith("shop", "cart", reason.MaxedOut)
		hpa.Problems[0].Command, hpa.Problems[0].Fix = command, "Run this.\n"+command
		v := newVisitor(t, browser, host, fleetOf(hpa))
		v.visit("hpas/shop/cart")
		v.want(`"clipboard" in navigator`, hasClipboardAPI)
		v.MustEval(`() => document.querySelector("details").open = true`)
		for _, c := range []struct{ button, want string }{
			{".command button", command},
			{".prose button", "kubectl -n shop describe hpa cart"},
		} {
			v.tabTo(c.button)
			v.press(input.Enter)
			v.await(`document.activeElement.textContent === "Copied"`)
			v.MustEval(`() => { document.body.prepend(window.pad = document.createElement("textarea")); pad.focus() }`)
			paste := []string{"paste"}
			v.call(proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyDown, Commands: paste})
			v.want("pad.value", c.want)
		}
	}
}

// faintText lists the text whose contrast with its background is below WCAG's 4.5 to 1.
const faintText = `(() => {
	const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colours => {
		for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
		const linear = c => c <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4;
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(c => linear(c / 255));
		return .2126 * r + .7152 * g + .0722 * b + .05;
	};
	const backgrounds = e => e ? [...backgrounds(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	return [...document.querySelectorAll("body *")].filter(e => {
		if (![...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim())) return false;
		const ink = getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"];
		const ratio = luminance([ink]) / luminance(backgrounds(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map(e => e.outerHTML);
})()`

func lightAndDark(t *testing.T, browser *rod.Browser) {
	fleet := fleetOf(append(mixedFleet().HPAs, manyHPAs(10, "hit", reason.MetricStale)...)...)
	fleet.Stale, fleet.Sources[0].Up = true, false
	v := newVisitor(t, browser, "127.0.0.1", fleet)
	for _, target := range []string{"", "hpas/shop/checkout"} {
		v.visit(target)
		for scheme, isDark := range map[string]string{"light": "false", "dark": "true"} {
			preference := &proto.EmulationMediaFeature{Name: "prefers-color-scheme", Value: scheme}
			v.call(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{preference}})
			v.want(`getComputedStyle(document.body).backgroundColor.match(/\d+/g).every(level => level < 64)`, isDark)
			v.want(faintText, "")
		}
	}
}

func narrowScreens(t *testing.T, browser *rod.Browser) {
	long := hpaWith(strings.Repeat("n", 63), strings.Repeat("x", 253), reason.MetricsAPINotRegistered)
	long.Problems[0].Culprit, long.Problems[0].Message, long.Metrics[0].Name = long.Name, long.Name, long.Name
	afterAPeak(long)
	v := newVisitor(t, browser, "127.0.0.1", fleetOf(long))
	for _, target := range []string{"", hpaPath(long), "runbooks/"} {
		v.visit(target)
		for _, width := range []int{320, 900, 1280} {
			v.MustSetViewport(width, 800, 1, false)
			if v.value("document.documentElement.scrollWidth > document.documentElement.clientWidth") == "true" {
				t.Errorf("/%s scrolls sideways at %d pixels", target, width)
			}
		}
	}
}

func markupStaysText(t *testing.T, browser *rod.Browser) {
	v := newVisitor(t, browser, "127.0.0.1", hostileFleet())
	// The escaping has to hold without the policy's help.
	v.call(proto.PageSetBypassCSP{Enabled: true})
	v.visit("")
	v.want("window.planted", "undefined") // an element's id would also set this
	v.leadsToAPage(func() { v.MustElement("tbody a").MustClick() })
	v.want("window.planted", "undefined")
	v.want(`document.querySelector(".command code").textContent`, hostile)
	v.want(`document.querySelector(".problem .text").textContent`, hostile)
}
