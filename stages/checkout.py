"""Runs a stage with the code of the checkout that it lies in, which for a queued experiment is a copy."""

import sys
from importlib.util import find_spec
from pathlib import Path


def run(stage: str) -> None:
    if find_spec("skipbench") is None:
        sys.exit(
            f"Error: {sys.executable} lacks skipbench. Use `make`, or first `source .venv/bin/activate`."
        )
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
    from skipbench.errors import plain_errors
    from skipbench.pipeline import stages

    with plain_errors():
        getattr(stages, stage)()
