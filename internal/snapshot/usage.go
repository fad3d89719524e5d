package snapshot

// Usage is what the pod samples have shown over time. The history fills it in.
type Usage struct{}
