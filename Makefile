PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generate bench

demo: .venv/.installed
	$(BIN)/wikigraph build examples/wiki -o graph.ttl

# Compiled first, or where Python writes no bytecode every command that a test runs would do that again.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n auto $(if $(SLOW),--slow)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: .venv/.installed
	$(BIN)/python scripts/generate.py

bench: .venv/.installed
	$(BIN)/python benchmarks/run.py $(PAGES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
