package names

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"pgregory.net/rapid"
)

func TestTheIndexFindsWhatComparingWithEachWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[abc-]{1,6}`)
		all, written := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "all"), name.Draw(t, "written")
		byEdits := make([][]string, MaxEdits+1)
		var nearest, affixed []string
		for _, other := range all {
			if edits := levenshtein.ComputeDistance(written, other); edits <= MaxEdits {
				byEdits[edits] = append(byEdits[edits], other)
			}
			extends := func(a, b string) bool { return strings.HasPrefix(a, b+"-") || strings.HasSuffix(a, "-"+b) }
			if extends(other, written) || extends(written, other) {
				affixed = append(affixed, other)
			}
		}
		if i := slices.IndexFunc(byEdits, func(tier []string) bool { return len(tier) > 0 }); i >= 0 {
			nearest = byEdits[i]
		}
		index := NewIndex(all)
		wantSome(t, index.Nearest(written), nearest)
		wantSome(t, index.Affixed(written), affixed)
	})
}

// A file may give a target a name of any length.
func TestMemoryGrowsOnlyWithTheLengthOfAName(t *testing.T) {
	const length, bytesForEach = 5000, 200
	index, name := NewIndex([]string{"web"}), strings.Repeat("a", length)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found := index.Nearest(name)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; len(found) > 0 || used > length*bytesForEach {
		t.Errorf("found %q, with %d bytes", found, used)
	}
}

// wantSome wants all of a short list, and enough of a long one.
func wantSome(t *rapid.T, got, of []string) {
	got = slices.Compact(slices.Sorted(slices.Values(got)))
	stranger := slices.ContainsFunc(got, func(name string) bool { return !slices.Contains(of, name) })
	if stranger || len(got) < min(len(of), enough) {
		t.Fatalf("got %q of %q", got, of)
	}
}
