export CGO_ENABLED := 0
GO ?= go
BUILD := -trimpath -ldflags='-s -w'

.PHONY: build install test lint

build:
	$(GO) build $(BUILD) -o bin/ ./cmd/rigger

install:
	$(GO) install $(BUILD) ./cmd/rigger

# The scenarios run a binary that they build, which go's test cache cannot see.
test:
	$(GO) test -count=1 ./...

lint:
	golangci-lint run ./...
	$(GO) vet ./...

.PHONY: bench

# BENCH names some of the groups in bench/; the default is all.
bench:
	$(GO) run ./bench $(BENCH)

.PHONY: docs release release-check

docs:
	$(GO) test ./cmd/rigger -count=1 -run '^TestCommandReferenceIsCurrent$$' -update

release:
	.ci/release

release-check:
	.ci/release-check

.PHONY: conformance
CONFORMANCE_HOSTS ?= $(CURDIR)/.tools/hosts

# Building first fetches every module, since the tests have no network.
conformance: build
	CONFORMANCE_HOSTS='$(CONFORMANCE_HOSTS)' $(GO) test ./conformance -count=1 -timeout 60m -v -run '$(RUN)'

.PHONY: faults

faults:
	$(GO) test ./faults -count=1 -timeout 60m -v -all
