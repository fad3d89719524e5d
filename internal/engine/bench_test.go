package engine

import (
	"fmt"
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// BenchmarkStatusChange is the steady state: one HPA's status changes, in a namespace of many.
// Its time must not grow with the namespace.
func BenchmarkStatusChange(b *testing.B) {
	for _, size := range []int{30, 3000} {
		b.Run(fmt.Sprint(size, " HPAs"), func(b *testing.B) {
			cluster, s := store.New(), (*fixture.Service)(nil)
			for i := range size {
				s = fixture.New(fixture.Namespace, fmt.Sprint("web-", i))
				s.Deployment.Spec.Replicas = new(int32(10))
				for range 8 {
					s.AddPod(fixture.Ready)
				}
				s.Syncs("50")
				s.Load(cluster)
			}
			doctor := New(cluster, Options{Grace: 2 * time.Minute})
			doctor.Step(snapshot.SyncStatus{Current: true, AsOf: s.Now})
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				*s.HPA.Status.CurrentMetrics[0].Resource.Current.AverageUtilization = int32(50 + i%2)
				cluster.Put(snapshot.TrimHPA(s.HPA))
				cluster.TakeChanges()
				doctor.examine(s.Key(), s.Now)
			}
		})
	}
}
