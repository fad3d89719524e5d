package trend

import (
	"slices"
	"time"

	"hpa-doctor/internal/snapshot"
)

// A controller has no heartbeat, and only CPU and memory can be checked against the live samples.
// But where values have moved at every sync and all stop at once, it has stopped.
const (
	// longestBeat allows for a source that reports once a minute.
	longestBeat = 80 * time.Second
	// An HPA counts from leastBeats in a row, with up to mostBeats. It takes two or more HPAs to reach tellingBeats.
	leastBeats, mostBeats, tellingBeats = 5, 20, 24
	// missedBeats of the slowest of them make a silence.
	missedBeats = 4
)

// pulse follows how steadily one HPA's values move.
type pulse struct {
	fleet *pulses
	// beats is how many writes in a row came soon after the last, and slowest the longest gap among them.
	beats   int
	slowest time.Duration
	last    time.Time
}

// pulses holds the HPAs whose values moved steadily when they were last written.
type pulses struct {
	steady map[*pulse]struct{}
}

func (p *pulse) record(update snapshot.Update, previousWrite, now time.Time) {
	gap := now.Sub(previousWrite)
	p.last = now
	if gap > longestBeat || !hasLoad(update) { // queues that have all run empty stand still too
		p.forget()
		return
	}
	p.beats, p.slowest = min(p.beats+1, mostBeats), max(p.slowest, gap)
	if p.beats >= leastBeats {
		p.fleet.steady[p] = struct{}{}
	}
}

func (p *pulse) forget() {
	p.beats, p.slowest = 0, 0
	delete(p.fleet.steady, p)
}

// hasLoad reports whether the status has a value above zero.
func hasLoad(update snapshot.Update) bool {
	aboveZero := func(r snapshot.Reading) bool {
		return r.Percent.Value > 0 || r.Average.Value > 0 || r.Value.Value > 0
	}
	return update.After.Active.True() && slices.ContainsFunc(update.After.Readings, aboveZero)
}

// Silence is a time without any write, after the values of several HPAs had moved at every sync.
type Silence struct {
	Since time.Time
	HPAs  int
}

// silenceAfter returns nil unless the HPAs that moved up to the controller's last write have been still for too long.
func (all *pulses) silenceAfter(lastWrite, now time.Time) *Silence {
	const least = 30 * time.Second
	if now.Sub(lastWrite) < least {
		return nil
	}
	beats, slowest := 0, time.Duration(0)
	for p := range all.steady {
		if lastWrite.Sub(p.last) > 2*p.slowest { // it stopped by itself, or is gone
			delete(all.steady, p)
			continue
		}
		beats, slowest = beats+p.beats, max(slowest, p.slowest)
	}
	if beats < tellingBeats || now.Sub(lastWrite) < missedBeats*slowest {
		return nil
	}
	return &Silence{Since: lastWrite, HPAs: len(all.steady)}
}
