// Package tune tests the built binary's tune against a real Prometheus, and its replay against the real controller.
package tune
