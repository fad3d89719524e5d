package history

import (
	"time"

	"hpa-doctor/internal/snapshot"
)

// Usage remembers what one HPA's pod samples have shown.
type Usage struct{}

// Observe takes in the evidence before a diagnosis, and returns what checks may know of the record.
func (u *Usage) Observe(*snapshot.Evidence, time.Duration) snapshot.Usage { return snapshot.Usage{} }
