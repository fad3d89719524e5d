package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
)

// The folders of etcd's data, in Dir.
const etcdData, etcdBackup = "etcd", "etcd-backup"

// Record is one key of etcd, such as /registry/pods/shop/web-0, and the object's JSON. No Value deletes the key.
type Record struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	peerAddress, err := FreeAddress()
	if err != nil {
		return err
	}
	clients, peers := "http://"+c.etcdAddress, "http://"+peerAddress
	// A benchmark puts gigabytes in etcd, so it is the one program that has to save memory.
	etcd, err := c.run(etcdProcess, []string{"GOGC=50"}, c.programs.etcd, "--data-dir="+c.path(etcdData),
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers,
		"--unsafe-no-fsync", "--quota-backend-bytes=8000000000")
	if err != nil {
		return err
	}
	return Poll(ctx, waitLimit, func() error {
		if err := etcd.Alive(); err != nil {
			return err
		}
		return c.WriteEtcd(ctx, Record{Key: []byte("/testbed/ready")})
	})
}

// BackUpEtcd keeps a copy of etcd's data for RestoreEtcd.
func (c *Cluster) BackUpEtcd() error {
	if err := c.signal(etcdProcess, syscall.SIGSTOP); err != nil {
		return err
	}
	err := os.CopyFS(c.path(etcdBackup), os.DirFS(c.path(etcdData)))
	return errors.Join(err, c.signal(etcdProcess, syscall.SIGCONT))
}

// RestoreEtcd takes the cluster back to the backup, revision included, and restarts the API server.
// It leaves the controllers stopped, since their caches are from a future that is gone.
func (c *Cluster) RestoreEtcd(ctx context.Context) error {
	c.StopHPAController()
	c.StopWorkloadControllers()
	c.KillAPIServer()
	c.kill(etcdProcess)
	if err := os.RemoveAll(c.path(etcdData)); err != nil {
		return err
	}
	if err := os.Rename(c.path(etcdBackup), c.path(etcdData)); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	return c.StartAPIServer(ctx)
}

// CompactEtcd drops the history before a revision, as the API server does every five minutes.
func (c *Cluster) CompactEtcd(ctx context.Context, revision string) error {
	return c.callEtcd(ctx, "compaction", map[string]any{"revision": revision})
}

// WriteEtcd writes behind the API server's back: much faster than through it, and possible while it is down.
func (c *Cluster) WriteEtcd(ctx context.Context, records ...Record) error {
	const perTransaction = 64 // etcd takes 128 operations and 1.5 MiB
	chunks := slices.Collect(slices.Chunk(records, perTransaction))
	if c.isRunning(apiServerProcess) {
		chunks = oneOfEachResource(records)
	}
	for _, chunk := range chunks {
		operations := make([]map[string]Record, len(chunk))
		for i, record := range chunk {
			operations[i] = map[string]Record{"request_put": record}
			if record.Value == nil {
				operations[i] = map[string]Record{"request_delete_range": record}
			}
		}
		if err := c.callEtcd(ctx, "txn", map[string]any{"success": operations}); err != nil {
			return fmt.Errorf("writing to etcd: %w", err)
		}
	}
	return nil
}

// oneOfEachResource deals records into transactions. All of a transaction's keys get one
// resource version, and a watch that resumes from that version would miss the rest of them.
func oneOfEachResource(records []Record) (chunks [][]Record) {
	dealt := map[string]int{}
	for _, record := range records {
		resource, _, _ := strings.Cut(strings.TrimPrefix(string(record.Key), "/registry/"), "/")
		i := dealt[resource]
		if dealt[resource]++; i == len(chunks) {
			chunks = append(chunks, nil)
		}
		chunks[i] = append(chunks[i], record)
	}
	return chunks
}

func (c *Cluster) callEtcd(ctx context.Context, method string, arguments map[string]any) error {
	body, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	url := "http://" + c.etcdAddress + "/v3/kv/" + method
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := loopback.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return err
}
