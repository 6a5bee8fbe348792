# `go build ./cmd/montemesh` and `go test ./...` need only Go. The linters and the packaging tools come
# from conda-forge, through micromamba, the first time that they are needed.

TOOLS ?= .tools
DIST_TOOLS ?= .dist-tools
LINTERS := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0
PACKAGERS := goreleaser=2.11.2 python-build=1.6.1 setuptools=84.0.0 wheel=0.48.0
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PACKAGES ?= ./...
# The packages whose goroutines share state. The others are tested through these, or have none.
CONCURRENT := ./protocol ./internal/board ./internal/compute ./internal/crew ./internal/dashboard ./internal/home ./internal/lead ./internal/member ./internal/mesh ./node
SAME_BITS := Match|Stored|PortableBlock|OutputIsFixed|Interpreter|LongProgram|Cancelled|Wild|KernelsFollow|KernelsNotice
CONDA = micromamba create --quiet --yes --override-channels --channel conda-forge --prefix

.PHONY: build test test-arm64 race soak linters lint lint-go lint-python cross vulncheck dist bench

build:
	CGO_ENABLED=0 go build -o bin/montemesh ./cmd/montemesh

test:
	go test $(PACKAGES)

# The code that differs by CPU, under qemu-user, and then the arm64 program beside this machine's.
test-arm64:
	GOARCH=arm64 go test -vet=off -exec qemu-aarch64 -run '$(SAME_BITS)' ./rngstreams/... ./internal/lanes ./internal/scalar ./internal/tally
	GOARCH=arm64 go build -o bin/montemesh-arm64 ./cmd/montemesh
	go test -vet=off -count=1 -tags qemu -run Mixed ./cmd/montemesh

# The detector slows dozens of nodes in one process too much, so those tests are left out.
race:
	CGO_ENABLED=1 go test -race -vet=off -skip ConnectionsStayBounded $(CONCURRENT)

# CONTRIBUTING.md explains SOAKFLAGS.
soak:
	go test ./cmd/montemesh -tags soak -run Soak -v -timeout 0 $(SOAKFLAGS)

linters: $(TOOLS)/bin/golangci-lint

lint: lint-go lint-python

lint-go: $(TOOLS)/bin/golangci-lint
	$(TOOLS)/bin/golangci-lint run $(PACKAGES)
	$(if $(filter ./...,$(PACKAGES)),GOOS=wasip1 GOARCH=wasm $(TOOLS)/bin/golangci-lint run ./bindings/... ./examples/wasm/...)

lint-python: $(TOOLS)/bin/golangci-lint
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/mypy

cross:
	go build -o bin/vet ./internal/vet
	printf '%s\n' $(PLATFORMS) | tr / ' ' | xargs -n 2 -P 2 sh -c 'echo $$0/$$1; CGO_ENABLED=0 GOOS=$$0 GOARCH=$$1 bin/vet ./...'

vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(if $(GOVULNDB),-db $(GOVULNDB)) ./...

# A commit that has a tag is a release, and any other a snapshot.
dist: $(DIST_TOOLS)/bin/goreleaser
	PATH="$(abspath $(DIST_TOOLS))/bin:$$PATH" goreleaser release --clean $(if $(shell git tag --points-at HEAD),,--snapshot) $(DISTFLAGS)

# docs/benchmarks.md explains RIVALS and BENCHFLAGS.
bench: build
	go run ./bench -binary bin/montemesh -rivals '$(RIVALS)' $(BENCHFLAGS)

$(TOOLS)/bin/golangci-lint:
	$(CONDA) $(abspath $(TOOLS)) $(LINTERS)

$(DIST_TOOLS)/bin/goreleaser:
	$(CONDA) $(abspath $(DIST_TOOLS)) $(PACKAGERS)
