# More flags for `go test`, such as -count=1.
TESTFLAGS ?=

.PHONY: build test test-unit test-e2e test-deploy race lint generate record bench fuzz

# With cgo, kustomize's unused support for Go plugins would keep the linker from dropping dead code.
build:
	CGO_ENABLED=0 go build -o bin/hpa-doctor ./cmd/hpa-doctor

# The end-to-end tests mostly wait, so promtool takes the CPU that they leave.
# go test hides a skip, so the programs that cause one are named here.
test: test-unit
	$(MAKE) --no-print-directory -j 2 test-e2e test-deploy
	@command -v micromamba >/dev/null || for program in etcd kube-apiserver kube-controller-manager kubectl helm; do \
		command -v $$program >/dev/null || echo "SKIPPED: the tests that need $$program. Put it or micromamba on PATH."; done
	@for program in prometheus promtool prometheus-alertmanager chromium; do \
		command -v $$program >/dev/null || echo "SKIPPED: the tests that need $$program. See docs/testing.md."; done

test-unit:
	go test $(TESTFLAGS) $$(go list ./... | grep -Ev '^hpa-doctor/(e2e|deploy)')

# One package at a time: these watch a real controller keep time.
test-e2e:
	go test $(TESTFLAGS) -p 1 -timeout 20m ./e2e/...

test-deploy:
	nice -n 19 go test $(TESTFLAGS) -p 1 -timeout 20m ./deploy/...

# What shares state between goroutines, and the whole exporter under faults. The race detector needs cgo.
race:
	CGO_ENABLED=1 go test -race $(TESTFLAGS) -p 1 ./informers ./collector ./internal/store ./internal/check \
		./internal/tune ./internal/tune/prom ./e2e/partial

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
