package report

import (
	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/snapshot"
)

// Optional is optional.Value.
type Optional[T comparable] = optional.Value[T]

// Position is snapshot.Position.
type Position = snapshot.Position

// Source is snapshot.SourceStatus.
type Source = snapshot.SourceStatus

// Some is optional.Some.
func Some[T comparable](value T) Optional[T] { return optional.Some(value) }
