// Package partial tests what hpa-doctor makes of an API server that fails in part. Each test
// has its own proxy and exporter, in front of one real control plane that stays healthy.
package partial
