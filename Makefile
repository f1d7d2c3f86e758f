PYTHON ?= python3
CONFIG ?= configs/multiples.toml
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
INSTALL ?= $(BIN)/python -m pip install --quiet

.PHONY: run test test-slow lint windows

run: .venv/.installed
	$(BIN)/arena run $(CONFIG)

test: .venv/.installed-dev
	$(PYTEST) -m "not slow" -n auto --maxprocesses 4 --dist worksteal

test-slow: .venv/.installed-dev
	$(PYTEST) -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

windows:
	.ci/windows $(TESTS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@ .venv/.installed
