PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check

KERNELS = setup.py $(wildcard whoosh_tfidf/kernels/*.py)
FRONT_ENDS = $(addprefix tests/,cli evaluation integrations server sources)
CORE_TESTS = $(filter-out $(FRONT_ENDS),$(patsubst %/__init__.py,%,$(wildcard tests/*/__init__.py)))

.PHONY: demo test test-source test-checked test-browser test-pythons test-lowest test-forks \
        test-installs

demo: $(VENV)/.core $(VENV)/.kernels
	$(BIN)/python demo_index/demo.py

test: $(VENV)/.extra-test $(VENV)/.kernels
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

test-source: $(VENV)/.extra-test $(VENV)/.extra-frames
	WHOOSH_TFIDF_KERNELS=source $(BIN)/pytest -n auto

# A kernel that cannot raise reports a bad index as an unraisable exception.
test-checked: $(VENV)/.extra-test
	WHOOSH_TFIDF_KERNELS=checked $(INSTALL) --no-deps --editable .
	WHOOSH_TFIDF_KERNELS=checked $(BIN)/pytest -n auto \
	  -W error::pytest.PytestUnraisableExceptionWarning $(CORE_TESTS)

# Needs `chromium` on PATH.
test-browser: $(VENV)/.extra-test $(VENV)/.extra-browser $(VENV)/.kernels
	$(BIN)/pytest -m browser tests/server

# Needs python3.11 to python3.14 on PATH.
test-pythons:
	for version in 3.11 3.12 3.13 3.14; do \
	  $(MAKE) test PYTHON=python$$version VENV=.venv-$$version || exit 1; \
	done

# Pins each lower bound in pyproject.toml. The oldest wheels are for the oldest Python, and the
# oldest Starlette's test client needs httpx.
test-lowest: export PIP_CONSTRAINT = .venv-lowest/pins.txt
test-lowest: export PIP_BUILD_CONSTRAINT = .venv-lowest/pins.txt
test-lowest:
	python3.11 -m venv --clear .venv-lowest
	grep -Eo '[A-Za-z0-9_-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/' > $(PIP_CONSTRAINT)
	.venv-lowest/bin/pip install --quiet --editable ".[test]" httpx
	.venv-lowest/bin/pytest -n auto

test-forks: test-fork-whoosh-reloaded test-fork-whoosh3

test-fork-%:
	$(PYTHON) -m venv --clear .venv-$*
	.venv-$*/bin/pip install --quiet --editable ".[zh]" hypothesis pytest pytest-xdist
	.venv-$*/bin/pip uninstall --quiet --yes Whoosh
	.venv-$*/bin/pip install --quiet $*
	.venv-$*/bin/pytest -n auto $(CORE_TESTS)

# Installs the last commit.
test-installs: $(VENV)/.extra-test $(VENV)/.kernels
	$(BIN)/pytest -m installs tests/test_installs.py

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@ $(VENV)/.kernels

$(VENV)/.extra-%: $(VENV)/.core
	$(INSTALL) --editable ".[$*]"
	touch $@

# Through pip, which fetches a compiler if the machine has none.
$(VENV)/.kernels: $(KERNELS) | $(VENV)/.core
	$(INSTALL) --no-deps --editable .
	touch $@
