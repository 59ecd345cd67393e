PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
SOURCE := shared $(wildcard p[0-9][0-9]_*) benchmarks
# Running it also rules out a pyenv shim that has no uv behind it.
UV := $(shell uv --version >/dev/null 2>&1 && echo uv || echo .uv/bin/uv)
OWN_UV := $(filter .uv/%,$(UV))
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header requirements.in

.PHONY: demo test test-live test-real test-service test-install lint bench lock check-lock

demo: $(READY)
	$(BIN)/python -m p02_quickstart --offline

test: $(READY)
	$(BIN)/python -m pytest -q -n auto --dist worksteal

test-live: $(READY)
	$(BIN)/python -m pytest -q --live -m live

test-real: $(READY)
	$(BIN)/python -m pytest -q --real -m real

test-service: $(READY)
	$(BIN)/python -m pytest -q --service -m service

test-install: $(READY)
	UV=$(UV) $(BIN)/python -m pytest -q --install -m install

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE)
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks

lock: | $(OWN_UV)
	$(COMPILE) --output-file requirements-lock.txt $(ARGS)

check-lock: $(READY)
	cp requirements-lock.txt $(VENV)/lock.txt
	$(COMPILE) --output-file $(VENV)/lock.txt
	diff requirements-lock.txt $(VENV)/lock.txt
	$(UV) pip check --python $(VENV)

$(READY): requirements-lock.txt | $(OWN_UV)
	test -x $(BIN)/python || $(UV) venv --quiet --python $(PYTHON) $(VENV)
	$(UV) pip sync --quiet --compile-bytecode --python $(VENV) requirements-lock.txt
	touch $@

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv
