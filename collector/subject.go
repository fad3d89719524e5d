package collector

import (
	"iter"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// subject is all that one HPA's series are made from. Its incidents depend on the other HPAs too.
type subject struct {
	*report.Report
	incidents []membership
}

type membership struct {
	reason     reason.Reason
	incidentID string
}

func (s subject) same(other subject) bool {
	return s.Report == other.Report && slices.Equal(s.incidents, other.incidents)
}

// subjects pairs each report with its incidents, and keeps the order.
func subjects(reports []*report.Report) iter.Seq2[int, subject] {
	incidentsOf := map[*report.Report][]membership{}
	for _, incident := range report.Incidents(reports) {
		for _, f := range incident.Findings {
			incidentsOf[f.HPA] = append(incidentsOf[f.HPA], membership{f.Reason, incident.ID})
		}
	}
	return func(yield func(int, subject) bool) {
		for i, r := range reports {
			if !yield(i, subject{r, incidentsOf[r]}) {
				return
			}
		}
	}
}
