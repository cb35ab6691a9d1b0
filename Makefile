PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/ready

.PHONY: repro demo small medium paper setup test test-slow lint benchmark

repro: $(READY)
	.venv/bin/dvc repro

demo small medium paper: $(READY)
	.venv/bin/python stages/select_scale.py $@
	.venv/bin/dvc repro

setup: $(READY)

test: $(READY)
	.venv/bin/pytest -n auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: $(READY)
	.venv/bin/pytest -n 2 --dist worksteal -m slow

lint: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: $(READY)
	.venv/bin/python -m benchmarks

$(READY): pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint constraints.txt --editable ".[dvc,cluster,dev]"
	touch $@
