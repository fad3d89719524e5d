// Package optional holds a value that may be unknown.
package optional

import "encoding/json"

// Value is a value that may be unknown. Unknown is null in JSON and an
// absent series in metrics, never a zero.
type Value[T comparable] struct {
	Value T
	Known bool
}

// Some returns a known value.
func Some[T comparable](value T) Value[T] { return Value[T]{Value: value, Known: true} }

// MarshalJSON writes the value, or null.
func (o Value[T]) MarshalJSON() ([]byte, error) {
	if !o.Known {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value)
}

// UnmarshalJSON reads a value, or null.
func (o *Value[T]) UnmarshalJSON(text []byte) error {
	*o = Value[T]{Known: string(text) != "null"}
	return json.Unmarshal(text, &o.Value)
}
