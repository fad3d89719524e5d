package replay

import (
	"math"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/tune/demand"
)

// sampleDelay is how many syncs after a pod turns ready the controller first counts its CPU:
// it waits for a sample that began after that moment.
const sampleDelay = 2

// pods is a workload's pods as they are created, turn ready and are removed. Times are in syncs.
type pods struct {
	startup, warmup int
	oneByOne        bool

	total int32
	// young holds the pods that have not finished starting, the oldest first.
	young []cohort
}

// cohort is pods that were asked for at once.
type cohort struct {
	created int
	pods    int32
}

func newPods(d *demand.Demand) pods {
	inSyncs := func(span time.Duration) int { return int(math.Round(float64(span) / float64(replicas.SyncPeriod))) }
	return pods{startup: max(1, inSyncs(d.Startup)), warmup: inSyncs(d.Warmup.For), oneByOne: d.OneByOne}
}

// reset makes it so many pods, all long since ready.
func (p *pods) reset(total int32) { p.total, p.young = total, p.young[:0] }

// resize adds pods, or removes the newest as a ReplicaSet does.
func (p *pods) resize(now int, total int32) {
	if total > p.total {
		if last := len(p.young) - 1; p.oneByOne && last >= 0 {
			now = max(now, p.young[last].created+int(p.young[last].pods)*p.startup)
		}
		p.young = append(p.young, cohort{now, total - p.total})
	}
	for surplus := p.total - total; surplus > 0 && len(p.young) > 0; {
		last := &p.young[len(p.young)-1]
		removed := min(surplus, last.pods)
		surplus, last.pods = surplus-removed, last.pods-removed
		if last.pods == 0 {
			p.young = p.young[:len(p.young)-1]
		}
	}
	p.total = total
}

// readyBy counts the pods that were ready at a sync, of those that exist now.
func (p *pods) readyBy(sync int) int32 {
	ready := p.total
	for _, c := range p.young {
		ready -= c.pods - p.readyIn(c, sync)
	}
	return ready
}

func (p *pods) readyIn(c cohort, sync int) int32 {
	switch age := sync - c.created; {
	case age < p.startup:
		return 0
	case p.oneByOne:
		return int32(min(int(c.pods), age/p.startup))
	}
	return c.pods
}

// forget drops the cohorts whose start no longer matters.
func (p *pods) forget(now int) {
	for len(p.young) > 0 && p.readyIn(p.young[0], now-max(sampleDelay, p.warmup+1)) == p.young[0].pods {
		p.young = append(p.young[:0], p.young[1:]...)
	}
}
