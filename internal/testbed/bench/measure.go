package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/fleet"
)

const (
	scrapeEvery = 15 // seconds
	waitLimit   = 15 * time.Minute
)

// scraper asks for no compression, so that a scrape's time is that of making the page.
var scraper = &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: time.Minute}

// rig is a populated cluster.
type rig struct {
	settings
	cluster *testbed.Cluster
	fleet   *fleet.Fleet
	account testbed.Account
	samples sampleLog
	second  int // of the fleet's changes, which go on from one exporter to the next
}

type figures struct {
	name                         string
	ready, scrape                time.Duration
	peakMiB, millicores          float64
	series                       int
	readsAMinute, watchesAMinute int
	samplesAMinute               float64
	// sampleWait is the longest that any pod went without having its sample read.
	sampleWait time.Duration
}

// awaitCaches keeps the API server's own start out of the first exporter's time.
func (r *rig) awaitCaches(ctx context.Context) error {
	paths := []string{
		"/api/v1/pods", "/apis/apps/v1/replicasets", "/apis/apps/v1/deployments",
		"/apis/autoscaling/v2/horizontalpodautoscalers",
	}
	return testbed.Poll(ctx, waitLimit, func() error {
		for _, path := range paths {
			list := r.cluster.Client.Discovery.RESTClient().Get().AbsPath(path)
			list = list.Param("resourceVersion", "0").Param("labelSelector", "matches=nothing")
			if err := list.Do(ctx).Error(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *rig) measure(ctx context.Context, s exporter) (figures, error) {
	result := figures{name: s.name}
	address, err := testbed.FreeAddress()
	if err != nil {
		return result, err
	}
	cmd, err := s.command(address)
	if err != nil {
		return result, err
	}
	began := time.Now()
	process, err := testbed.Spawn(cmd, filepath.Join(r.cluster.Dir, s.name+".log"))
	if err != nil {
		return result, err
	}
	defer process.Kill()
	if err := s.awaitComplete(ctx, process, address); err != nil {
		return result, err
	}
	result.ready = time.Since(began)

	before, err := usageOf(process)
	if err != nil {
		return result, err
	}
	page, scrapes, err := r.keepBusy(ctx, address)
	if err != nil {
		return result, err
	}
	after, err := usageOf(process)
	if err != nil {
		return result, err
	}
	elapsed := after.at.Sub(before.at)
	result.peakMiB = float64(after.peakBytes) / (1 << 20)
	result.millicores = (after.cpuSeconds - before.cpuSeconds) / elapsed.Seconds() * 1000
	result.scrape = slices.Sorted(slices.Values(scrapes))[len(scrapes)/2]
	for line := range strings.Lines(page) {
		if line[0] != '#' {
			result.series++
		}
	}
	requests, err := r.cluster.Requests(r.account)
	if err != nil {
		return result, err
	}
	var reads, watches []time.Time
	for _, request := range requests {
		switch {
		case request.Received.Before(before.at):
		case request.Verb == "watch":
			watches = append(watches, request.Received)
		default:
			reads = append(reads, request.Received)
		}
	}
	result.readsAMinute, result.watchesAMinute = busiestMinute(reads), busiestMinute(watches)
	result.samplesAMinute, result.sampleWait = r.samples.between(before.at, after.at, r.hpas*podsEach)
	return result, s.verify(page)
}

// busiestMinute is the most times that any 60 s hold.
// A mean would depend on where the run's ends fall among the rounds of probes.
func busiestMinute(times []time.Time) (most int) {
	slices.SortFunc(times, time.Time.Compare)
	for first, at := range times {
		end, _ := slices.BinarySearchFunc(times, at.Add(time.Minute), time.Time.Compare)
		most = max(most, end-first)
	}
	return most
}

// awaitComplete looks at a steady tenth of a second, which is the precision of the figure.
func (s exporter) awaitComplete(ctx context.Context, process *testbed.Process, address string) error {
	var incomplete error
	done := func(ctx context.Context) (bool, error) {
		incomplete = s.isComplete(ctx, address)
		return incomplete == nil, process.Alive()
	}
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, waitLimit, true, done)
	return errors.Join(err, incomplete)
}

func (s exporter) isComplete(ctx context.Context, address string) error {
	page, err := scrape(ctx, address)
	if err != nil {
		return err
	}
	for metric, want := range s.complete {
		if got := strings.Count(page, "\n"+metric+"{"); got < want {
			return fmt.Errorf("%s has %d of %d series", metric, got, want)
		}
	}
	return nil
}

// keepBusy changes the fleet each second and scrapes as Prometheus would.
// It returns the last page and each scrape's time.
func (r *rig) keepBusy(ctx context.Context, address string) (page string, scrapes []time.Duration, err error) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for tick := 1; tick <= int(r.busy.Seconds()); tick++ {
		if err := r.fleet.Churn(ctx, r.hpas, r.second); err != nil {
			return "", nil, err
		}
		r.second++
		<-ticker.C
		if tick%scrapeEvery == 0 {
			asked := time.Now()
			page, err = scrape(ctx, address)
			if err != nil {
				return "", nil, err
			}
			scrapes = append(scrapes, time.Since(asked))
		}
	}
	return page, scrapes, nil
}

func scrape(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics", nil)
	if err != nil {
		return "", err
	}
	response, err := scraper.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("/metrics answers %s", response.Status)
	}
	var page strings.Builder
	_, err = io.Copy(&page, response.Body)
	return page.String(), err
}

type usage struct {
	at         time.Time
	cpuSeconds float64
	peakBytes  uint64
}

func usageOf(process *testbed.Process) (usage, error) {
	proc, err := procfs.NewProc(process.PID())
	if err != nil {
		return usage{}, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return usage{}, err
	}
	status, err := proc.NewStatus()
	return usage{at: time.Now(), cpuSeconds: stat.CPUTime(), peakBytes: status.VmHWM}, err
}
