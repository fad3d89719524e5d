package informers

import (
	"fmt"
	"testing"
)

func TestShardsSplitNamespacesEvenly(t *testing.T) {
	for _, total := range []int{2, 3, 4, 8} {
		kept := 0
		for shard := range total {
			options, mine := Options{Shard: shard, TotalShards: total}, 0
			for i := range 1000 {
				if options.keeps(fmt.Sprint("team-", i)) {
					mine++
				}
			}
			kept += mine
			if mine < 700/total {
				t.Errorf("shard %d of %d has %d of 1000 namespaces", shard, total, mine)
			}
		}
		if kept != 1000 {
			t.Errorf("%d shards keep %d of 1000 namespaces", total, kept)
		}
	}
}
