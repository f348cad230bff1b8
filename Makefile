PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint bench

demo: $(BIN)/tenpast
	$(BIN)/tenpast demo --stay

test: $(VENV)/dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/dev $(VENV)/bench
	$(BIN)/python -m benchmarks

$(BIN)/tenpast: pyproject.toml | $(BIN)/pip
	$(INSTALL) .

$(VENV)/dev $(VENV)/bench: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[$(@F)]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
