# `make test` sets up what it needs and runs every test; `make lint` runs the linters.

GOLANGCI_LINT := .tools/golangci-lint
GOLANGCI_LINT_VERSION := v2.15.0
VENV := .venv/.installed
MINIO := .tools/minio
HUB_PROXY := .tools/node_modules/.bin/configurable-http-proxy

.PHONY: setup setup-system test-python test-cluster lint-python dist bench-jupyter
.PHONY: test test-go test-ui test-browser fuzz lint lint-go lint-ui ui notices proto

test: setup test-go test-ui test-browser test-python

test-go: $(MINIO)
	go test -race ./...

test-ui: node_modules/.package-lock.json
	npm run --silent test:unit

test-browser: node_modules/.package-lock.json
	npm run --silent test:browser

test-python: setup-system $(VENV) $(HUB_PROXY)
	.venv/bin/pytest

# A one-node Slurm, in namespaces that keep it off the network and end it afterwards. Needs root.
test-cluster: setup-system $(VENV) $(HUB_PROXY)
	tests/install-packages.sh slurmctld slurmd slurm-client iproute2
	unshare --net --uts --mount --pid --fork --mount-proc .venv/bin/pytest tests/cluster

fuzz:
	tests/fuzz.sh

lint: lint-go lint-ui lint-python

lint-go: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

lint-ui: node_modules/.package-lock.json
	npm run --silent lint
	npm run --silent types

lint-python: $(VENV)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

bench-jupyter: $(VENV)
	go build -o build/tbgo ./cmd/tbgo
	PYTHONPATH=tests/python .venv/bin/python tests/bench/jupyter.py build/tbgo

# A wheel and a bare binary for each platform, in dist/.
dist: export CGO_ENABLED = 0
dist: export GOFLAGS = -trimpath
dist: $(VENV)
	set -e; for GOOS in linux darwin; do for GOARCH in amd64 arm64; do \
		export GOOS GOARCH; \
		go build -ldflags='-s -w' -o dist/tbgo-$$GOOS-$$GOARCH ./cmd/tbgo; \
		.venv/bin/python -m hatchling build --target wheel; \
	done; done
	cp LICENSE THIRD_PARTY_NOTICES dist

# The bundle is committed, so that building the binary needs only Go.
ui: node_modules/.package-lock.json
	npm run --silent build

notices: node_modules/.package-lock.json
	node packaging/notices.mjs

# Needs protoc.
proto:
	protoc --plugin=protoc-gen-go="$$(go tool -n protoc-gen-go)" -I internal/pb \
		--go_out=internal/pb --go_opt=paths=source_relative internal/pb/*.proto

setup: setup-system node_modules/.package-lock.json $(VENV) $(HUB_PROXY) $(MINIO)

setup-system:
	tests/install-packages.sh chromium firefox-esr r-cran-irkernel systemd curl

$(VENV): pyproject.toml
	python3 -c 'import ensurepip' || tests/install-packages.sh python3-venv
	python3 -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

$(MINIO):
	tests/install-minio.sh

$(HUB_PROXY):
	npm install --silent --no-package-lock --prefix .tools configurable-http-proxy@5.3.0

node_modules/.package-lock.json: package-lock.json
	npm ci

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

.PHONY: bench-profile
bench-profile:
	go run ./tests/bench/profile

.PHONY: bench-graph bench-projector
bench-graph: node_modules/.package-lock.json
	npx vitest run --config tests/bench/pictures/vitest.config.ts graph.measure

bench-projector: node_modules/.package-lock.json $(VENV)
	npx vitest run --config tests/bench/pictures/vitest.config.ts orbit.measure
	.venv/bin/pip install --quiet --disable-pip-version-check scikit-learn umap-learn
	.venv/bin/python tests/bench/pictures/projections.py build/tbgo

# The engine beside TensorBoard. The directories take 3 GB under build/bench, and 13 GB more with bench-scale.
BENCH := build/bench
TENSORBOARD := $(BENCH)/venv/bin/tensorboard

.PHONY: bench bench-tools bench-scale bench-soak bench-page
bench: bench-tools $(TENSORBOARD)
	set -e; for shape in long wide tags media; do \
		$(BENCH)/engine generate $$shape $(BENCH)/$$shape; \
		$(BENCH)/engine race $(BENCH)/$$shape tbgo=build/tbgo tensorboard=$(TENSORBOARD); \
	done
	$(BENCH)/engine poll build/tbgo
	go test -run '^$$' -bench Chart ./internal/metrics

bench-scale: bench-tools
	set -e; for shape in long wide; do for scale in 1 10; do \
		$(BENCH)/engine generate $$shape $(BENCH)/$$shape-$$scale $$scale; \
		$(BENCH)/engine race $(BENCH)/$$shape-$$scale 'tbgo=build/tbgo --max_memory 512MB'; \
	done; done

bench-soak: bench-tools
	$(BENCH)/engine soak build/tbgo 10m

bench-page: bench-tools $(TENSORBOARD) node_modules/.package-lock.json
	for shape in wide tags; do $(BENCH)/engine generate $$shape $(BENCH)/$$shape; done
	npx vitest run --config tests/bench/pictures/vitest.config.ts workspace.measure

bench-tools:
	go build -o build/tbgo ./cmd/tbgo
	go build -o $(BENCH)/engine ./tests/bench/engine

$(TENSORBOARD):
	python3 -m venv $(BENCH)/venv
	$(BENCH)/venv/bin/pip install --quiet --disable-pip-version-check tensorboard 'setuptools<80'

.PHONY: bench-media
bench-media: node_modules/.package-lock.json
	npx vitest run --config tests/bench/pictures/vitest.config.ts media.measure

.PHONY: bench-hparams
bench-hparams: node_modules/.package-lock.json
	npx vitest run --config tests/bench/pictures/vitest.config.ts hparams.measure

.PHONY: bench-sharing
bench-sharing: bench-tools $(VENV)
	for shape in long wide tags; do $(BENCH)/engine generate $$shape $(BENCH)/$$shape; done
	PYTHONPATH=tests/python .venv/bin/python tests/bench/sharing.py build/tbgo $(BENCH)/long $(BENCH)/wide $(BENCH)/tags

.PHONY: bench-frames
bench-frames: bench-tools $(VENV)
	$(BENCH)/engine generate table $(BENCH)/table
	.venv/bin/pip install --quiet --disable-pip-version-check tbparse 'setuptools<80'
	TBGO_BINARY=build/tbgo .venv/bin/python tests/bench/frames.py $(BENCH)/table
