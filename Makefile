PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-browser test-forks test-installs test-pythons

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

# Needs python3.11, python3.12 and python3.13 on PATH.
test-pythons:
	for version in 3.11 3.12 3.13; do \
	  $(MAKE) test PYTHON=python$$version VENV=.venv-$$version || exit 1; \
	done

test-forks: test-fork-whoosh-reloaded test-fork-whoosh3

test-fork-%:
	$(PYTHON) -m venv --clear .venv-$*
	.venv-$*/bin/pip install --quiet --editable ".[zh]" hypothesis pytest pytest-xdist
	.venv-$*/bin/pip uninstall --quiet --yes Whoosh
	.venv-$*/bin/pip install --quiet $*
	.venv-$*/bin/pytest -n auto $(addprefix tests/,analysis ranking search storage writing collection)

# Installs the last commit.
test-installs: $(VENV)/.extra-test
	$(BIN)/pytest -m installs tests/test_installs.py

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extra-%: $(VENV)/.core
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
