# More flags for `go test`, such as -race.
TESTFLAGS ?=

.PHONY: build test lint generate record bench fuzz

# With cgo, kustomize's unused support for Go plugins would keep the linker from dropping dead code.
build:
	CGO_ENABLED=0 go build -o bin/hpa-doctor ./cmd/hpa-doctor

# One package at a time: the end-to-end tests watch a real controller keep time.
# go test hides a skip, so the programs that cause one are named here.
test:
	go test $(TESTFLAGS) -p 1 -timeout 20m ./...
	@command -v micromamba >/dev/null || for program in etcd kube-apiserver kube-controller-manager kubectl helm; do \
		command -v $$program >/dev/null || echo "SKIPPED: the tests that need $$program. Put it or micromamba on PATH."; done
	@for program in prometheus promtool prometheus-alertmanager chromium; do \
		command -v $$program >/dev/null || echo "SKIPPED: the tests that need $$program. See docs/testing.md."; done

lint:
	go vet ./...
	golangci-lint run ./...

generate:
	go generate ./...
	go test ./internal/reason -update
	go test ./internal/web -run TestReasonsDoc -update
	go test ./collector -run TestGoldenScrape -update

# Plays SCENARIOS on a real control plane, for --demo and the replay tests.
record:
	go run ./internal/recording/record $(SCENARIOS)

bench:
	go test -run '^$$' -bench . ./...

fuzz:
	go test ./internal/manifest -run '^$$' -fuzz Read -fuzztime 1m -fuzzminimizetime 1x
