package collector

import "slices"

// comparer tells whether two subjects give the same series. It keeps its buffers between calls.
type comparer struct{ first, second emitted }

// emitted is the values and labels of one family's series.
type emitted struct {
	values []float64
	labels []string
	emit   emitter
}

func (c *comparer) sameSeries(f *family, first, second subject) bool {
	c.first.collect(f, first)
	c.second.collect(f, second)
	return slices.Equal(c.first.values, c.second.values) && slices.Equal(c.first.labels, c.second.labels)
}

func (e *emitted) collect(f *family, r subject) {
	if e.emit == nil {
		e.emit = func(value float64, labels ...string) {
			e.values, e.labels = append(e.values, value), append(e.labels, labels...)
		}
	}
	e.values, e.labels = e.values[:0], e.labels[:0]
	f.series(r, e.emit)
}
