PYTHON ?= python3
CONFIG ?= configs/multiples.toml
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet

.PHONY: run test lint windows

run: .venv/.installed
	$(BIN)/arena run $(CONFIG)

test: .venv/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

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
