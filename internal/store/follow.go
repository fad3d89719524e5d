package store

import (
	"time"

	"hpa-doctor/internal/snapshot"
)

// FollowSyncs asks for an HPA's samples as soon as its status is next written, or else at the given time,
// when the controller will have synced without a write. The zero time takes the request back.
func (c *Cluster) FollowSyncs(key snapshot.Key, next time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	due, followed := c.followed[key]
	switch {
	case next.IsZero():
		delete(c.followed, key)
	case !followed || !due.IsZero(): // a read that is due stays so
		c.followed[key] = next
	}
}

// noteSync makes the samples of a followed HPA due at once.
func (c *Cluster) noteSync(key snapshot.Key) {
	if _, followed := c.followed[key]; followed {
		c.followed[key] = time.Time{}
	}
}

// TakeDueSamples lists the followed HPAs whose samples are due. Each has to ask again for its next.
func (c *Cluster) TakeDueSamples(now time.Time) (probes []Probe) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, due := range c.followed {
		if due.After(now) {
			continue
		}
		delete(c.followed, key)
		if a := c.autoscaler(key); a != nil && a.needsSamples() && a.samples != nil {
			probes = append(probes, Probe{HPA: key, Selector: a.selectorText, Pods: int(a.replicas)})
		}
	}
	return probes
}
