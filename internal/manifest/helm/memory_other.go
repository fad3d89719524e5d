//go:build !linux

package helm

import "os"

// limitMemory does nothing: only Linux can limit another process.
func limitMemory(*os.Process) {}
