package helm

import (
	"os"

	"golang.org/x/sys/unix"
)

// limitMemory takes hold long before Helm has read a template. It fails only under a lower limit, which then holds.
func limitMemory(process *os.Process) {
	_ = unix.Prlimit(process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: maxMemoryBytes, Max: maxMemoryBytes}, nil)
}
