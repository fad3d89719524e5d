package web

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

func decode[T any](t *testing.T, response *httptest.ResponseRecorder, wantStatus int) T {
	t.Helper()
	contentType := response.Header().Get("Content-Type")
	if response.Code != wantStatus || contentType != "application/json" {
		t.Fatalf("status %d with %s, want %d with JSON", response.Code, contentType, wantStatus)
	}
	var value T
	if err := json.Unmarshal(response.Body.Bytes(), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, response.Body)
	}
	return value
}

func TestListHoldsEachReportAsItsOwnRouteDoes(t *testing.T) {
	stale := mixedFleet()
	stale.Stale = true
	wantAsOf := asOf.UTC().Format(time.RFC3339)
	for _, fleet := range []*report.Fleet{fleetOf(), stale, hostileFleet()} {
		handler := Handler(optionsFor(fleet))
		reports := []any{}
		for _, hpa := range fleet.HPAs {
			one := decode[map[string]any](t, get(handler, "/api/v1/"+hpaPath(hpa)), 200)
			problems, hasProblems := one["problems"].([]any)
			timeline, hasTimeline := one["timeline"].([]any)
			whole := hasProblems && len(problems) == len(hpa.Problems)
			whole = whole && hasTimeline && len(timeline) == len(hpa.Timeline)
			if one["name"] != hpa.Name || !whole || one["stale"] != fleet.Stale || one["asOf"] != wantAsOf {
				t.Errorf("the report of %s is %v", hpa.Name, one)
			}
			for _, singleOnly := range []string{"timeline", "watchedSince", "stale", "asOf"} {
				delete(one, singleOnly)
			}
			reports = append(reports, one)
		}
		want := map[string]any{"hpas": reports, "stale": fleet.Stale, "asOf": wantAsOf}
		if got := decode[map[string]any](t, get(handler, "/api/v1/hpas"), 200); !reflect.DeepEqual(got, want) {
			t.Errorf("the list is\n%v\nwant\n%v", got, want)
		}
	}
}

func TestAPIErrorsAreJSON(t *testing.T) {
	for _, c := range []struct {
		fleet  *report.Fleet
		target string
		status int
		says   string
	}{
		{nil, "/api/v1/hpas", 503, "first diagnosis"},
		{&report.Fleet{}, "/api/v1/hpas/shop/cart", 503, "first diagnosis"},
		{mixedFleet(), "/api/v1/hpas/shop/absent", 404, "shop/absent"},
		{mixedFleet(), "/api/v1/hpas/shop", 404, "no such route"},
		{mixedFleet(), "/api/v1/hpas/", 404, "no such route"},
		{mixedFleet(), "/api/v1/hpas?status=bad", 400, "none of broken"},
		{mixedFleet(), "/api/v2", 404, "no such route"},
	} {
		response := get(Handler(optionsFor(c.fleet)), c.target)
		wantText(t, decode[map[string]string](t, response, c.status)["error"], c.says)
		if retry := response.Header().Get("Retry-After"); (retry != "") != (c.status == 503) {
			t.Errorf("%s: Retry-After is %q", c.target, retry)
		}
	}
}

// watchedWriter calls a function before each write.
type watchedWriter struct {
	*httptest.ResponseRecorder
	beforeWrite func(size int)
}

func (w watchedWriter) Write(chunk []byte) (int, error) {
	w.beforeWrite(len(chunk))
	return w.ResponseRecorder.Write(chunk)
}

func TestLargeListIsStreamed(t *testing.T) {
	largest := 0
	w := watchedWriter{httptest.NewRecorder(), func(size int) { largest = max(largest, size) }}
	Handler(optionsFor(largeFleet())).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/api/v1/hpas", nil))
	if list := decode[struct{ HPAs []struct{} }](t, w.ResponseRecorder, 200); len(list.HPAs) != 15000 {
		t.Errorf("%d reports", len(list.HPAs))
	}
	if largest > 2*listChunkBytes {
		t.Errorf("one write held %d bytes", largest)
	}
}

func TestListThatFailsHalfwayDoesNotEndCleanly(t *testing.T) {
	fleet := fleetOf(manyHPAs(500, "shop")...)
	fleet.HPAs[499].Metrics[0].Ratio = optional.Some(math.NaN())
	server := httptest.NewServer(Handler(optionsFor(fleet)))
	defer server.Close()
	response, err := server.Client().Get(server.URL + "/api/v1/hpas")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("the client took a part of the list for the whole")
	}
}

func TestSlowListReadersHoldUpOnlyOtherLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := Handler(optionsFor(mixedFleet()))
		stuck, release := context.WithCancel(t.Context())
		for range maxLists {
			w := watchedWriter{httptest.NewRecorder(), func(int) { <-stuck.Done() }}
			go handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/api/v1/hpas", nil))
		}
		synctest.Wait()
		wantText(t, decode[map[string]string](t, get(handler, "/api/v1/hpas"), 503)["error"], "too many")
		for _, target := range []string{"/", "/metrics", "/readyz", "/api/v1/hpas/shop/cart"} {
			if code := get(handler, target).Code; code != http.StatusOK {
				t.Errorf("%s: status %d", target, code)
			}
		}
		time.AfterFunc(queueTimeout/2, release)
		decode[any](t, get(handler, "/api/v1/hpas"), 200)
	})
}

func TestListTakesThePagesFilters(t *testing.T) {
	fleet := fleetOf(append(mixedFleet().HPAs, manyHPAs(10, "hit", reason.MetricNotFound)...)...)
	incident := open(t, fleet, "/", 200).all(".widespread")[0].all("a")[0].attribute("href")
	for query, want := range map[string]int{
		"?namespace=shop": 2, "?namespace=shoop": 0, "?q=shop/cart": 1, "?reason=vpaconflict": 1, "?status=healthy": 1,
		"?heldBy=MaxReplicas": 1, "?namespace=batch&status=info": 1, "?namespace=": 16, incident[len("./"):]: 10,
	} {
		var names, paths []string
		list := decode[struct {
			HPAs []struct{ Namespace, Name string }
		}](t, get(Handler(optionsFor(fleet)), "/api/v1/hpas"+query), 200)
		for _, hpa := range list.HPAs {
			names, paths = append(names, hpa.Name), append(paths, hpa.Namespace+"/"+hpa.Name)
		}
		onThePage := open(t, fleet, "/"+query, 200).listed()
		samePage := slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(onThePage)))
		if len(names) != want || !samePage || !slices.IsSorted(paths) {
			t.Errorf("%s lists %v, and the page %v", query, names, onThePage)
		}
	}
}
