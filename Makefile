# Needs only Python 3.11 or later, and git. Every target sets up what it uses.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
LOWEST := $(VENV)-lowest
LOWEST_PYTHON := $(LOWEST)/$(notdir $(BIN))/python
# A shallow clone may not reach the main branch. Then only the uncommitted change is checked.
BASE ?= $(if $(shell git merge-base origin/main HEAD 2>/dev/null),origin/main)

.PHONY: demo test check bench test-lowest test-hosts test-action test-pgvector test-browser fuzz

demo: $(VENV)/.hardwon  ## Learn, review, recall and guard a lesson in a scratch repository
	$(BIN)/python docs/examples/demo.py

test: check  ## Everything that CI runs
	$(BIN)/python -m pytest -n auto

check: $(VENV)/.dev  ## Style, types, import rules and this project's guards
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(if $(wildcard .git),$(BIN)/hardwon check $(if $(BASE),--diff $(BASE)))

bench: $(VENV)/.hardwon  ## The figures of docs/performance.md. Takes TOPICS="a b" and REPO=path
	$(BIN)/python tests/benchmarks/run.py $(TOPICS) $(if $(REPO),--repo "$(REPO)")

test-lowest: $(VENV)/.hardwon  ## The tests, on the lowest declared version of each dependency
	$(INSTALL) uv
	$(PYTHON) -m venv --clear $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST_PYTHON) --resolution lowest-direct \
		--all-extras pyproject.toml provider_*/pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST_PYTHON) --compile-bytecode \
		--requirements $(LOWEST)/lowest.txt --group test \
		--editable . --editable ./provider_mem0 --editable ./provider_supermemory
	$(LOWEST_PYTHON) -m pytest -n auto

test-hosts: $(VENV)/.dev  ## The real agents, from npm, and PowerShell if `pwsh` is installed
	$(BIN)/python -m pytest -m slow tests/real/test_hosts*.py tests/real/test_shells.py

test-action: $(VENV)/.dev  ## The GitHub action, installed for real, and actionlint if it is on the PATH
	$(BIN)/python -m pytest -m "slow or not slow" tests/plugins/pull_requests

test-pgvector: $(VENV)/.dev  ## Real Mem0 on a PostgreSQL that the test starts
	$(INSTALL) --editable "./provider_mem0[onnx,pgvector]"
	$(BIN)/python -m pytest -m slow tests/real/test_pgvector.py

test-browser: $(VENV)/.dev  ## The HTML report in headless Chromium
	$(INSTALL) --group browser
	$(BIN)/python -m pytest -m slow tests/real/test_browser.py

fuzz: $(VENV)/.dev  ## Mutated input for every parser
	$(BIN)/python tests/fuzz/run.py

$(VENV)/.hardwon: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q core plugins provider_local
	touch $@

$(VENV)/.dev: $(VENV)/.hardwon $(wildcard provider_*/pyproject.toml)
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --group dev --editable ".[watch]" \
		--editable "./provider_mem0[onnx]" --editable ./provider_supermemory
	touch $@
