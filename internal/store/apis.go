package store

import (
	"hpa-doctor/internal/snapshot"
)

// apiState prefers the APIServices, and falls back on discovery where they cannot be read.
func (c *Cluster) apiState(api snapshot.API) snapshot.APIState {
	registered, state := c.apiServices, snapshot.APIState{Known: !c.Offline}
	if c.unread[""]&snapshot.APIServices != 0 {
		discovered, complete := c.kinds.MetricsAPIs()
		if !complete || c.unread[""]&snapshot.Discovery != 0 {
			return snapshot.APIState{}
		}
		registered, state.Known = discovered, true
	}
	for _, version := range api.Versions() {
		if service := registered[version+"."+api.Group()]; service != nil && !state.Available() {
			state.Service = service
			state.Known = service.Available.Status != ""
		}
	}
	return state
}

func (c *Cluster) putAPIService(s *snapshot.APIService) {
	if old := c.apiServices[s.Name]; old == nil || *old != *s {
		c.apiServices[s.Name], c.changes.Everything = s, true
	}
}

func (c *Cluster) deleteAPIService(s *snapshot.APIService) {
	delete(c.apiServices, s.Name)
	c.changes.Everything = true
}
