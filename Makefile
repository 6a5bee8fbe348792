# `go build ./cmd/montemesh` and `go test ./...` need only Go. The linters come from conda-forge,
# through micromamba, the first time that they are needed.

TOOLS ?= .tools
LINTERS := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PACKAGES ?= ./...

.PHONY: build test lint lint-go lint-python cross bench

build:
	CGO_ENABLED=0 go build -o bin/montemesh ./cmd/montemesh

test:
	go test $(PACKAGES)

lint: lint-go lint-python

lint-go: $(TOOLS)/bin/golangci-lint
	$(TOOLS)/bin/golangci-lint run $(PACKAGES)

lint-python: $(TOOLS)/bin/golangci-lint
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/mypy

# Only whether it compiles matters here, and that is known much sooner without the optimiser.
cross:
	for platform in $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),$(PLATFORMS)); do \
		echo $$platform; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -gcflags='all=-N -l -dwarf=false' ./... || exit; \
	done

# docs/benchmarks.md explains RIVALS and BENCHFLAGS.
bench: build
	go run ./bench -binary bin/montemesh -rivals '$(RIVALS)' $(BENCHFLAGS)

$(TOOLS)/bin/golangci-lint:
	micromamba create --quiet --yes --prefix $(abspath $(TOOLS)) --override-channels --channel conda-forge $(LINTERS)
