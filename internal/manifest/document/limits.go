package document

// The limits, which docs/check.md states.
const (
	// MaxObjectBytes is the most that an API server takes.
	MaxObjectBytes = 3 << 20
	// MaxErrors is the most that are told, of one object and of the whole input.
	MaxErrors    = 100
	maxFileBytes = 512 << 20
	maxDocuments = 500_000 // of a file, or items of a List
)
