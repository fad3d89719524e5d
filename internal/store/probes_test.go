package store_test

import (
	"slices"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

func TestAWideReadGivesEachHPAItsOwnSamples(t *testing.T) {
	web, cart, blog := fixture.New("shop", "web"), fixture.New("shop", "cart"), fixture.New("blog", "web")
	cluster := store.New()
	for _, s := range []*fixture.Service{web, cart, blog} {
		s.Load(cluster)
	}
	var all []snapshot.PodSample
	for _, pod := range []string{"unselected", web.Pods[0].Name, web.Pods[1].Name, cart.Pods[0].Name} {
		all = append(all, snapshot.PodSample{Pod: pod})
	}
	snapshot.SortSamples(all)
	read := map[string][]snapshot.PodSample{"shop": all}
	wantSampled := func(s *fixture.Service, want ...string) {
		t.Helper()
		var got []string
		for _, sample := range cluster.Evidence(s.Key()).Samples.Pods {
			got = append(got, sample.Pod)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has samples of %v, want %v", s.Key(), got, want)
		}
	}

	cluster.DistributeSamples("shop", fixture.Epoch, read)
	wantSampled(web, web.Pods[0].Name, web.Pods[1].Name)
	wantSampled(cart, cart.Pods[0].Name)
	if cluster.Evidence(blog.Key()).Samples != nil {
		t.Error("a read of one namespace counts for another")
	}

	cluster.DistributeSamples("", fixture.Epoch, read)
	wantSampled(blog)

	cluster.SetUnread(snapshot.Pods, "", true)
	cluster.DistributeSamples("", fixture.Epoch, nil)
	wantSampled(cart, cart.Pods[0].Name)
}
