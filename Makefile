PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
READY := .venv/ready

.PHONY: repro demo small medium paper setup test test-slow lint benchmark check-card same-maths

repro: $(READY)
	.venv/bin/dvc repro

# These regenerate a scale: only runs trained on this machine count as done.
demo small medium paper: $(READY)
	.venv/bin/python stages/select_scale.py $@
	SKIPBENCH_REUSE=0 .venv/bin/dvc repro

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

same-maths: $(READY)
	.venv/bin/pytest -q tests/maths/test_golden.py -k golden_values
	.venv/bin/python tests/maths/enlist.py

benchmark: $(READY)
	.venv/bin/python -m benchmarks

check-card: $(READY)
	.venv/bin/python -m benchmarks.card

$(READY): pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint constraints.txt --editable ".[dvc,cluster,tensorboard,dev]"
	-git config merge.generated.driver true
	touch $@
