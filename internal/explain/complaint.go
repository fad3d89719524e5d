package explain

import (
	"hpa-doctor/internal/prose"
)

// Complaint is the kind of failure that the controller's words describe.
type Complaint uint8

// The complaints.
const (
	Unexplained Complaint = iota
	Forbidden
	NoSuchAPI
	BareNotFound
	APIUnavailable
	NoValues
	NoUsableValues
	LacksRequest
	LacksContainer
	QueryFailed
)

// Complaint classes the message of a failing metric.
func (m *Metric) Complaint() Complaint {
	switch message := m.Message; {
	case !m.Failing:
		return Unexplained
	case prose.Mentions(message, "cannot list resource", "cannot get resource") &&
		prose.Mentions(message, `"`+m.API().Group()+`"`):
		return Forbidden
	case prose.Mentions(message, "no custom metrics API"):
		return NoSuchAPI
	case prose.Mentions(message, "could not find the metric", "no metrics returned from", "no matching metrics found"):
		return NoValues
	case prose.Mentions(message, "could not find the requested resource"):
		return BareNotFound
	case prose.Mentions(message, "currently unable to handle the request", "no known available metric versions"):
		return APIUnavailable
	case prose.Mentions(message, "did not receive metrics for"):
		return NoUsableValues
	case prose.Mentions(message, "missing request for", "missing pod-level request"):
		return LacksRequest
	case prose.Mentions(message, "not present in metrics for pod", "not found in Pod"):
		return LacksContainer
	case prose.Mentions(message, "unable to fetch metrics from", "encountered error"):
		return QueryFailed
	}
	return Unexplained
}
