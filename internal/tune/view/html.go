package view

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/tune"
)

//go:embed page.html
var pageSource string

// HTML prints one page that needs no other file, no script and no network.
func HTML(w io.Writer, r *tune.Result, scope string) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"line":      func(text string) string { return safetext.Line(text, safetext.MaxText) },
		"printable": safetext.Printable,
		"percent":   func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"saving":    savingText,
		"short":     shortText,
		"isShort":   isShort,
		"cores":     coresText,
		"advice":    briefAdvice,
		"fit":       fitText,
		"shortages": shortagesOf,
		"notes":     notesOf,
		"columns":   func(t *tune.Tuning) []column { return columnsOf(t, r) },
		"compare":   comparison,
		"chart":     func(t *tune.Tuning) *chart { return chartOf(t, r) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	sum := totalsOf(r)
	return page.Execute(w, map[string]any{
		"Period":     periodText(r, scope),
		"Headlines":  headlines(r),
		"HPAs":       ordered(r),
		"Glossary":   coresMean + " " + shortMeans(r.HPAs...),
		"HasTrial":   sum.tried > 0,
		"Saved":      tune.CoresText(sum.saved - sum.spent),
		"Cores":      sum.coresText(),
		"Short":      sum.shortText(),
		"TriedShort": tune.MinutesText(sum.triedShortMinutes),
		"TriedCores": tune.CoresText(sum.triedCores),
	})
}

// chart is one HPA's picture. Its paths are in columns from the left, and in pods from the top.
type chart struct {
	Width int
	Top   float64
	// Load is an area, and the shortages are bands. The rest are lines.
	Load, Ran, Advised, Tried, Short, TriedShort string
	Times, Levels                                []tick
}

func chartOf(t *tune.Tuning, r *tune.Result) *chart {
	const mostTimes, mostLevels = 8, 5
	c := &chart{Width: len(t.Ran.Chart), Times: ticks(r.From, r.To, mostTimes)}
	top := chartTop(columnsOf(t, r))
	stride := roundStride(top / mostLevels)
	c.Top = stride * math.Ceil(1.04*top/stride)
	for pods := 0.0; pods <= c.Top; pods += stride {
		c.Levels = append(c.Levels, tick{pods / c.Top, fmt.Sprint(pods)})
	}
	c.Ran, c.Advised, c.Tried = c.line(t.Ran), c.line(t.Advised), c.line(t.Tried)
	c.Load, c.Short, c.TriedShort = c.area(t.Replayed), c.bands(t.Ran), c.bands(t.Tried)
	return c
}

// roundStride is the least of 1, 2, 5, 10, 20 and so on that is enough.
func roundStride(least float64) float64 {
	decade := math.Pow10(max(0, int(math.Log10(max(1, least)))))
	multiples := []float64{1, 2, 5, 10}
	return decade * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m*decade >= least })]
}

// line draws a run's count in steps, and leaves its gaps open.
func (c *chart) line(run *tune.Run) string {
	if run == nil {
		return ""
	}
	var path strings.Builder
	for x, column := range run.Chart {
		y := c.Top - float64(column.Replicas)
		switch {
		case !column.Known:
			continue
		case x == 0 || !run.Chart[x-1].Known:
			fmt.Fprintf(&path, "M%d %g", x, y)
		case run.Chart[x-1].Replicas != column.Replicas:
			fmt.Fprintf(&path, "H%dV%g", x, y)
		}
		if x+1 == len(run.Chart) || !run.Chart[x+1].Known {
			fmt.Fprintf(&path, "H%d", x+1)
		}
	}
	return path.String()
}

func (c *chart) area(run *tune.Run) string {
	if run == nil {
		return ""
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %g", c.Top)
	for x, column := range run.Chart {
		fmt.Fprintf(&path, "V%.2fH%d", max(0, c.Top-float64(column.Needed)), x+1)
	}
	fmt.Fprintf(&path, "V%gZ", c.Top)
	return path.String()
}

func (c *chart) bands(run *tune.Run) string {
	if run == nil {
		return ""
	}
	var path strings.Builder
	for x, column := range run.Chart {
		if column.Short {
			fmt.Fprintf(&path, "M%d 0h1V%gh-1Z", x, c.Top)
		}
	}
	return path.String()
}
