// Command record plays every scenario on a real control plane, and rewrites the
// recordings behind the replay tests and --demo.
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
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	root, err := testbed.Root()
	if err != nil {
		return err
	}
	all, err := recordAll(ctx)
	if err != nil {
		return err
	}
	demo, err := demoOf(all)
	if err != nil {
		return err
	}
	return errors.Join(
		save(filepath.Join(root, "internal/recording/testdata/scenarios.json.gz"), all),
		save(filepath.Join(root, "internal/demo/demo.json.gz"), demo))
}

// recordAll makes one recording of each batch of scenarios.
func recordAll(ctx context.Context) ([]recording.Recording, error) {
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
		for batch := range slices.Chunk(world.Scenarios(), batchSize) {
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

func save(path string, recordings []recording.Recording) error {
	var file bytes.Buffer
	if err := recording.Write(&file, recordings); err != nil {
		return err
	}
	log.Printf("writing %s, %d kB", path, file.Len()/1000)
	return os.WriteFile(path, file.Bytes(), 0o644)
}
