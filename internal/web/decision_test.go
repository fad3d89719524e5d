package web

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

func TestHPAPageExplainsTheCount(t *testing.T) {
	hpa := changed(hpaWith("shop", "cart"), afterAPeak)
	hpa.Replicas.Reachable = count(7)
	hpa.Metrics[0].Notes = []string{"1 pod has no sample."}
	hpa.Metrics = append(hpa.Metrics, report.Metric{Type: "External", Name: "queue", PlainTarget: "30 a pod"})
	page := open(t, fleetOf(hpa), "/hpas/shop/cart", 200)
	wantText(t, page.text(".summary"), hpa.Decision.Summary, "Waiting to scale down ScaleDownWindow for 2", "min more")
	wantText(t, page.text("#metrics"), "decides asks for 4", "target 80%", "64%",
		"fewer pods below 60%", "more above 88%", "1 pod has no sample.", "queue External no value, target 30")
	wantText(t, page.text(".facts"), "Quota has room for7")
	events := page.all(".events")[0].text(".text")
	if events != "Scaled from 10 to 4. MaxedOut: cleared. MaxedOut: problem. Scaled from 2 to 10." {
		t.Errorf("the timeline says %q", events)
	}
	wantText(t, page.all(".plot")[0].attribute("aria-label"), "Between 2 and 10 replicas, and 4 replicas at the end")
}

func TestLongTimelineIsFolded(t *testing.T) {
	hpa := hpaWith("shop", "cart")
	for i := range int32(recentEvents + 3) {
		hpa.Timeline = append(hpa.Timeline, scaled(time.Duration(20-i)*time.Minute, i+1, i+2))
	}
	older := open(t, fleetOf(hpa), "/hpas/shop/cart", 200).all(".older")[0]
	wantText(t, older.text("summary"), "3 earlier events")
	wantText(t, older.text(".text"), "Scaled from 3 to 4. Scaled from 2 to 3. Scaled from 1 to 2.")
}

func TestHPAPageOfAScaledObjectWithNoHPA(t *testing.T) {
	hpa := changed(hpaWith("shop", "keda-hpa-mailer", reason.ScalerFailing), withoutHPA)
	page := open(t, fleetOf(hpa), "/hpas/shop/keda-hpa-mailer", 200)
	wantText(t, page.text(".summary"), "ScaledObject mailer has no HPA")
	wantText(t, page.text(".chain"), "controller No HPA")
}

func TestScaleKeepsTheOrderOfItsFigures(t *testing.T) {
	for _, ratio := range []float64{-3, 0, 0.5, 0.8, 1.05, 1.2, 40, math.MaxInt64} {
		metric := hpaWith("a", "b").Metrics[0]
		metric.Ratio = optional.Some(ratio)
		s := scaleOf(&metric)
		inOrder := 10 < s.Shrinks && s.Shrinks < s.Target && s.Target < s.Grows && s.Grows < 90
		inZone := (s.Current < s.Shrinks) == (ratio < 0.75) && (s.Current > s.Grows) == (ratio > 1.1)
		if !inOrder || !inZone || s.Current < 0 || s.Current > 100 || s.OffScale != (ratio >= 40) {
			t.Errorf("at %v times the target: %+v", ratio, s)
		}
	}
}

// sketch writes a chart's levels, bounds and episodes, with their places in whole percent.
func sketch(c *chart) string {
	var parts []string
	for _, level := range c.Levels {
		parts = append(parts, fmt.Sprintf("%d from %.0f", level.Replicas, float64(level.Left)))
	}
	for _, bound := range c.Bounds {
		parts = append(parts, bound.Label)
	}
	for _, lane := range c.Lanes {
		for _, e := range lane.Episodes {
			parts = append(parts, fmt.Sprintf("%s %.0f-%.0f", lane.Reason, float64(e.Left), float64(e.Right)))
		}
	}
	return strings.Join(parts, ", ")
}

func TestChart(t *testing.T) {
	for want, change := range map[string]func(*report.Report){
		"4 from 0, max 10, min 2": func(*report.Report) {},
		"2 from 0, 10 from 20, 4 from 75, max 10, min 2, MaxedOut 25-50": afterAPeak,

		"4 from 0, max ↑, min 2": func(h *report.Report) { h.Replicas.Max = math.MaxInt32 },
		"4 from 0, 4–4":          func(h *report.Report) { h.Replicas.Min, h.Replicas.Max = 4, 4 },
		"2 from 0, 4 from 20, max 10, min 2": func(h *report.Report) {
			h.WatchedSince, h.Timeline = asOf.AddDate(0, -1, 0), []report.Event{scaled(time.Hour, 2, 4)}
		},
		"9 from 0, 6 from 25, 4 from 50, max 10, min 2": func(h *report.Report) {
			h.Timeline = []report.Event{
				{At: asOf.AddDate(0, -1, 0), Kind: report.EventScaled, Recalled: true},
				{At: asOf.Add(-120 * time.Minute), Kind: report.EventScaled, To: count(9), Recalled: true},
				{At: asOf.Add(-90 * time.Minute), Kind: report.EventScaled, To: count(6), Recalled: true},
			}
		},
		"Flapping 0-20, Flapping 50-100, TargetNotFound 83-100": func(h *report.Report) {
			h.Replicas = report.Replicas{Min: 1, Max: 3}
			h.Problems = []report.Problem{problemOf(reason.TargetNotFound), problemOf(reason.Flapping)}
			h.Timeline = []report.Event{
				problemEvent(48*time.Minute, report.EventCleared, reason.Flapping),
				problemEvent(30*time.Minute, report.EventProblem, reason.Flapping),
			}
		},
	} {
		if got := sketch(chartOf(changed(hpaWith("a", "b"), change), asOf)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
