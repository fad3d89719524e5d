package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/tune"
)

var trustStyles = map[tune.Trust]terminal.Style{
	tune.Good: terminal.Green, tune.Poor: terminal.Yellow, tune.None: terminal.Faint,
}

// Text prints a table of the fleet, or each HPA in detail.
func Text(screen terminal.Screen, r *tune.Result, scope string, inDetail bool) error {
	p := terminal.NewPage(screen)
	if len(r.HPAs) == 0 {
		p.Line(terminal.Plain.In("No HPA in " + scope + ". Try -A for all namespaces."))
		return p.Flush()
	}
	p.Paragraph(terminal.Span{}, periodText(r, scope))
	if inDetail {
		for _, t := range r.HPAs {
			printDetail(p, r, t)
		}
		if r.Unfinished > 0 {
			p.Gap()
			p.Line(terminal.Bold.In(unfinishedText(r)))
		}
	} else {
		printFleet(p, r)
	}
	p.Gap()
	p.Paragraph(terminal.Span{}, coresMean+" "+shortMeans(r.HPAs...))
	if first := ordered(r)[0]; !inDetail {
		p.Paragraph(terminal.Span{}, fmt.Sprintf(
			"For the chart, the shortages and the patch of one, add its name, as in %s/%s.",
			first.Namespace, first.Name))
	}
	return p.Flush()
}

func printFleet(p *terminal.Page, r *tune.Result) {
	p.Gap()
	for _, line := range headlines(r) {
		p.Line(terminal.Bold.In(line))
	}
	plain, sum := terminal.Plain, totalsOf(r)
	short := func(t *tune.Tuning, run *tune.Run) terminal.Span {
		if isShort(t, run) {
			return terminal.Red.In(shortText(t, run))
		}
		return plain.In(shortText(t, run))
	}
	var rows [][]terminal.Span
	for _, t := range ordered(r) {
		var triedShort, triedCores terminal.Span
		if t.Tried != nil {
			triedShort, triedCores = short(t, t.Tried), plain.In(coresText(t, t.Tried))
		}
		rows = append(rows, []terminal.Span{
			plain.In(t.Namespace + "/" + t.Name),
			plain.In(savingText(t)), short(t, t.Ran), plain.In(coresText(t, t.Ran)),
			triedShort, triedCores, plain.In(briefAdvice(t)),
		})
	}
	bold := terminal.Bold
	total := []terminal.Span{
		bold.In("Total"), bold.In(tune.CoresText(sum.saved - sum.spent)), bold.In(sum.shortText()),
		bold.In(sum.coresText()), {}, {}, {},
	}
	if sum.tried > 0 {
		total[4], total[5] = bold.In(tune.MinutesText(sum.triedShortMinutes)), bold.In(tune.CoresText(sum.triedCores))
	}
	p.Gap()
	p.Table([]string{"HPA", "CORES TO SAVE", "SHORT", "CORES", "TRIED: SHORT", "CORES", "ADVICE"}, append(rows, total))
	printFleetNotes(p, r)
}

// printFleetNotes gives the reason for each trust that is not good, and each note on a trial. Equal notes stand once.
func printFleetNotes(p *terminal.Page, r *tune.Result) {
	var notes []string
	names := map[string][]string{}
	for _, t := range r.HPAs {
		for i, note := range t.Notes {
			if i == 0 && t.Trust != tune.Good || slices.Contains(t.TrialNotes, note) {
				if names[note] == nil {
					notes = append(notes, note)
				}
				names[note] = append(names[note], t.Namespace+"/"+t.Name)
			}
		}
	}
	p.Gap()
	for _, note := range notes {
		p.Paragraph(terminal.Span{}, prose.List(names[note])+": "+note)
	}
}

func printDetail(p *terminal.Page, r *tune.Result, t *tune.Tuning) {
	p.Gap()
	p.Line(terminal.Bold.In(t.Namespace+"/"+t.Name),
		terminal.Faint.In("  trust: "), trustStyles[t.Trust].In(string(t.Trust)))
	if columns := columnsOf(t, r); len(columns) > 0 {
		printComparison(p, t, columns)
		printChart(p, r, t, columns)
	}
	p.Gap()
	if t.Advice != nil {
		printParagraphs(p, "Advice", t.Advice.Summary, t.Advice.Fix)
		for _, command := range t.Advice.Commands {
			p.Command(command)
		}
	}
	printParagraphs(p, "Was short", shortagesOf(t.Ran)...)
	printParagraphs(p, "As tried", shortagesOf(t.Tried)...)
	printParagraphs(p, "Fit", fitText(t))
	for _, note := range notesOf(t) {
		printParagraphs(p, "Note", note)
	}
}

func printParagraphs(p *terminal.Page, label string, paragraphs ...string) {
	for _, text := range paragraphs {
		if text != "" {
			p.Paragraph(terminal.Label(label), text)
			label = ""
		}
	}
}

func printComparison(p *terminal.Page, t *tune.Tuning, columns []column) {
	header := []string{""}
	for _, c := range columns {
		header = append(header, strings.ToUpper(c.Title))
	}
	var rows [][]terminal.Span
	for _, line := range comparison(t, columns) {
		cells := []terminal.Span{terminal.Faint.In("  " + line.Title)}
		for _, cell := range line.Cells {
			cells = append(cells, terminal.Plain.In(cell))
		}
		rows = append(rows, cells)
	}
	p.Gap()
	p.Table(header, rows)
}

// printChart draws the load and each run on one scale, with a mark under each shortage.
func printChart(p *terminal.Page, r *tune.Result, t *tune.Tuning, columns []column) {
	const labelWidth, leastWidth, usualWidth = 12, 8, 84
	width := min(usualWidth, len(t.Ran.Chart))
	if p.Width > 0 {
		width = min(width, max(leastWidth, p.Width-labelWidth-1))
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.Run == t.Replayed })
	top := chartTop(columns)
	bar := func(known bool, pods float64) rune {
		levels := []rune("▁▂▃▄▅▆▇█")
		if !known {
			return ' '
		}
		return levels[max(0, min(len(levels), int(math.Ceil(pods/top*float64(len(levels)))))-1)]
	}
	p.Gap()
	legend := fmt.Sprintf("Pods, from 0 to %.0f. Load is how many it would fill.", top)
	p.Line(terminal.Label(""), terminal.Faint.In(legend))
	if t.Replayed != nil {
		load := drawRow(t.Replayed.Chart, width, func(c tune.Column) rune { return bar(c.Known, float64(c.Needed)) })
		p.Line(terminal.Label("Load"), terminal.Faint.In(load))
	}
	for _, c := range columns {
		pods := drawRow(c.Chart, width, func(c tune.Column) rune { return bar(c.Known, float64(c.Replicas)) })
		p.Line(terminal.Label(strings.Fields(c.Title)[0]), terminal.Cyan.In(pods))
		if c.ShortMinutes > 0 {
			p.Line(terminal.Label(" short"), terminal.Red.In(drawRow(c.Chart, width, shortMark)))
		}
	}
	p.Line(terminal.Label(""), terminal.Faint.In(axisRow(r, width)))
}

func shortMark(c tune.Column) rune {
	if c.Short {
		return '^'
	}
	return ' '
}

// chartTop is the most pods that a run had, or that the record's load would have filled.
func chartTop(columns []column) float64 {
	top := 1.0
	for _, c := range columns {
		top = max(top, float64(c.PeakReplicas))
	}
	for _, c := range columns[0].Chart {
		top = max(top, math.Ceil(float64(c.Needed)))
	}
	return top
}

// drawRow joins a chart's columns into so many characters.
func drawRow(chart []tune.Column, width int, draw func(tune.Column) rune) string {
	joined := make([]tune.Column, width)
	for i, c := range chart {
		joined[i*width/len(chart)].Add(c)
	}
	var row []rune
	for _, c := range joined {
		row = append(row, draw(c))
	}
	return string(row)
}

func axisRow(r *tune.Result, width int) string {
	const labelRoom = 8
	row := ""
	for _, t := range ticks(r.From, r.To, max(1, width/labelRoom)) {
		if at := int(t.Share * float64(width)); at >= len(row) && at+len(t.Label) <= width {
			row += strings.Repeat(" ", at-len(row)) + t.Label
		}
	}
	return row
}
