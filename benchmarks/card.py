"""Checks a GPU in under eight minutes, and writes to one file as it goes: `make check-card`."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import typer

from skipbench.errors import UserError, plain_errors
from skipbench.execution.machine import detect

SECONDS = 460
# Each part's command, and the share of the time by which it must have ended.
PARTS = {
    "The GPU tests": (["pytest", "-m", "cuda", "-n", "4", "-q", "tests/execution"], 0.25),
    "A profile of each step": (["benchmarks.profiles"], 0.35),
    "The benchmark": (["benchmarks"], 1.0),
}


def run_part(module: list[str], seconds: float, file: IO[str]) -> str:
    command = [sys.executable, "-u", "-m", *module]
    with subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True) as part:
        try:
            return "FAILED" if part.wait(max(0, seconds)) else "passed"
        except subprocess.TimeoutExpired:
            return "cut short"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(part.pid, signal.SIGKILL)


@plain_errors()
def main(out: Path = Path("card-check.txt"), device: str = "cuda", seconds: int = SECONDS) -> None:
    start, outcomes = time.monotonic(), {}
    os.environ["SKIPBENCH_DEVICE"] = detect(device).slots[0]
    out.write_text("")
    with out.open("a") as file:
        for title, (module, share) in PARTS.items():
            print(f"\n# {title}\n", file=file, flush=True)
            outcomes[title] = run_part(module, start + share * seconds - time.monotonic(), file)
            for stream in (file, sys.stdout):
                print(f"{title}: {outcomes[title]}", file=stream, flush=True)
    if "FAILED" in outcomes.values():
        raise UserError(f"A part failed. {out} has its output")
    print(f"Wrote {out}")


if __name__ == "__main__":
    typer.run(main)
