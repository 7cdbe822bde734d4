# `make demo` and `make test` need only Python. They install uv into .tools and the rest into .venv.
PYTHON ?= $(firstword $(foreach name,python3.11 python3.12 python3.13 python3.14 python3,$(shell command -v $(name))))
# If that one is outside pyproject.toml's requires-python, it only installs uv, which then finds or downloads 3.12.
VENV_PYTHON = $(if $(filter 3.11.% 3.12.% 3.13.% 3.14.%,$(shell $(PYTHON) --version)),$(PYTHON),3.12)
UV := .tools/bin/uv
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt

.PHONY: demo test samples soak bench bench-noisy bench-models lint install generate record-release bundle constraints clean

demo: .venv/.installed
	@$(BIN)/pomona demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder $(TESTS)

# Stores, blobs and schemas that Apple's software wrote, for the conformance tests. tests/samples.toml names the sources.
samples: .venv/.installed
	$(BIN)/python -m scripts.samples $(SAMPLES_SERVER)

# The long form of every seeded test. At 100: 158 kills, and ten minutes of writes under eight clients.
POMONA_SOAK ?= 100
soak: .venv/.installed-dev
	POMONA_SOAK=$(POMONA_SOAK) $(BIN)/pytest -q -n auto --timeout 1800 tests/resilience \
		$$(grep -rl --include='test_*.py' --exclude-dir=resilience POMONA_SOAK tests)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache

install: .venv/.installed

generate: .venv/.installed-dev
	$(BIN)/python -m scripts.generate

# Run it on the commit that is released. From then on, tests/release holds every later commit to it.
RELEASE ?= $(shell git rev-parse --short HEAD)
record-release: .venv/.installed-dev
	$(BIN)/python -m tests.release.record $(RELEASE)

# Over an hour, most of it embedding. The generated Macs and their indexes stay in .bench.
COMPARED_RELEASE ?= f520cbe
SCALE = PEER=.bench/peer/bin/apple-mail-mcp RELEASED=.bench/$(COMPARED_RELEASE) $(BIN)/python -m benchmarks.scale .bench
bench: .venv/.installed-dev .bench/peer .bench/$(COMPARED_RELEASE)
	$(SCALE) 1
	$(SCALE) 10 mail indexing release_indexing mail_search hybrid filters start serving
	$(BIN)/python -m benchmarks.quality

# Some minutes to embed, and as many to search. Remove .bench/noisy to write it afresh, with today's dates.
bench-noisy: .venv/.installed-dev
	$(BIN)/python -m benchmarks.noisy build .bench/noisy
	$(BIN)/python -m benchmarks.noisy search .bench/noisy
	$(BIN)/python -m benchmarks.noisy.upcoming .bench/noisy

bench-models: | $(UV)
	$(UV) run --quiet --no-project --with torch,transformers,onnx,onnxruntime python -m benchmarks.export_models .bench/models

.bench/peer: | $(UV)
	$(UV) venv --quiet --python $(VENV_PYTHON) $@
	$(UV) pip install --quiet --python $@/bin/python apple-mail-mcp==0.5.0

.bench/$(COMPARED_RELEASE):
	git clone --quiet --no-checkout . $@
	git -C $@ checkout --quiet $(COMPARED_RELEASE)
	$(MAKE) -C $@ .venv/.installed-dev

bundle:
	$(PYTHON) -m scripts.bundle

constraints: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt

clean:
	rm -rf .venv .tools dist

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.installed: pyproject.toml constraints.txt | $(UV)
	test -x $(BIN)/python || $(UV) venv --quiet --python $(VENV_PYTHON) .venv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q host plugins
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --group dev
	touch $@
