package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Decision is the controller's last sync, worked out again. The report and the checks share it.
type Decision struct {
	// Lead is the metric that asks for most, or nil when none has a value.
	Lead *Metric
	// Count is what the sync left the target at.
	Count int32
	// Hold is what the controller made of the likeliest proposal. It is Unknown if none gives its answer.
	Hold report.Hold
	// Until is when a window or a policy lets go, or zero.
	Until time.Time
	// SamplesDue is set while the pods' samples should be read at each sync. It is when, if no write comes first.
	SamplesDue time.Time

	sync lastSync
	// samples are those at hand that were read nearest to it.
	samples *snapshot.Samples
	// least and most are the ends of the proposals that fit all the evidence.
	least, most int32
	// since is a time from which the controller has made this proposal, or zero.
	since time.Time
	// outdatedAt is when a time that the summary names has passed, or zero.
	outdatedAt time.Time
	// unsettled means that the next sync may propose something else from the same percentages.
	unsettled bool
}

func (d *Decision) isInDoubt() bool { return d.least != d.most }

// answer is one way in which the sync may have gone. It has a proposal for each metric that has a value.
type answer struct {
	proposals []*Proposal
	replicas  int32
}

// Decide fills in each metric's proposal and the decision. The values are the status's own. The pods behind them are
// worked out from what was seen, and where that leaves several proposals open, the status has to settle it.
func (v *View) Decide() {
	d := &v.Decision
	d.Count, d.sync = Count(v.Status), v.timeLastSync()
	if !slices.ContainsFunc(v.Metrics, func(m Metric) bool { return v.IsUsable(&m) }) {
		v.planNextLook()
		return
	}
	d.samples = v.samplesOfSync()
	likely := v.answersIn(v.likelyScenes())
	fitting := thoseThat(v.fits, likely)
	if confirmed := thoseThat(v.confirms, fitting); len(confirmed) > 0 && !v.mayHideWindow() {
		fitting = confirmed
	}
	if len(fitting) == 0 {
		unlikely := v.answersIn(v.unlikelyScenes())
		if fitting = thoseThat(v.confirms, unlikely); len(fitting) > 0 && v.mayHideWindow() {
			fitting = append(fitting, thoseThat(v.fits, unlikely)...)
		}
	}
	if len(likely) == 0 {
		likely = v.answersIn([]scene{v.assumedScene()})
		if len(fitting) == 0 {
			fitting = thoseThat(v.confirms, likely)
		}
	}
	switch {
	case len(fitting) > 0:
		v.adopt(fitting)
		d.Hold, d.Until = v.holdOf(d.Lead.Proposal.Replicas)
	case len(likely) > 0:
		v.adopt(likely[:1])
		d.Hold = report.HeldByUnknown
	default:
		return
	}
	d.since = v.proposedSince()
	v.planNextLook()
}

// mayHideWindow reports whether the last step may have stopped short at a window, of which it leaves no word.
// With no behavior a step up may also go to a past peak, but that is too rare to doubt an answer that fits.
func (v *View) mayHideWindow() bool {
	change := Change(v.Status)
	return change < 0 && v.down().Window > 0 || change > 0 && v.up().Window > 0
}

// fits is agrees, except that it takes a step up for one to a past peak only if such a peak was seen.
func (v *View) fits(proposal int32) bool {
	count := v.Decision.Count
	isPeak := func(p snapshot.PastProposal) bool {
		return p.Replicas >= count && (p.Ended == 0 || v.Now.Sub(p.Ended.Time()) < v.down().Window+releaseSlack)
	}
	needsPeak := Change(v.Status) > 0 && proposal < count
	return agrees(v.HPA, proposal) && (!needsPeak || slices.ContainsFunc(v.Past.Proposals, isPeak))
}

// confirms reports whether the status shows that very count as the controller's answer, with nothing in its way.
func (v *View) confirms(proposal int32) bool {
	return proposal == v.Status.Desired && !v.Status.Limited.True() && agrees(v.HPA, proposal)
}

func thoseThat(fit func(proposal int32) bool, answers []answer) (fitting []answer) {
	for _, a := range answers {
		if fit(a.replicas) {
			fitting = append(fitting, a)
		}
	}
	return fitting
}

func (v *View) answersIn(scenes []scene) (answers []answer) {
	for i := range scenes {
		answers = v.appendAnswers(answers, &scenes[i])
	}
	return answers
}

// appendAnswers adds each count that may have been the largest proposal in a scene. A scene in which a metric
// would have failed, though it has a value, has none.
func (v *View) appendAnswers(answers []answer, s *scene) []answer {
	open := make([][]Proposal, len(v.Metrics))
	var counts []int32
	for i := range v.Metrics {
		if !v.IsUsable(&v.Metrics[i]) {
			continue
		}
		if open[i] = s.proposals(&v.Metrics[i]); len(open[i]) == 0 {
			return answers
		}
		for _, p := range open[i] {
			counts = append(counts, p.Replicas)
		}
	}
	for _, count := range counts {
		if a, ok := answerAt(count, open); ok {
			answers = append(answers, a)
		}
	}
	return answers
}

// answerAt picks for each metric its likeliest proposal that does not pass a count, and has one reach it.
func answerAt(count int32, open [][]Proposal) (answer, bool) {
	a, reached := answer{make([]*Proposal, len(open)), count}, false
	for i, proposals := range open {
		pick := slices.IndexFunc(proposals, func(p Proposal) bool { return p.Replicas == count })
		if reached || pick < 0 {
			pick = slices.IndexFunc(proposals, func(p Proposal) bool { return p.Replicas <= count })
		}
		switch {
		case pick >= 0:
			a.proposals[i], reached = &proposals[pick], reached || proposals[pick].Replicas == count
		case len(proposals) > 0:
			return answer{}, false
		}
	}
	return a, true
}

// adopt takes the first of the answers, and notes how far the others stray from it.
func (v *View) adopt(answers []answer) {
	d, first := &v.Decision, answers[0]
	for i, proposal := range first.proposals {
		v.Metrics[i].Proposal = proposal
		if d.Lead == nil && proposal != nil && proposal.Replicas == first.replicas {
			d.Lead = &v.Metrics[i]
		}
	}
	d.least, d.most = first.replicas, first.replicas
	for _, a := range answers {
		d.least, d.most = min(d.least, a.replicas), max(d.most, a.replicas)
	}
}

// planNextLook notes what may change the decision while the status stays as it looks.
func (v *View) planNextLook() {
	d := &v.Decision
	settling := slices.ContainsFunc(v.Pods, func(pod snapshot.SelectedPod) bool { return v.isSettling(pod.Pod) })
	var usesSamples, awaitsPods, lacksSamples bool
	for i := range v.Metrics {
		m := &v.Metrics[i]
		switch p := m.Proposal; {
		case p != nil:
			d.unsettled = d.unsettled || len(p.Unready)+len(p.Missing) > 0
			usesSamples = usesSamples || m.FromSamples()
			lacksSamples = lacksSamples || m.FromSamples() && slices.ContainsFunc(p.Missing, isRunning)
		case m.FromSamples():
			awaitsPods = awaitsPods || m.Complaint() == NoUsableValues
		}
	}
	d.unsettled = d.unsettled || settling || d.isInDoubt()
	switch unsure := usesSamples && d.isInDoubt() || lacksSamples; {
	case unsure && !readSince(d.samples, d.sync.span):
		d.SamplesDue = v.Now
	case unsure || settling && (usesSamples || awaitsPods):
		d.SamplesDue = d.sync.next
	}
	if way, goal, waits := v.awaitedStep(); waits {
		d.outdatedAt = v.reachedBy(way, goal)
	}
}

// Demand is how many replicas a metric that is above its target asks for, or 0. The ScalingLimited
// condition cannot tell: it outlasts the load by a stabilization window, and any failure.
func (m *Metric) Demand() int32 {
	if m.Proposal == nil || m.Value.Value <= m.Target || m.Proposal.Hold == report.HeldByTolerance {
		return 0
	}
	return m.Proposal.Replicas
}
