package store

import (
	"maps"
	"slices"

	"hpa-doctor/internal/snapshot"
)

// Namespace returns a namespace's own object, or nil if that was not read.
func (c *Cluster) Namespace(name string) *snapshot.Namespace {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ns := c.namespaces[name]; ns != nil {
		return ns.object
	}
	return nil
}

// NamespaceNames lists the namespaces of which anything was read, in no order.
func (c *Cluster) NamespaceNames() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.namespaces))
}
