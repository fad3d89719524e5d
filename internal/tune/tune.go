// Package tune replays HPAs on the load of their past, and advises settings. Data flows one way:
//
//	subject ─┐
//	prom ────┴─► record ─► demand ─► replay ─► advice ─► Result ─► view
//
// This package joins the steps, and says in words what they found.
package tune

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/subject"
)

const (
	// readers is how many queries run at once. That Prometheus is someone's pager.
	readers = 3
	// mostWorkers bounds the memory on a large machine, since each takes a few MiB.
	mostWorkers = 16
	// batchSize bounds the memory for one namespace, and the size of an answer.
	batchSize = 50
	// LongestPeriod bounds the memory for one HPA.
	LongestPeriod = 35 * 24 * time.Hour
)

// History is where records come from.
type History interface {
	// Read returns a record for each of some HPAs of one namespace.
	// An error that wraps record.ErrTooLarge is about these HPAs alone.
	Read(ctx context.Context, wanted []record.Wanted, from, to time.Time) ([]*record.Record, error)
}

// Options says what to work out.
type Options struct {
	From, To time.Time
	Trial    subject.Trial
	// MaxShort is the share of the time for which advice may be short, if the user says.
	MaxShort optional.Value[float64]
	// Finished, if set, is told of each HPA that is done, from several goroutines.
	Finished func()
}

// Fleet tunes some HPAs. With an error, or when the context ends, it still returns those that are done.
func Fleet(ctx context.Context, history History, subjects []*subject.Subject, options Options) (*Result, error) {
	var mutex sync.Mutex
	var tunings []*Tuning
	var tooLarge error
	keep := func(t *Tuning, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		tunings, tooLarge = append(tunings, t), cmp.Or(tooLarge, err)
		if options.Finished != nil {
			options.Finished()
		}
	}
	var working errgroup.Group
	working.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	reading, readCtx := errgroup.WithContext(ctx)
	reading.SetLimit(readers)
	for _, batch := range batches(subjects, &options) {
		reading.Go(func() error {
			records, err := read(readCtx, history, batch, &options)
			if err != nil && (readCtx.Err() != nil || !errors.Is(err, record.ErrTooLarge)) {
				return err
			}
			for i, w := range batch {
				switch {
				case ctx.Err() != nil:
				case err != nil:
					keep(w.unread(err), err)
				default:
					r := records[i]
					records[i] = nil // so that its memory is freed as soon as it is done
					working.Go(func() error { keep(w.tune(r), nil); return nil })
				}
			}
			return nil
		})
	}
	err := reading.Wait()
	_ = working.Wait() // tuning cannot fail
	if ctx.Err() != nil && len(tunings) < len(subjects) {
		err = errors.New("interrupted")
	}
	result := resultOf(tunings, &options)
	result.Unfinished = len(subjects) - len(tunings)
	return result, cmp.Or(err, tooLarge)
}

// batches groups the HPAs by namespace.
func batches(subjects []*subject.Subject, options *Options) [][]*work {
	var all [][]*work
	subjects = slices.SortedFunc(slices.Values(subjects), func(a, b *subject.Subject) int {
		return cmp.Or(cmp.Compare(a.HPA.Namespace, b.HPA.Namespace), cmp.Compare(a.HPA.Name, b.HPA.Name))
	})
	for i, s := range subjects {
		if i == 0 || s.HPA.Namespace != subjects[i-1].HPA.Namespace || len(all[len(all)-1]) == batchSize {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], newWork(s, options))
	}
	return all
}

func read(ctx context.Context, history History, batch []*work, options *Options) ([]*record.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var wanted []record.Wanted
	for _, w := range batch {
		wanted = append(wanted, w.wanted)
	}
	return history.Read(ctx, wanted, options.From.Add(-demand.LeadIn), options.To)
}

func resultOf(tunings []*Tuning, options *Options) *Result {
	result := &Result{Period{From: options.To, To: options.To, Load: cmp.Or(options.Trial.Load, 1)}, tunings}
	for _, t := range tunings {
		if t.Ran != nil && t.Ran.Steps[0].At.Time().Before(result.From) {
			result.From = t.Ran.Steps[0].At.Time().UTC()
		}
	}
	if result.From.Equal(result.To) {
		result.From = options.From
	}
	trimCharts(tunings, float64(result.From.Sub(options.From))/float64(options.To.Sub(options.From)))
	noteSharedQuotas(tunings)
	slices.SortFunc(tunings, func(a, b *Tuning) int {
		return cmp.Or(
			cmp.Compare(max(0, b.SavedCores()), max(0, a.SavedCores())),
			cmp.Compare(b.ShortMinutes(), a.ShortMinutes()),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return result
}

// trimCharts takes off the share of each chart that lies before all history.
func trimCharts(tunings []*Tuning, share float64) {
	for _, t := range tunings {
		for _, run := range []*Run{t.Ran, t.Replayed, t.Tried, t.Advised} {
			if run != nil {
				run.Chart = run.Chart[int(share*float64(len(run.Chart))):]
			}
		}
	}
}
