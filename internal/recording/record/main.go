// Command record plays the named scenarios on a real control plane, and puts them in place of
// their earlier takes in the recording behind the replay tests and --demo.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hpa-doctor/internal/recording"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

const (
	syncPeriod = 2 * time.Second
	grace      = 8 * time.Second
	// batchSize keeps the controller in step with its sync period.
	batchSize = 48
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	root, err := testbed.Root()
	if err != nil {
		return err
	}
	path := filepath.Join(root, "internal/recording/testdata/scenarios.json.gz")
	earlier, err := load(path)
	if err != nil {
		return err
	}
	takes, err := record(ctx, chosen)
	if err != nil {
		return err
	}
	all := append(without(earlier, chosen), takes...)
	demo, err := demoOf(all)
	if err != nil {
		return err
	}
	return errors.Join(save(path, all), save(filepath.Join(root, "internal/demo/demo.json.gz"), demo))
}

func choose(names []string) (chosen []scenario.Scenario, err error) {
	if len(names) == 0 {
		return nil, errors.New("name the scenarios to record, as in: make record SCENARIOS=maxed-out")
	}
	for _, name := range names {
		s, found := scenario.Named(name)
		if !found {
			return nil, fmt.Errorf("there is no scenario %q", name)
		}
		chosen = append(chosen, s)
	}
	return chosen, nil
}

// without drops the entries of some scenarios, and the parts that then hold none.
func without(parts []recording.Recording, dropped []scenario.Scenario) (kept []recording.Recording) {
	isOneOf := func(scenarios []scenario.Scenario) func(recording.Entry) bool {
		return func(e recording.Entry) bool {
			return slices.ContainsFunc(scenarios, func(s scenario.Scenario) bool { return s.Name == e.Namespace })
		}
	}
	for _, part := range parts {
		part.Entries = slices.DeleteFunc(part.Entries, isOneOf(dropped))
		if slices.ContainsFunc(part.Entries, isOneOf(scenario.All())) {
			kept = append(kept, part)
		}
	}
	return kept
}

// record makes one recording of each batch of scenarios.
func record(ctx context.Context, scenarios []scenario.Scenario) ([]recording.Recording, error) {
	cluster, err := testbed.Start(ctx, testbed.Options{SyncPeriod: syncPeriod})
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	if err := scenario.Install(ctx, cluster); err != nil {
		return nil, err
	}
	var all []recording.Recording
	finished := map[string]bool{} // the namespaces of earlier batches
	isFinished := func(e recording.Entry) bool { return finished[e.Namespace] }
	for _, world := range scenario.Worlds() {
		elsewhere := func(s scenario.Scenario) bool { return s.World != world }
		for batch := range slices.Chunk(slices.DeleteFunc(slices.Clone(scenarios), elsewhere), batchSize) {
			log.Printf("recording %d scenarios of world %s", len(batch), world)
			part, err := recordBatch(ctx, cluster, world, batch)
			if err != nil {
				return nil, fmt.Errorf("world %s: %w", world, err)
			}
			part.Entries = slices.DeleteFunc(part.Entries, isFinished)
			all = append(all, part)
			for _, s := range batch {
				finished[s.Name] = true
			}
		}
	}
	return all, nil
}

func recordBatch(
	ctx context.Context, cluster *testbed.Cluster, world scenario.World, batch []scenario.Scenario,
) (recording.Recording, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	recorder := startRecorder(ctx, cluster)
	instances, err := scenario.Play(ctx, cluster, world, batch)
	if err != nil {
		return recording.Recording{}, err
	}
	// What shows only over time, such as a fight, needs a few turns before its grace period starts.
	if world == scenario.Normal || world == scenario.ControllerSlow {
		time.Sleep(2 * grace)
	}
	time.Sleep(2 * grace)
	part, err := recorder.finish()
	for _, instance := range instances {
		err = errors.Join(err, instance.Stop(ctx))
	}
	return part, errors.Join(err, world.Leave(ctx, cluster))
}

func load(path string) ([]recording.Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return recording.Read(file)
}

func save(path string, recordings []recording.Recording) error {
	var file bytes.Buffer
	if err := recording.Write(&file, recordings); err != nil {
		return err
	}
	log.Printf("writing %s, %d kB", path, file.Len()/1000)
	return os.WriteFile(path, file.Bytes(), 0o644)
}
