package informers

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTheClockFollowsTheServersDates(t *testing.T) {
	const latency = 10 * time.Millisecond
	for skew, tolerance := range map[time.Duration]time.Duration{
		0:                                      0,
		-11*time.Minute - 300*time.Millisecond: 100 * time.Millisecond,
		26*time.Hour + 700*time.Millisecond:    100 * time.Millisecond,
	} {
		synctest.Test(t, func(t *testing.T) {
			clock := newClusterClock()
			miss := func() time.Duration { return clock.now().Sub(time.Now().Add(skew)).Abs() }
			for range 20 {
				sent := time.Now()
				time.Sleep(latency)
				date := time.Now().Add(skew).Truncate(time.Second)
				time.Sleep(latency)
				clock.correct(date, sent, time.Now())
				if miss() > time.Second+latency {
					t.Fatalf("under a skew of %s, one response leaves it %s off", skew, miss())
				}
				time.Sleep(5130 * time.Millisecond)
			}
			if miss() > tolerance {
				t.Errorf("under a skew of %s, it settles %s off", skew, miss())
			}
		})
	}
}

func TestOnlyANewLeapOfTheServersClockIsAJump(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newClusterClock()
		for _, step := range []struct {
			what string
			skew time.Duration
			jump bool
		}{
			{"the first answer, from a server that is behind", -time.Hour, false},
			{"a pause of this virtual machine", -time.Hour + 200*time.Second, true},
			{"an answer from a server with a slower clock", -time.Hour, false},
			{"one from the first server again", -time.Hour + 200*time.Second, false},
		} {
			time.Sleep(time.Second)
			clock.correct(time.Now().Add(step.skew), time.Now(), time.Now())
			if passed := clock.sinceLastLook(time.Now()); passed > briefBreak != step.jump {
				t.Errorf("after %s, %s seems to have passed", step.what, passed)
			}
		}
	})
}
