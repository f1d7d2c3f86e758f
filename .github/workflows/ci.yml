name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Lint, test and try the wheel
        run: .ci/run

  ports:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      OPENBLAS_NUM_THREADS: "1"
      PYTHON: python
    steps:
      - name: Keep the line ends of scripts and fixtures
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        id: install
        run: python -m pip install uv && uv pip install --system -e ".[dev]"
      # Each of these answers its own question, so none waits for another to pass.
      - name: See whether macOS confines
        if: runner.os == 'macOS'
        run: python -m pytest tests/sandbox/test_seatbelt.py tests/sandbox/test_refusals.py tests/matches/test_confinement.py
      - name: Try the wheel
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: .ci/wheel
      - name: Test
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: python -m pytest -m "not slow" -n auto --dist worksteal
