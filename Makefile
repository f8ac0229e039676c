PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/.installed
	$(BIN)/python -m kg_pipeline --input examples/corpus
	$(BIN)/python -m kg_pipeline query \
	  'MATCH (c:Organization)-[r:FOUNDED_BY]->(p:Person) RETURN c.name AS company, p.name AS founder, r.confidence AS confidence ORDER BY company, founder'

test: .venv/.installed
	$(BIN)/python -m pytest

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
