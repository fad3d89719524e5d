package e2e

import "sync"

// barrier holds subtests until each has arrived or ended, and then does one thing for them all.
type barrier struct {
	expected sync.WaitGroup
	action   func() error
}

func newBarrier(action func() error) *barrier { return &barrier{action: sync.OnceValue(action)} }

// party is one subtest's place at a barrier.
type party struct {
	barrier *barrier
	// release lets the others go on without this subtest.
	release func()
}

func (b *barrier) join() party {
	b.expected.Add(1)
	return party{b, sync.OnceFunc(b.expected.Done)}
}

func (p party) wait() error {
	p.release()
	p.barrier.expected.Wait()
	return p.barrier.action()
}
