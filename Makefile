PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.txt --editable

.PHONY: demo setup test lint

demo: .venv/core
	$(BIN)/retrorise demo

setup: .venv/everything

# The tests' networks are small, and on a busy machine their threads only wait for each other.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/everything: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) ".[retro,desktop,tensorforce,gradients,cluster,dev]"
	touch $@ .venv/core
