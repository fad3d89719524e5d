package testbed

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is a child whose output goes to a log file.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	ended   chan struct{}
	result  error
}

// Spawn starts cmd and appends its output to logPath. On Linux the child dies with this process.
func Spawn(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, dieWithParent()

	p := &Process{cmd: cmd, logPath: logPath, ended: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel's "parent" is the thread that forked, so that thread has to outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.result = cmd.Wait()
			close(p.ended)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the process at once, and waits for that. A nil Process is already dead.
func (p *Process) Kill() {
	if p != nil {
		_ = p.cmd.Process.Kill() // fails only when it has ended already
		<-p.ended
	}
}

// Terminate sends SIGTERM, and returns an error unless the process then exits cleanly in time.
func (p *Process) Terminate(waitLimit time.Duration) error {
	if err := p.Alive(); err != nil {
		return err
	}
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-p.ended:
		return p.result
	case <-time.After(waitLimit):
		p.Kill()
		return fmt.Errorf("%s still ran %s after SIGTERM", p.name(), waitLimit)
	}
}

// Alive returns nil while the process runs. Afterwards its error ends a Poll, and quotes the log.
func (p *Process) Alive() error {
	select {
	case <-p.ended:
		return Final(fmt.Errorf("%s ended (%s):\n%s", p.name(), p.cmd.ProcessState, p.LogTail(20)))
	default:
		return nil
	}
}

// Log returns all that the process has written.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// LogTail returns the last lines of the log.
func (p *Process) LogTail(lines int) string {
	all := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

var handedOut sync.Map

// FreeAddress returns a loopback address that nothing listens on. Its port lies
// below the ephemeral range, so no outgoing connection takes it before a child binds it.
func FreeAddress() (string, error) {
	for range 1000 {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(20000+rand.IntN(12000)))
		if _, taken := handedOut.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", errors.New("no free port on loopback")
}
