# `make demo` and `make test` need only Python 3.11 or later. They install uv into .tools and the rest into .venv.
PYTHON ?= $(firstword $(shell command -v python3.11 python3.12 python3.13 python3.14 python3))
UV := .tools/bin/uv
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt

.PHONY: demo test lint install generate bundle constraints clean

demo: .venv/.installed
	@$(BIN)/pomona demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache

install: .venv/.installed

generate: .venv/.installed-dev
	$(BIN)/python -m scripts.generate

bundle:
	$(PYTHON) -m scripts.bundle

constraints: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev --output-file constraints.txt

clean:
	rm -rf .venv .tools dist

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.installed: pyproject.toml constraints.txt | $(UV)
	test -x $(BIN)/python || $(UV) venv --quiet --python $(PYTHON) .venv
	$(INSTALL) --editable ".[testing]"
	$(BIN)/python -m compileall -q host plugins
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --group dev
	touch $@
