export STACK ?= local
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# These tests wait for much of their time, so four workers suit even two cores. Each has a sandbox of its own.
E2E_OPTIONS := -q --timeout 1200 -n 4 --dist worksteal
SERVING_OPTIONS := -q --timeout 1200 -n 4 --dist loadgroup --no-loadscope-reorder

.PHONY: up serve down preview status doctor adopt unlock check test test-serving test-newest test-keda changes lint unit e2e bench agreement vllm-flags sglang-flags estimates generate

up serve down preview status doctor adopt unlock: $(INSTALLED)
	@exec $(BIN)/python -m tools.stack $@ $(ARGS)

check: $(INSTALLED)
	@$(BIN)/pulumi-inference check $(patsubst stacks/Pulumi.%.yaml,--stack %,$(sort $(wildcard stacks/Pulumi.*.yaml)))

# The tests start Python thousands of times, and without bytecode each start compiles the package.
unit e2e test-serving test-newest test-keda changes: export PYTHONDONTWRITEBYTECODE :=

test: lint unit e2e

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

unit: $(INSTALLED)
	$(BIN)/pytest -q

e2e: $(INSTALLED)
	$(BIN)/python -m tools.toolchain
	$(BIN)/pytest $(E2E_OPTIONS) tests/e2e

test-serving: $(INSTALLED)
	$(BIN)/python -m tools.serving.sandbox
	$(BIN)/pytest $(SERVING_OPTIONS) tests/serving -m "not only_for_the_table"

test-newest: $(INSTALLED)
	$(BIN)/python -m tools.toolchain
	newest=$$($(BIN)/python -m tools.newest_cli) && \
		PATH="$$newest:$$PATH" $(BIN)/pytest $(E2E_OPTIONS) tests/newest tests/e2e

test-keda: $(INSTALLED)
	$(BIN)/python -m tools.serving.sandbox
	$(BIN)/pytest $(SERVING_OPTIONS) -n 0 tests/serving/keda

changes: $(INSTALLED)
	$(BIN)/python -m tools.serving.sandbox
	$(BIN)/pytest $(SERVING_OPTIONS) -n 0 tests/serving/test_adoption.py tests/serving/test_changes.py

bench: $(INSTALLED)
	$(BIN)/python -m tools.bench $(PARTS)

agreement: $(INSTALLED)
	$(BIN)/python -m tools.agreement $(CASES)

vllm-flags: $(INSTALLED)
	$(BIN)/python -m tools.agreement.vllm_tables

sglang-flags: $(INSTALLED)
	$(BIN)/python -m tools.agreement.sglang_tables

estimates: $(INSTALLED)
	$(BIN)/python -m tools.agreement.estimates

generate: $(INSTALLED)
	$(BIN)/python -m tools.generate

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@echo "Installing the Python packages into .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]' >&2
	@touch $@
