package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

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
	etcd, err := c.run(etcdProcess, []string{"GOGC=50"}, c.programs.etcd, "--data-dir="+c.path("etcd"),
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
		if err := c.transact(ctx, operations); err != nil {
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

func (c *Cluster) transact(ctx context.Context, operations []map[string]Record) error {
	body, err := json.Marshal(map[string]any{"success": operations})
	if err != nil {
		return err
	}
	url := "http://" + c.etcdAddress + "/v3/kv/txn"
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
