package store

import "hpa-doctor/internal/snapshot"

// Namespace returns a namespace's own object, or nil if that was not read.
func (c *Cluster) Namespace(name string) *snapshot.Namespace {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ns := c.namespaces[name]; ns != nil {
		return ns.object
	}
	return nil
}
