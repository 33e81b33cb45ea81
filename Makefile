# Each target sets up what it needs in $(VENV). Python 3.11 or newer is all that `demo` and `test` ask for.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# pip does not compile an editable install, and Python may be told not to either.
COMPILE := $(BIN)/python -m compileall -q src
RIG_PYTHON := PATH="$(abspath $(BIN)):$(CURDIR)/.rig/tools/bin:$$PATH" $(BIN)/python
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header

.PHONY: help demo test coverage lint rig screenshot bench docs lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-11s %s\n", $$1, $$2}' Makefile

# Exit 1 is the verdict on this pair, and the point of the demo. Exit 2, could not check, is a failure.
demo: $(VENV)/.has-product ## Gate one real nightly against another
	$(BIN)/wheelgate check skypilot-nightly==1.0.0.dev20250927 \
		--baseline skypilot-nightly==1.0.0.dev20250925 || test $$? -eq 1
	@printf '\nThat is the gate at work: the newer nightly ships a database migration.\n'

test: $(VENV)/.has-test ## Run the tests
	$(BIN)/python -m pytest -q -n 2

coverage: $(VENV)/.has-test ## Run the tests, and fail under 90% branch coverage
	$(BIN)/python -m pytest -q -n 2 --cov

lint: $(VENV)/.has-dev ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

rig: $(VENV)/.has-dev ## Run the tests on real parts (as root, after .ci/install-rig)
	$(RIG_PYTHON) -m pytest -q -m rig -n 2 --dist loadgroup

screenshot: $(VENV)/.has-dev ## Retake docs/comment.png on those parts
	$(RIG_PYTHON) -m tests.rig.screenshot

bench: $(VENV)/.has-test ## Measure speed against other tools
	$(BIN)/python -m benchmarks.speed

docs: $(VENV)/.has-test ## Rewrite docs/reference/rules.md and the JSON Schemas
	$(BIN)/python -m tests.generated

lock: $(VENV)/.has-uv ## Lock the actions' dependencies; UPGRADE=1 takes the newest versions
	$(LOCK) $(if $(UPGRADE),--upgrade) pyproject.toml --output-file requirements/runtime.txt
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' \
		| $(LOCK) $(if $(UPGRADE),--upgrade) - --output-file requirements/build.txt
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["probe"], sep="\n")' \
		| $(LOCK) $(if $(UPGRADE),--upgrade) - --no-annotate --constraint requirements/runtime.txt \
		--output-file actions/probe/requirements.txt

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.has-product: pyproject.toml $(VENV)/.created
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

$(VENV)/.has-test: pyproject.toml $(VENV)/.created
	$(INSTALL) --editable '.[test]'
	@$(COMPILE)
	@touch $@

$(VENV)/.has-dev: pyproject.toml requirements/linters.txt $(VENV)/.created
	$(INSTALL) --editable '.[test,dev]' --constraint requirements/linters.txt
	@$(COMPILE)
	@touch $@

$(VENV)/.has-uv: $(VENV)/.created
	$(INSTALL) uv
	@touch $@
