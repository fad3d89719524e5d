package collector

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"hpa-doctor/internal/report"
)

// page writes the per-HPA series in the text format. A registry would build,
// check and sort every series at every scrape; this renders a series once,
// when it changes, and a scrape only copies them out.
type page struct {
	families []family

	mu sync.Mutex
	// rendered follows the fleet's order. It is replaced and never changed, so a slow scrape holds no lock.
	rendered []*lines
	scratch  bytes.Buffer
	comparer comparer
}

// lines is one HPA's series. Those of family i end at ends[i].
type lines struct {
	of subject
	// labels names the HPA. Most families have no others, and of those text has only the value.
	labels []byte
	text   []byte
	ends   []uint32
}

func (l *lines) family(i int) []byte {
	if i == 0 {
		return l.text[:l.ends[0]]
	}
	return l.text[l.ends[i-1]:l.ends[i]]
}

// refresh walks the old and the new list side by side, since both are sorted.
func (p *page) refresh(reports []*report.Report) (fresh []*lines, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old, fresh := p.rendered, make([]*lines, len(reports))
	for i, r := range subjects(reports) {
		for len(old) > 0 && report.ByName(old[0].of.Report, r.Report) < 0 {
			old = old[1:]
		}
		var earlier *lines
		if len(old) > 0 && report.ByName(old[0].of.Report, r.Report) == 0 {
			earlier = old[0]
		}
		fresh[i], err = p.render(r, earlier)
		if err != nil {
			return nil, err
		}
	}
	p.rendered = fresh
	return fresh, nil
}

// render takes what it can from the same HPA's earlier lines, which may be nil. At most syncs only a ratio changes.
func (p *page) render(r subject, earlier *lines) (*lines, error) {
	if earlier != nil && earlier.of.same(r) {
		return earlier, nil
	}
	p.scratch.Reset()
	l := &lines{of: r, ends: make([]uint32, len(p.families))}
	if earlier != nil {
		l.labels = earlier.labels
	}
	for i := range p.families {
		if f := &p.families[i]; earlier != nil && p.comparer.sameSeries(f, earlier.of, r) {
			p.scratch.Write(earlier.family(i))
		} else if err := p.renderFamily(f, l); err != nil {
			return nil, err
		}
		l.ends[i] = uint32(p.scratch.Len())
	}
	l.text = bytes.Clone(p.scratch.Bytes())
	return l, nil
}

func (p *page) renderFamily(f *family, l *lines) error {
	series := &dto.MetricFamily{Name: &f.name, Type: dto.MetricType_GAUGE.Enum()}
	f.collect(l.of, func(m prometheus.Metric) {
		series.Metric = append(series.Metric, &dto.Metric{})
		_ = m.Write(series.Metric[len(series.Metric)-1]) // a constant gauge cannot fail
	})
	if len(series.Metric) == 0 {
		return nil
	}
	start := p.scratch.Len()
	if _, err := expfmt.MetricFamilyToText(&p.scratch, series); err != nil {
		return err
	}
	written := p.scratch.Bytes()[start:]
	_, kept, _ := bytes.Cut(written, []byte("\n")) // the first line is the family's header, which the page has once
	if len(f.labels) == 0 {
		value := bytes.LastIndexByte(kept, ' ')
		if l.labels == nil {
			l.labels = bytes.Clone(kept[len(f.name):value])
		}
		kept = kept[value:]
	}
	p.scratch.Truncate(start + copy(written, kept))
	return nil
}

// body is the text of one scrape, in pieces. Each is valid until the next.
type body iter.Seq[[]byte]

// body puts the HPAs' series together by family, and the rest of the page after them.
func (p *page) body(rendered []*lines, stale bool, rest []byte) body {
	return func(yield func([]byte) bool) {
		var line []byte
		for i, f := range p.families {
			header := []byte("# HELP " + f.name + " " + f.help + "\n# TYPE " + f.name + " gauge\n")
			for _, l := range rendered {
				series := l.family(i)
				if len(series) == 0 || stale && !f.held {
					continue
				}
				if len(f.labels) == 0 {
					line = append(append(append(line[:0], f.name...), l.labels...), series...)
					series = line
				}
				if header != nil && !yield(header) || !yield(series) {
					return
				}
				header = nil
			}
		}
		yield(rest)
	}
}

func (b body) size() (bytes int) {
	for piece := range b {
		bytes += len(piece)
	}
	return bytes
}

// writeTo stops at the first error, which means that the client has gone.
func (b body) writeTo(to io.Writer) {
	out := bufio.NewWriterSize(to, 64<<10)
	for piece := range b {
		if _, err := out.Write(piece); err != nil {
			return
		}
	}
	_ = out.Flush()
}
