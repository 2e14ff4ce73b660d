# `make test` sets up what it needs and runs every test; `make lint` runs the linters.

GOLANGCI_LINT := .tools/golangci-lint
GOLANGCI_LINT_VERSION := v2.15.0

.PHONY: test test-go test-ui test-browser lint lint-go lint-ui ui proto

test: test-go test-ui test-browser

test-go:
	go test -race ./...

test-ui: node_modules/.package-lock.json
	npm run --silent test:unit

test-browser: node_modules/.package-lock.json
	npm run --silent test:browser

lint: lint-go lint-ui

lint-go: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

lint-ui: node_modules/.package-lock.json
	npm run --silent lint
	npm run --silent types

# The bundle is committed, so that building the binary needs only Go.
ui: node_modules/.package-lock.json
	npm run --silent build

# Needs protoc.
proto:
	protoc --plugin=protoc-gen-go="$$(go tool -n protoc-gen-go)" -I internal/pb \
		--go_out=internal/pb --go_opt=paths=source_relative internal/pb/*.proto

node_modules/.package-lock.json: package-lock.json
	npm ci

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

.PHONY: bench-profile
bench-profile:
	go run ./tests/bench/profile
