package replay

import (
	"time"

	"hpa-doctor/internal/tune/demand"
)

// mostLost is what a scrape's mean can take off a peak. A larger step had another cause.
const mostLost = 1.25

// RestorePeaks raises the load that the controller sees, where a scale-up of the record shows a peak that fell
// between two scrapes. The plan has the settings of the time.
//
// A replay on the result has seen the record, so test the fit before this.
func RestorePeaks(d *demand.Demand, recorded Plan, scrape time.Duration) {
	if d.Warmup.CPU > 0 { // then a scale-up is no sign of load
		return
	}
	phases, reach := recorded.Phases, d.Syncs.Steps(scrape)
	for sync := range d.Replicas {
		for len(phases) > 1 && phases[1].From <= sync {
			phases = phases[1:]
		}
		hpa := phases[0].HPA
		before, after := d.Replicas.Or(sync-1, 0), d.Replicas.Or(sync, 0)
		if before == 0 || after <= before || after <= float64(hpa.Min) {
			continue
		}
		// The controller rounds up, and acts only outside its tolerance. So it asked for between least and after.
		tolerated := before * (1 + recorded.Flags.ToleranceOf(hpa).Up)
		least := max(after-1, min(tolerated, after))
		asked := (least + after) / 2

		peak := highestPeak(d, phases[0], sync-reach-sampleDelay, sync+reach/2)
		if peak.pods < asked && asked <= mostLost*peak.pods {
			peak.raiseTo(asked)
		}
	}
}

// peak is the moment at which a load asks for most pods.
type peak struct {
	load         *demand.Load
	sync         int
	target, pods float64
}

func highestPeak(d *demand.Demand, phase Phase, from, to int) (highest peak) {
	for i := range phase.HPA.Metrics {
		m := &phase.HPA.Metrics[i]
		load, target := d.Of(m), TargetAmount(m, phase.Size)
		if load.Spread != demand.Shared || target <= 0 {
			continue
		}
		for sync := from; sync <= to; sync++ {
			if pods := load.Seen.Or(sync, 0) / target; pods > highest.pods {
				highest = peak{load, sync, target, pods}
			}
		}
	}
	return highest
}

// raiseTo changes two syncs, since one sample reaches into both.
func (p peak) raiseTo(pods float64) {
	for sync := max(0, p.sync-1); sync <= p.sync; sync++ {
		p.load.Seen[sync] = max(p.load.Seen[sync], float32(pods*p.target))
	}
}
