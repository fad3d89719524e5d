package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// chart draws the replica count over time, with the bounds and the problems. Y grows downwards, as in SVG.
type chart struct {
	Start, End time.Time
	Levels     []level
	Bounds     []bound
	Lanes      []*lane
	// Changes are the moments at which a setting was changed.
	Changes []percent
	// Description stands in for the drawing.
	Description string
	// top is the count at the upper edge.
	top float64
}

// stretch is a part of the time axis.
type stretch struct{ Left, Right percent }

// Width is never so small that nothing shows.
func (s stretch) Width() percent { return max(s.Right-s.Left, 0.3) }

// Middle is where a label goes.
func (s stretch) Middle() percent { return (s.Left + s.Right) / 2 }

// level is a time in which the count stood still. The line comes to it from PreviousY.
type level struct {
	stretch
	Replicas     int32
	Y, PreviousY percent
	// Labelled means that there is room to write the count.
	Labelled bool
	// Recalled means that it was not watched, so other steps may be missing from it.
	Recalled bool
}

// bound is the line of minReplicas or maxReplicas.
type bound struct {
	Label string
	Y     percent
}

// lane holds the times in which one reason showed.
type lane struct {
	Reason   reason.Reason
	Episodes []episode
}

type episode struct {
	stretch
	Status report.Status
}

// chartOf returns nil if no count and no problem is known.
func chartOf(hpa *report.Report, now time.Time) *chart {
	if hpa.WatchedSince.IsZero() {
		return nil
	}
	c := &chart{Start: chartStart(hpa, now), End: now}
	c.addLevels(hpa)
	c.addLanes(hpa)
	for _, event := range hpa.Timeline {
		if event.Kind == report.EventChanged {
			c.Changes = append(c.Changes, c.x(event.At))
		}
	}
	if len(c.Levels) == 0 && len(c.Lanes) == 0 {
		return nil
	}
	if len(c.Levels) > 0 {
		c.fitCounts(hpa.Replicas)
	}
	return c
}

// chartStart leaves out most of a long calm before the first event, which would squeeze the events together.
func chartStart(hpa *report.Report, now time.Time) time.Time {
	start := hpa.WatchedSince
	if i := slices.IndexFunc(hpa.Timeline, isRecalledStep); i >= 0 {
		start = hpa.Timeline[i].At
	} else if i := slices.IndexFunc(hpa.Timeline, func(e report.Event) bool { return !e.Recalled }); i >= 0 {
		first := hpa.Timeline[i].At
		leadIn := max(now.Sub(first)/4, time.Minute)
		start = slices.MaxFunc([]time.Time{start, first.Add(-leadIn)}, time.Time.Compare)
	}
	return slices.MinFunc([]time.Time{start, now.Add(-time.Second)}, time.Time.Compare)
}

func (c *chart) x(at time.Time) percent {
	return percentOf(at.Sub(c.Start).Seconds(), c.End.Sub(c.Start).Seconds())
}

func (c *chart) y(replicas int32) percent { return 100 - percentOf(float64(replicas), c.top) }

func isRecalledStep(event report.Event) bool { return event.Recalled && event.To.Known }

func (c *chart) addLevels(hpa *report.Report) {
	watchedFrom := percent(0)
	for _, event := range hpa.Timeline {
		if isRecalledStep(event) {
			c.addLevel(c.x(event.At), event.To.Value, true)
			watchedFrom = c.x(hpa.WatchedSince)
		}
	}
	isWatchedStep := func(event report.Event) bool { return event.Kind == report.EventScaled && !event.Recalled }
	first := cmp.Or(hpa.Replicas.Desired, hpa.Replicas.Current)
	if i := slices.IndexFunc(hpa.Timeline, isWatchedStep); i >= 0 {
		first = hpa.Timeline[i].From
	}
	if first.Known {
		c.addLevel(watchedFrom, first.Value, false)
	}
	for _, event := range hpa.Timeline {
		if isWatchedStep(event) {
			c.addLevel(c.x(event.At), event.To.Value, false)
		}
	}
}

func (c *chart) addLevel(left percent, replicas int32, recalled bool) {
	if len(c.Levels) > 0 {
		c.Levels[len(c.Levels)-1].Right = left
	}
	c.Levels = append(c.Levels, level{stretch: stretch{left, 100}, Replicas: replicas, Recalled: recalled})
}

// fitCounts chooses the vertical scale. A maximum far above every count is only pointed to.
func (c *chart) fitCounts(replicas report.Replicas) {
	const farAbove, headroom, labelWidth = 5, 1.12, 6
	lowest, highest := c.Levels[0].Replicas, int32(0)
	for _, level := range c.Levels {
		lowest, highest = min(lowest, level.Replicas), max(highest, level.Replicas)
	}
	peak := float64(max(highest, replicas.Min, 2))
	if float64(replicas.Max) > peak*farAbove {
		c.top = peak * 1.5
		c.Bounds = []bound{{"max ↑", 0}}
	} else {
		c.top = max(peak, float64(replicas.Max)) * headroom
		c.Bounds = []bound{{"max " + number(int(replicas.Max)), c.y(replicas.Max)}}
	}
	c.addMinimum(replicas)
	for i := range c.Levels {
		level := &c.Levels[i]
		level.Y, level.PreviousY = c.y(level.Replicas), c.y(c.Levels[max(0, i-1)].Replicas)
		level.Labelled = level.Width() >= labelWidth || i == len(c.Levels)-1
	}
	latest := counted(int(c.Levels[len(c.Levels)-1].Replicas), "replica", "replicas")
	c.Description = fmt.Sprintf("%s throughout.", latest)
	if lowest != highest {
		c.Description = fmt.Sprintf("Between %d and %d replicas, and %s at the end.", lowest, highest, latest)
	}
	c.Description += fmt.Sprintf(" Minimum %d, maximum %d.", replicas.Min, replicas.Max)
}

// addMinimum shares the maximum's line where two labels would overlap.
func (c *chart) addMinimum(replicas report.Replicas) {
	const labelHeight = 9
	y := c.y(replicas.Min)
	if y-c.Bounds[0].Y < labelHeight {
		c.Bounds[0].Label = fmt.Sprintf("%d–%d", replicas.Min, replicas.Max)
		return
	}
	c.Bounds = append(c.Bounds, bound{"min " + number(int(replicas.Min)), y})
}

// addLanes also draws a problem whose start is not on the timeline any more.
func (c *chart) addLanes(hpa *report.Report) {
	for _, event := range hpa.Timeline {
		switch event.Kind {
		case report.EventProblem:
			c.lane(event.Reason).begin(c.x(event.At), event.Severity)
		case report.EventCleared:
			c.lane(event.Reason).latest(0, event.Severity).Right = c.x(event.At)
		}
	}
	for _, problem := range hpa.Problems {
		began := c.x(*cmp.Or(problem.Since, &c.Start))
		c.lane(problem.Reason).latest(began, problem.Severity).Status = report.StatusOf(problem.Severity)
	}
}

func (c *chart) lane(r reason.Reason) *lane {
	for _, l := range c.Lanes {
		if l.Reason == r {
			return l
		}
	}
	added := &lane{Reason: r}
	c.Lanes = append(c.Lanes, added)
	return added
}

func (l *lane) begin(left percent, severity reason.Severity) {
	l.Episodes = append(l.Episodes, episode{stretch{left, 100}, report.StatusOf(severity)})
}

// Caption places the lane's name at its first episode, on the side that has room.
func (l *lane) Caption() caption {
	first := l.Episodes[0]
	if first.Middle() > 50 {
		return caption{first.Right, "end"}
	}
	return caption{first.Left, "start"}
}

type caption struct {
	X      percent
	Anchor string
}

// latest returns the last episode. If there is none, it begins one.
func (l *lane) latest(left percent, severity reason.Severity) *episode {
	if len(l.Episodes) == 0 {
		l.begin(left, severity)
	}
	return &l.Episodes[len(l.Episodes)-1]
}
