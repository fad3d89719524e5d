package replicas

import "time"

// entry is a proposal or a change of the count, and when it was made.
type entry struct {
	at    time.Duration
	value int32
}

// window gives the highest value of a recent stretch of time. It keeps only the entries that can still become
// the highest, so their values fall from first to last.
type window struct {
	entries []entry
	first   int
}

// add enters a value, and returns the highest of those that are less than length old.
func (w *window) add(now, length time.Duration, value int32) int32 {
	if length == 0 {
		return value
	}
	end := len(w.entries)
	for end > w.first && w.entries[end-1].value <= value {
		end--
	}
	for w.first < end && now-w.entries[w.first].at >= length {
		w.first++
	}
	if end == cap(w.entries) && w.first > 0 { // reuse the room of expired entries
		end, w.first = copy(w.entries, w.entries[w.first:end]), 0
	}
	w.entries = append(w.entries[:end], entry{now, value})
	return w.entries[w.first].value
}

// steps holds the changes in one direction that policies count.
type steps []entry

// add puts a step in the place of one that its own direction's policies no longer count, as the controller does.
// A longer policy of the other direction thus loses sight of that one.
func (s *steps) add(now, longestPeriod time.Duration, change int32) {
	for i := len(*s) - 1; i >= 0; i-- {
		if now-(*s)[i].at >= longestPeriod {
			(*s)[i] = entry{now, change}
			return
		}
	}
	*s = append(*s, entry{now, change})
}

// within sums the changes that are less than period old.
func (s steps) within(now, period time.Duration) (change int32) {
	for _, step := range s {
		if now-step.at < period {
			change += step.value
		}
	}
	return change
}
