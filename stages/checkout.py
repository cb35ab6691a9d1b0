"""Runs a stage with the code of the checkout that it lies in, which for a queued experiment is a copy."""

import os
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path


def exit_with(parent: int) -> None:
    """Killing dvc alone would leave its stage training. The workers in turn end with this process."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def run(stage: str) -> None:
    if find_spec("skipbench") is None:
        sys.exit(
            f"Error: {sys.executable} lacks skipbench. Use `make`, or first `source .venv/bin/activate`."
        )
    threading.Thread(target=exit_with, args=(os.getppid(),), daemon=True).start()
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
    from skipbench.errors import plain_errors
    from skipbench.pipeline import stages

    with plain_errors():
        getattr(stages, stage)()
