PYTHON ?= python3
BIN := .venv/bin
JS := .tools/js/node_modules/.bin
PINS := pyproject.toml constraints.txt
# A uv that is already here, else one that pip puts in the environment.
UV := $(or $(shell command -v uv),$(BIN)/uv)
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --constraint constraints.txt
# Without cached bytecode, each process that the tests start compiles Django anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run screenshots test test-slow test-outside test-apps test-gallery measure-agent test-faults fuzz bench lint constraints migrations reference keep-release vendor

run: .venv/installed
	$(BIN)/blockwright serve $(ARGS)

test: .venv/installed-dev
	sh scripts/install-test-services.sh
	$(MAKE) --no-print-directory lint
	$(BIN)/pytest -n 4 $(ARGS)

test-slow: .venv/installed-dev
	sh scripts/install-test-services.sh
	$(BIN)/pytest -n 4 -m slow $(ARGS)

test-outside: test-apps test-gallery

test-apps: .venv/installed-dev
	sh scripts/install-outside-apps.sh
	sh scripts/install-apart.sh skyvern skyvern==1.0.56
	$(BIN)/pytest -m outside -s tests/outside --ignore-glob "tests/outside/test_gallery*" $(ARGS)

# The gallery mostly waits, so it runs in parallel. Status 5 means that ARGS chose none of it.
test-gallery: .venv/installed-dev
	sh scripts/install-gallery.sh
	$(BIN)/pytest -m outside -n 3 --dist load tests/outside/test_gallery*.py $(ARGS) || [ $$? = 5 ]

measure-agent: .venv/installed-dev
	sh scripts/install-outside-apps.sh
	MEASURE_MODEL="$${BLOCKWRIGHT_MODEL:?Name the model to measure}" MEASURE_MODEL_URL="$$BLOCKWRIGHT_MODEL_URL" \
	MEASURE_MODEL_KEY="$$BLOCKWRIGHT_MODEL_KEY" $(BIN)/pytest -m outside -s tests/outside -k own_model

test-faults: .venv/installed-dev
	$(BIN)/pytest -m soak -s tests/faults tests/browser/test_any_fault.py tests/connections

fuzz: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist load --timeout 0 --hypothesis-profile fuzz tests/language/test_fuzzing.py

bench: .venv/installed-dev
	sh scripts/install-test-services.sh
	sh scripts/install-apart.sh dbos dbos==3.9.0 httpx
	for part in $(or $(ARGS),browser neighbours speed growth editor recorder); do $(BIN)/python -m benchmarks.$$part || exit; done

screenshots: .venv/installed-dev
	RENEW_SCREENSHOTS=1 $(BIN)/pytest -m guide tests/guide $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	BLOCKWRIGHT_HOME=.venv/mypy-home $(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	sh scripts/install-js-checks.sh
	$(JS)/biome check
	$(JS)/tsc
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Blockwright needs Python 3.11 or later. Name one with: make run PYTHON=python3.11")'
	if command -v uv >/dev/null; then uv venv --quiet --python $(PYTHON) .venv; \
	else $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; fi

.venv/installed: $(PINS) | $(BIN)/python
	$(INSTALL) --editable .
	sh scripts/install-chromium.sh $(BIN)/python
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable . --all-extras --requirements pyproject.toml
	touch $@

constraints:
	$(UV) pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate pyproject.toml -o constraints.txt

migrations: .venv/installed
	BLOCKWRIGHT_HOME=$$(mktemp -d) $(BIN)/python manage.py makemigrations --no-header

reference: .venv/installed
	$(BIN)/python -m blocks.workflows.reference > docs/blocks.md

keep-release: .venv/installed-dev
	$(BIN)/python -m tests.upgrades.keep

vendor:
	sh scripts/vendor/build.sh
