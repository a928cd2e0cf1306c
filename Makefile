PYTHON ?= python3.11
PORT ?= 8000
BENCH ?= alerts storm imports history stalls desk abutters drains

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Stamps: a second run installs nothing until a file that a stamp depends on changes.
RUNTIME := .venv/runtime.stamp
TOOLS := .venv/tools.stamp

.PHONY: help run test test-slow lint bench eval soak

help:
	@echo "make run        start the demo on this machine (PORT=$(PORT))"
	@echo "make test       run the tests that need only Python (ARGS goes to pytest)"
	@echo "make test-slow  run the rest: Chromium, PostgreSQL, nginx, killed servers"
	@echo "make lint       check style, types and imports"
	@echo "make bench      run the benchmarks (BENCH=storm runs one)"
	@echo "make eval       measure triage against labelled texts (ARGS names the files)"
	@echo "make soak       simulate a year of 5,000 reports, with faults and restarts"

run: $(RUNTIME)
	$(BIN)/spillwire demo --port $(PORT)

test: $(TOOLS)
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

test-slow: $(TOOLS)
	$(BIN)/pytest -n auto -m slow $(ARGS)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(TOOLS)
	@missed=0; for each in $(BENCH); do \
		$(BIN)/python -m tests.bench.$$each $(ARGS) || missed=1; \
	done; exit $$missed

eval: $(RUNTIME)
	$(BIN)/python -m tests.bench.evaluate_triage $(ARGS)

soak: $(TOOLS)
	$(BIN)/python -m tests.soak $(ARGS)

# pip is the last thing that venv makes, so an interrupted attempt is made again.
$(BIN)/pip:
	@command -v $(PYTHON) >/dev/null || { \
		echo "$(PYTHON) was not found. Install Python 3.11, or name it: make run PYTHON=python3" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

$(RUNTIME): requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Spillwire into .venv. The first time takes a minute or so."
	$(PIP) -r requirements.txt
	$(PIP) --no-deps --editable .
	@touch $@

$(TOOLS): requirements-dev.txt $(RUNTIME)
	$(PIP) -r requirements-dev.txt
	@touch $@
