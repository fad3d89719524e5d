package demand

import (
	"slices"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

// measured is what cAdvisor saw at one step, beside the ready counts of the time that its samples may cover.
type measured struct {
	total, pods               float64
	settledTotal, settledPods float64
	fewestReady, mostReady    float64
	// meanReady is the best guess at the ready count during the samples.
	meanReady float64
	// ending counts the pods that are gone a moment later. Their last rate lingers.
	ending float64
}

// each is what one serving pod used. Old pods that are no longer ready are taken to have been idle.
func (m *measured) each() float64 {
	if m.settledPods > 0 {
		return m.settledTotal / min(m.settledPods, m.mostReady)
	}
	return m.total / min(m.pods, m.mostReady)
}

func (m *measured) isSteady() bool { return m.fewestReady == m.pods && m.mostReady == m.pods }

// measure returns an entry for each step. It has no pods where nothing is known.
func (w *reading) measure(u *record.Usage) []measured {
	r := w.record
	back, ahead := r.Fine.Steps(r.UsageWindow()-r.UsageScrape/2), r.Fine.Steps(r.StateScrape)
	lingers := r.Fine.Steps(r.UsageWindow() - r.UsageScrape*3/2)
	// A rate is centred one scrape before its moment, and a count half a scrape.
	behind := r.Fine.Position(r.Fine.Start.Add(r.UsageScrape - r.StateScrape/2))
	podsAt := func(i int) float64 { return u.Settled.Count.Or(i, 0) + u.Others.Count.Or(i, 0) }

	steps := make([]measured, r.Fine.Len)
	for i := range steps {
		fewest, most, known := w.ready.Range(i-back, i+ahead)
		if !known || most == 0 || podsAt(i) == 0 {
			continue
		}
		m := &steps[i]
		m.settledTotal, m.settledPods = u.Settled.Total.Or(i, 0), u.Settled.Count.Or(i, 0)
		m.total, m.pods = m.settledTotal+u.Others.Total.Or(i, 0), podsAt(i)
		m.fewestReady, m.mostReady = fewest, most
		later := i - int(behind)
		share := behind - float64(int(behind))
		m.meanReady = (1-share)*w.ready.Or(later, most) + share*w.ready.Or(later-1, most)
		for j := i + 1; j <= i+lingers && podsAt(j) > 0; j++ {
			m.ending = max(m.ending, m.pods-podsAt(j))
		}
	}
	return steps
}

// fromUsage returns a resource's load at each sync.
func (w *reading) fromUsage(metric *snapshot.Metric, u *record.Usage, spread Spread) record.Series {
	steps := w.measure(u)
	if metric.Name == snapshot.Memory {
		return w.loadAtSyncs(memoryLoad(steps, spread), w.record.UsageScrape/2)
	}
	warmup := w.warmupOf(steps)
	if warmup.CPU > w.Warmup.CPU {
		w.Warmup = warmup
	}
	burn := burnBeforeReady(steps)
	const clearlyMore = 1.5
	if burn > clearlyMore*usualUse(steps) {
		w.Burn = max(w.Burn, burn)
	}
	if metric.Container == "" && hasStrangers(steps) {
		w.Doubts = append(w.Doubts, "Prometheus has about twice as many of its pods as were ready, or more. "+
			"If it holds several clusters, choose one with --prometheus.selector.")
	}
	return w.loadAtSyncs(cpuLoad(steps, burn, warmup.CPU > 0), w.record.UsageScrape)
}

// usualUse is the median of what one serving pod used.
func usualUse(steps []measured) float64 {
	var uses []float64
	for i := range steps {
		if steps[i].pods > 0 {
			uses = append(uses, steps[i].each())
		}
	}
	return record.Quantile(uses, 0.5)
}

// hasStrangers reports whether far more pods had settled than were ready, for most of the time.
func hasStrangers(steps []measured) bool {
	const farMore = 1.8
	balance := 0
	for i := range steps {
		switch m := &steps[i]; {
		case m.pods == 0:
		case m.settledPods >= farMore*m.mostReady:
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// cpuLoad is what the ready pods used together, less what pods burn as they start.
func cpuLoad(steps []measured, burn float64, warmsUp bool) record.Series {
	const margin = 1.5 // the burn is a mean, and some pods burn more
	load := newBounds(len(steps))
	for i := range steps {
		m := &steps[i]
		if m.pods == 0 {
			continue
		}
		if m.isSteady() && !warmsUp {
			load.set(i, m.total, m.total)
			continue
		}
		each := m.each()
		maybeStarting, surelyStarting := max(0, m.pods-m.fewestReady), max(0, m.pods-m.mostReady)
		least := m.total - margin*burn*maybeStarting - each*m.ending
		most := m.total - burn/margin*surelyStarting + each*max(0, m.mostReady-m.pods)
		switch {
		case m.settledPods > 0 && warmsUp:
			least, most = each*m.fewestReady, min(most, each*m.mostReady)
		case m.settledPods > 0:
			least, most = max(least, each*m.fewestReady), min(most, each*m.mostReady)
		case warmsUp: // all pods are new, so none tells what is load
			least = 0
		}
		load.set(i, least, most)
	}
	return load.steadiest()
}

// burnBeforeReady is the CPU that a pod uses while it is not yet ready.
func burnBeforeReady(steps []measured) float64 {
	var burnt, starting float64
	for i := range steps {
		m := &steps[i]
		if m.settledPods > 0 && m.pods > m.settledPods && m.ending == 0 && m.pods > m.meanReady {
			burnt += m.total - m.each()*m.meanReady
			starting += m.pods - m.meanReady
		}
	}
	if starting == 0 {
		return 0
	}
	return max(0, burnt/starting)
}

// memoryLoad is each pod's memory, or that of the ready pods together.
func memoryLoad(steps []measured, spread Spread) record.Series {
	load := newBounds(len(steps))
	for i := range steps {
		switch m := &steps[i]; {
		case m.pods == 0:
		case spread == PerPod:
			load.set(i, m.total/m.pods, m.total/m.pods)
		default:
			load.set(i, m.total/m.pods*m.fewestReady, m.total/m.pods*m.mostReady)
		}
	}
	return load.steadiest()
}

// sharpened undoes some of the smoothing of a rate between scrapes that are so many syncs apart.
// The controller's samples are briefer, and it holds each peak for a whole window, so without this replays run low.
func sharpened(load record.Series, apart int) record.Series {
	const (
		strength = 0.2
		// mostChange keeps a sudden step from growing a peak that it never had.
		mostChange = 0.05
	)
	out := slices.Clone(load)
	for sync := range load {
		value, known := load.At(sync)
		if !known {
			continue
		}
		bulge := 2*value - load.Or(sync-apart, value) - load.Or(sync+apart, value)
		limit := mostChange * value
		out[sync] += float32(max(-limit, min(strength*bulge, limit)))
	}
	return out
}
