package engine

import (
	"math"
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

type usage = []snapshot.ContainerSample

// oneHotPod is four pods whose mean is on target. hot picks the one that is at its limit, or none.
func oneHotPod(hot func(s *simulation) int, metrics ...string) *simulation {
	s := simulate(4, append(metrics, fixture.CPUTarget)...)
	s.use = func(i int) usage {
		switch hot(s) {
		case i:
			return appUses(200, 10)
		case -1:
			return appUses(50, 10)
		}
		return appUses(2, 10)
	}
	return s
}

func firstPod(*simulation) int { return 0 }

func TestLoadUnevenOverTime(t *testing.T) {
	t.Run("shows after three samples and the grace period, and clears", func(t *testing.T) {
		hot := 0
		s := oneHotPod(func(*simulation) int { return hot })
		s.run(10 * time.Minute)
		hot = -1
		s.run(5 * time.Minute)
		s.wantShown(t, "4m0s LoadUneven", "10m30s")
	})
	t.Run("one read only makes it pending", func(t *testing.T) {
		s := oneHotPod(firstPod)
		s.run(simulatedSync)
		s.wantShown(t)
		if pending := s.engine.Fleet().HPAs[0].Pending; len(pending) != 1 || pending[0].Reason != reason.LoadUneven {
			t.Errorf("pending: %+v", pending)
		}
	})
	t.Run("stays while throttled usage wavers", func(t *testing.T) {
		s := oneHotPod(firstPod)
		s.run(5 * time.Minute)
		s.use = func(i int) usage { return appUses([]float64{184, 8, 8, 8}[i], 10) }
		s.run(5 * time.Minute)
		s.wantShown(t, "4m0s LoadUneven")
	})
	t.Run("replaces MaxedOut where the added pods idle", func(t *testing.T) {
		s := simulate(2, fixture.CPUTarget)
		s.HPA.Spec.MaxReplicas = 5
		s.use = func(i int) usage { return appUses([]float64{200, 200, 2, 2, 2}[i], 10) }
		s.run(15 * time.Minute)
		s.wantShown(t, "MaxedOut", "7m0s LoadUneven")
	})
}

func TestUnevenAndHealthy(t *testing.T) {
	for name, story := range map[string]func() *simulation{
		"pods take turns of three minutes at their limit": func() *simulation {
			return oneHotPod(func(s *simulation) int { return int(s.minutes()/3) % 4 })
		},
		"one pod bursts for two minutes in five": func() *simulation {
			return oneHotPod(func(s *simulation) int { return []int{0, 0, -1, -1, -1}[int(s.minutes())%5] })
		},
		"a queue worker is flat out on one long job": func() *simulation {
			s := oneHotPod(firstPod, fixture.QueueTarget)
			s.queue = func() float64 { return 1 }
			return s
		},
		"the metrics API serves one sample of a burst for five minutes": func() *simulation {
			s := oneHotPod(func(s *simulation) int { return []int{-1, 0, -1}[int(s.minutes()/5)%3] })
			s.scrapeEvery = 5 * time.Minute
			return s
		},
		"each new pod compiles at its limit for four minutes": func() *simulation {
			s := oneHotPod(func(s *simulation) int {
				if s.age(3) < 270*time.Second {
					return 3
				}
				return -1
			})
			s.Pods = s.Pods[1:]
			s.followReplicas()
			return s
		},
		"a leader works seven times as hard, under its limit": func() *simulation {
			s := simulate(4, fixture.CPUTarget)
			s.use = func(i int) usage { return appUses([]float64{140, 20, 20, 20}[i], 10) }
			return s
		},
		"the node does not enforce the limit": func() *simulation {
			s := simulate(8, fixture.CPUTarget)
			s.use = func(i int) usage { return appUses([]float64{330, 10}[min(i, 1)], 10) }
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := story()
			s.run(20 * time.Minute)
			s.wantShown(t)
		})
	}
}

// dilutedApp has a sidecar with four times the request of the application, which uses the given millicores.
func dilutedApp(millicores func(s *simulation) float64) *simulation {
	s := simulate(2, fixture.CPUTarget)
	s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 100m}}},
		{name: agent, resources: {requests: {cpu: 400m}}}]`)
	s.use = func(int) usage { return usage{uses("app", min(100, millicores(s)), 10), uses("agent", 5, 10)} }
	return s
}

func TestContainerSaturatedOverTime(t *testing.T) {
	t.Run("shows, and the advised metric mends it", func(t *testing.T) {
		s := dilutedApp(func(s *simulation) float64 { return 300 / s.pods() })
		s.run(10 * time.Minute)
		s.Metrics(`{type: ContainerResource, containerResource: {name: cpu, container: app,
			target: {type: Utilization, averageUtilization: 60}}}`)
		s.run(10 * time.Minute)
		s.wantShown(t, "4m0s ContainerSaturated", "10m30s")
		s.wantReplicas(t, 5)
	})
	t.Run("a job of three minutes in every ten is healthy", func(t *testing.T) {
		s := dilutedApp(func(s *simulation) float64 {
			if math.Mod(s.minutes(), 10) < 3 {
				return 100
			}
			return 30
		})
		s.run(30 * time.Minute)
		s.wantShown(t)
	})
}

func TestSamplesOvercountedOverTime(t *testing.T) {
	doubledFor := func(span time.Duration) *simulation {
		s := simulate(2, fixture.CPUTarget)
		s.HPA.Spec.MaxReplicas = 3
		s.use = func(int) usage {
			if s.Now.Sub(fixture.Epoch) < span {
				return append(appUses(100/s.pods(), 10), uses("", 100/s.pods(), 10))
			}
			return appUses(100/s.pods(), 10)
		}
		s.run(15 * time.Minute)
		return s
	}
	doubledFor(10*time.Minute).wantShown(t, "2m0s SamplesOvercounted", "10m30s")
	doubledFor(time.Minute).wantShown(t)
}

// onMemory scales on CPU and on memory, whose figure in MiB is also its percentage.
func onMemory(replicas int32, use func(s *simulation, i int) (millicores, mebibytes float64)) *simulation {
	s := simulate(replicas, fixture.CPUTarget, memoryAt80)
	s.use = func(i int) usage { return appUses(use(s, i)) }
	return s
}

// peak is the CPU of each pod under a load that needs six pods from minute 2 to minute 8, and then one.
func (s *simulation) peak() float64 {
	if s.minutes() >= 2 && s.minutes() < 8 {
		return 300 / s.pods()
	}
	return 20 / s.pods()
}

func TestMemoryHoldsReplicasOverTime(t *testing.T) {
	idleHeap := func(*simulation, int) (float64, float64) { return 2, 160 }
	t.Run("idle memory runs to the maximum", func(t *testing.T) {
		s := onMemory(2, idleHeap)
		s.run(10 * time.Minute)
		s.wantShown(t, "MaxedOut", "5m0s MemoryHoldsReplicas")
		s.wantReplicas(t, 10)
	})
	t.Run("also with heaps that take three minutes to fill", func(t *testing.T) {
		s := onMemory(2, func(s *simulation, i int) (float64, float64) { return 2, min(160, 40+40*s.age(i).Minutes()) })
		s.run(20 * time.Minute)
		s.wantShown(t, "MaxedOut", "MemoryHoldsReplicas")
	})
	t.Run("memory under its target keeps the pods of a peak", func(t *testing.T) {
		s := onMemory(2, func(s *simulation, _ int) (float64, float64) { return s.peak(), 78 })
		s.run(20 * time.Minute)
		s.wantShown(t, "10m0s MemoryHoldsReplicas")
		s.wantReplicas(t, 6)

		s.restartExporter()
		s.run(10 * time.Minute)
		s.wantInfo(t, reason.MemoryHoldsReplicas)
	})
	t.Run("after a late start it is info, and MaxedOut stands", func(t *testing.T) {
		s := onMemory(10, idleHeap)
		s.run(10 * time.Minute)
		s.wantShown(t, "MaxedOut")
		s.wantInfo(t, reason.MemoryHoldsReplicas)
	})
	t.Run("shared data that outgrows the maximum is MaxedOut", func(t *testing.T) {
		s := onMemory(2, func(s *simulation, _ int) (float64, float64) { return 2, 10 + 1000/s.pods() })
		s.run(10 * time.Minute)
		s.wantShown(t, "MaxedOut")
		s.wantInfo(t)
	})
	t.Run("so is a cache that fell and then filled to where it began", func(t *testing.T) {
		s := onMemory(5, func(s *simulation, _ int) (float64, float64) {
			return 2, min(1600, 800+200*s.minutes()) / s.pods()
		})
		s.run(20 * time.Minute)
		s.wantShown(t, "MaxedOut")
	})
}

func TestMemoryHealthy(t *testing.T) {
	for name, story := range map[string]struct {
		use      func(s *simulation, i int) (millicores, mebibytes float64)
		replicas int32
	}{
		"a cache fills slowly": {func(s *simulation, _ int) (float64, float64) {
			return 2, 10 + (140+10*s.minutes())/s.pods()
		}, 7},
		"a cache fills as fast as pods come": {func(s *simulation, _ int) (float64, float64) {
			return 2, min(90, 690/s.pods())
		}, 8},
		"memory rises and falls with the load": {func(s *simulation, _ int) (float64, float64) {
			return s.peak(), 20 + s.peak()
		}, 2},
		"a small heap lets the pods of a peak go": {func(s *simulation, _ int) (float64, float64) {
			return s.peak(), 50
		}, 2},
		"CPU needs the pods too": {func(s *simulation, _ int) (float64, float64) {
			return 300 / s.pods(), 78
		}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			s := onMemory(2, story.use)
			s.run(35 * time.Minute)
			s.wantShown(t)
			s.wantInfo(t)
			s.wantReplicas(t, story.replicas)
		})
	}
}

// tenByQueue needs ten pods, and has one more in a rollout.
func tenByQueue() *simulation {
	s := simulate(10, fixture.QueueTarget)
	s.HPA.Spec.MaxReplicas, s.extraPercent = 20, 10
	s.use = func(int) usage { return appUses(10, 10) }
	s.queue = func() float64 { return 50 }
	return s
}

func TestRolloutInflatesCountOverTime(t *testing.T) {
	t.Run("idle memory is multiplied by stable and canary pods", func(t *testing.T) {
		s := onMemory(3, func(*simulation, int) (float64, float64) { return 2, 56 })
		s.extraPercent = 65
		s.run(10 * time.Minute)
		s.wantReplicas(t, 10)
		s.extraPercent = 0
		s.run(time.Minute)
		s.wantShown(t, "2m30s RolloutInflatesCount", "10m30s")
	})
	t.Run("so is CPU that no added pod lowers", func(t *testing.T) {
		s := simulate(4, fixture.CPUTarget)
		s.use, s.extraPercent = func(int) usage { return appUses(40, 10) }, 50
		s.run(10 * time.Minute)
		s.wantShown(t, "2m30s RolloutInflatesCount")
	})
	t.Run("a stuck surge takes many pods to the maximum in small steps", func(t *testing.T) {
		s := onMemory(20, func(*simulation, int) (float64, float64) { return 2, 69 })
		s.HPA.Spec.MaxReplicas, s.extraPercent = 40, 25
		s.run(10 * time.Minute)
		s.wantShown(t, "RolloutInflatesCount")
	})
	t.Run("the HPA adopts a canary", func(t *testing.T) {
		s := tenByQueue()
		s.targetCustomKind()
		s.run(20 * time.Minute)
		s.wantShown(t, "2m15s RolloutInflatesCount")
	})
	t.Run("the HPA adopts and drops the surge pod of a stuck update", func(t *testing.T) {
		s := tenByQueue()
		s.scaleDownAtOnce()
		s.run(10 * time.Minute)
		s.wantShown(t, "3m15s RolloutInflatesCount")
	})
}

func TestRolloutHealthy(t *testing.T) {
	sharing := func(replicas int32, extraPercent int, load func(minutes float64) float64) *simulation {
		s := simulate(replicas, fixture.CPUTarget)
		s.HPA.Spec.MaxReplicas, s.extraPercent = 100, extraPercent
		s.use = func(int) usage { return appUses(load(s.minutes())/s.pods(), 10) }
		return s
	}
	for name, story := range map[string]func() *simulation{
		"the canary shares a steady load": func() *simulation {
			return sharing(4, 25, func(float64) float64 { return 200 })
		},
		"the canary rounds the count up once": func() *simulation {
			return sharing(4, 25, func(float64) float64 { return 215 })
		},
		"load on a few pods triples under a canary": func() *simulation {
			return sharing(3, 50, func(minutes float64) float64 { return 150 + 15*minutes })
		},
		"load on many pods doubles under a canary": func() *simulation {
			return sharing(30, 50, func(minutes float64) float64 { return 1500 + 75*minutes })
		},
		"load on a few pods grows fivefold under a canary": func() *simulation {
			return sharing(4, 50, func(minutes float64) float64 { return 200 + 40*minutes })
		},
		"load on a few pods grows fivefold under a small canary": func() *simulation {
			return sharing(4, 25, func(minutes float64) float64 { return 200 + 40*minutes })
		},
		"a cache fills under a canary": func() *simulation {
			s := onMemory(2, func(s *simulation, _ int) (float64, float64) {
				return 2, (160 + 15*s.minutes()) / s.pods()
			})
			s.extraPercent = 100
			return s
		},
		"a large cache fills under a canary, in steps too small to lower it": func() *simulation {
			s := onMemory(20, func(s *simulation, _ int) (float64, float64) {
				return 2, (1600 + 160*s.minutes()) / s.pods()
			})
			s.HPA.Spec.MaxReplicas, s.extraPercent = 40, 100
			return s
		},
		"a queue grows under a canary": func() *simulation {
			s := tenByQueue()
			s.targetCustomKind()
			s.extraPercent, s.queue = 50, func() float64 { return 50 + 2*s.minutes() }
			return s
		},
		"a rolling update of eight minutes has its surge pod adopted": func() *simulation {
			s := tenByQueue()
			s.run(8 * time.Minute)
			s.extraPercent = 0
			return s
		},
		"a rolling update inflates the count for a minute": func() *simulation {
			s := onMemory(3, func(*simulation, int) (float64, float64) { return 2, 45 })
			s.extraPercent = 100
			s.run(time.Minute)
			s.extraPercent = 0
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := story()
			s.run(20 * time.Minute)
			s.wantShown(t)
		})
	}
}
