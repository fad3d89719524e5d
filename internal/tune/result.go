package tune

import (
	"fmt"
	"math"
	"time"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/subject"
)

// Result is the answer for some HPAs.
type Result struct {
	Period
	// HPAs has first those with most to save, and then those that were short longest.
	HPAs []*Tuning `json:"hpas"`
}

// Period is what a result is about. From is later than was asked for if the history begins later.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Source says where the history came from.
	Source string `json:"source"`
	// Load is what a trial multiplied the load by.
	Load float64 `json:"load"`
	// Unfinished counts the HPAs that are left out, after an interruption or a failure.
	Unfinished int `json:"unfinished,omitempty"`
}

// Trust says how far the replays can be relied on.
type Trust string

// The degrees of trust.
const (
	// Good means that the load is known, does not depend on the count, and gives the record when replayed.
	Good Trust = "good"
	Poor Trust = "poor"
	// None means that there is no load to replay.
	None Trust = "none"
)

// Tuning is the answer for one HPA. A run that does not apply is nil.
type Tuning struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Trust     Trust    `json:"trust"`
	Notes     []string `json:"notes"`

	// RecordedHours is the time for which the count is known, and ReplayedHours that for which the load is too.
	RecordedHours float64 `json:"recordedHours"`
	ReplayedHours float64 `json:"replayedHours"`
	// ResolutionSeconds is the time between two measurements of the load. A shorter peak does not show.
	ResolutionSeconds float64     `json:"resolutionSeconds,omitempty"`
	StartupSeconds    float64     `json:"startupSeconds,omitempty"`
	Fit               *replay.Fit `json:"fit"`

	// ShortIsKnown is false where no metric could show a shortage, so that 0 short minutes are no all-clear.
	ShortIsKnown bool `json:"shortIsKnown"`

	Ran      *Run `json:"ran"`
	Replayed *Run `json:"replayed"`
	Tried    *Run `json:"tried"`
	Advised  *Run `json:"advised"`
	// Advice is nil unless the trust is good.
	Advice *Advice `json:"advice"`

	// TrialNotes are those of the Notes that are about the trial.
	TrialNotes []string `json:"-"`

	// quota is the tightest on the tried pods.
	quota quotaShare
}

// Advice says what to change, or why nothing.
type Advice struct {
	Summary string `json:"summary"`
	// Brief is a few words on why there is none.
	Brief string `json:"-"`
	// SavedCores is the mean of the requested cores that it frees. It is negative if it costs more.
	SavedCores float64  `json:"savedCores"`
	Fix        string   `json:"fix,omitempty"`
	Commands   []string `json:"commands,omitempty"`
	// Request is set where a smaller CPU request would save more than any setting of the HPA.
	Request *SmallerRequest `json:"request,omitempty"`
}

// SmallerRequest is a CPU request that would carry the load at the minimum.
type SmallerRequest struct {
	CPU        string  `json:"cpu"`
	SavedCores float64 `json:"savedCores"`
}

// Run is the record, or a replay.
type Run struct {
	PodHours     float64 `json:"podHours"`
	CoreHours    float64 `json:"coreHours"`
	ShortMinutes float64 `json:"shortMinutes"`
	PeakReplicas int32   `json:"peakReplicas"`
	// CPURequest is one pod's, at the end.
	CPURequest string           `json:"cpuRequest,omitempty"`
	Settings   subject.Settings `json:"settings"`
	// Shortages holds the worst few of ShortageCount.
	ShortageCount int               `json:"shortageCount"`
	Shortages     []replay.Shortage `json:"shortages"`
	Steps         []Step            `json:"steps"`

	HPA   *snapshot.HPA `json:"-"`
	Chart []Column      `json:"-"`
}

// Step is the count from one moment on. It is small, since a fleet has millions.
type Step struct {
	At       snapshot.Stamp
	Replicas int32
}

// MarshalJSON implements json.Marshaler.
func (s Step) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"at":%q,"replicas":%d}`, s.At.Time().UTC().Format(time.RFC3339), s.Replicas), nil
}

// Column is one of the equal slices of the period that a chart draws.
type Column struct {
	Known, Short bool
	// Replicas is the highest count, and Needed the most pods that the load would have filled.
	Replicas int32
	Needed   float32
}

// Add widens a column by another.
func (c *Column) Add(other Column) {
	c.Known = c.Known || other.Known
	c.Short = c.Short || other.Short
	c.Replicas = max(c.Replicas, other.Replicas)
	c.Needed = max(c.Needed, other.Needed)
}

func (t *Tuning) noteOnTrial(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	t.Notes, t.TrialNotes = append(t.Notes, note), append(t.TrialNotes, note)
}

// Cores is the mean of the requested cores in one of its runs.
func (t *Tuning) Cores(run *Run) float64 {
	if run == nil || t.RecordedHours == 0 {
		return 0
	}
	return run.CoreHours / t.RecordedHours
}

// SavedCores is what the advice frees, or 0.
func (t *Tuning) SavedCores() float64 {
	if t.Advice == nil {
		return 0
	}
	return t.Advice.SavedCores
}

// ShortMinutes is how long it really was short, as far as that is known.
func (t *Tuning) ShortMinutes() float64 {
	if t.Ran == nil {
		return 0
	}
	return t.Ran.ShortMinutes
}

func round(value float64, places int) float64 {
	return math.Round(value*math.Pow10(places))/math.Pow10(places) + 0 // adding 0 drops the sign of -0
}
