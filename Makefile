PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-browser

demo: $(VENV)/.core
	$(BIN)/python demo_index/demo.py

test: $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

# Needs `chromium` on PATH.
test-browser: $(VENV)/.extra-test $(VENV)/.extra-browser
	$(BIN)/pytest -m browser tests/server

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extra-%: $(VENV)/.core
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
