"""Prints the tables of docs/speed.md. Name workloads to time only those."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import typer
from loky import cpu_count

from benchmarks import ours, plain, tuned
from benchmarks.sides import Side, results
from benchmarks.workloads import WORKLOADS, Workload, photographs
from skipbench.execution.acceleration import EAGER
from skipbench.execution.machine import Machine, detect
from skipbench.report.tables import Table
from skipbench.studies.registry import STUDIES

ENCODER, ENCODER_MULTIPLY_ADDS, ENCODED_IMAGES = "resnet50.tv_in1k", 4.09e9, 160
# A GPU would finish a CPU's epoch in a blink.
GPU_FACTOR = 20
# A workload's sides each take a core and up to 5 GB of the card while they wait for their turn.
CORES_A_WORKLOAD, CARD_BYTES_A_WORKLOAD = 4, 16 * 10**9


@dataclass(frozen=True)
class Contest:
    """Each process of a side does so many `samples`, and ours does so for each of its `runs`."""

    sides: dict[str, Side]
    samples: int
    operations_a_sample: float
    precision: str = "float32"
    runs: int = 1


def training(workload: Workload, folder: Path, machine: Machine) -> Contest:
    study, settings, on_card = STUDIES[workload.study], workload.settings, machine.device_type == "cuda"
    samples = workload.samples * (GPU_FACTOR if on_card and study.name != "trophic" else 1)
    script = study.name, settings, workload.make(folder, samples)
    precision = machine.fastest_precision if hasattr(settings, "precision") else "float32"
    seeds = min(settings.seeds, study.most_stacked_seeds)
    method = study.fastest(settings) if on_card else EAGER
    sides = {
        "plain": Side(partial(plain.seconds, *script), fills_slots=False),
        **{
            f"tuned {x}": Side(partial(tuned.seconds, *script, x == "bfloat16"))
            for x in ("float32", precision)
        },
        "ours": Side(partial(ours.epoch, *script, seeds, precision, method), is_ours=True),
    }
    # A step is three passes of two operations a multiply-add, and the test is one pass over a fifth as many.
    operations = 2 * (3 + 1 / 5) * study.cost(settings, None).multiply_adds
    return Contest(sides, samples, operations, precision, seeds * method.sharing)


def extraction(folder: Path, machine: Machine) -> Contest:
    count = ENCODED_IMAGES * (GPU_FACTOR if machine.device_type == "cuda" else 1)
    images = photographs(folder, count)
    works = {
        "plain": partial(plain.features, ENCODER, folder / "train"),
        "ours": partial(ours.features, ENCODER, replace(images, files=images.files[:count])),
    }
    sides = {name: Side(work, fills_slots=False) for name, work in works.items()}
    return Contest(sides, count, 2 * ENCODER_MULTIPLY_ADDS)


def hold(contests: dict[str, Contest], machine: Machine) -> list[dict[str, Any]]:
    """A row for each. The rate of large products is measured beside them, in each precision."""
    sides = {
        ("products", each.precision): Side(partial(ours.matrix_multiply_rate, each.precision), is_ours=True)
        for each in contests.values()
    } | {(name, side): work for name, each in contests.items() for side, work in each.sides.items()}
    rates, peaks = defaultdict(dict), {}
    for (name, side), given in results(sides, machine):
        if not given:
            print(f"{name}, {side}: FAILED", flush=True)
        elif name == "products":
            peaks[side] = sum(given)
            print(f"Large {side} products reach {peaks[side] / 1e9:,.0f} GFLOPS", flush=True)
        else:
            runs = contests[name].runs if side == "ours" else 1
            rates[name][side] = contests[name].samples * runs * len(given) / max(given)
            print(f"{name}, {side}: {rates[name][side]:,.0f} samples a second", flush=True)
    if len(peaks) + sum(map(len, rates.values())) < len(sides):
        raise typer.Exit(1)
    return [row(name, contests[name], each, peaks) for name, each in rates.items()]


def row(name: str, contest: Contest, rates: dict[str, float], peaks: dict[str, float]) -> dict[str, Any]:
    fast = rates.pop("ours")
    return {
        "Work": name,
        "Precision": contest.precision,
        "Ours (samples/s)": round(fast),
        **{f"Times {side}": fast / rate for side, rate in rates.items()},
        "Share of the rate (%)": 100 * fast * contest.operations_a_sample / peaks[contest.precision],
    }


def main(names: list[str] = typer.Argument(None)) -> None:  # noqa: B008
    makers = {name: partial(training, each) for name, each in WORKLOADS.items()} | {"features": extraction}
    if unknown := set(names or ()) - makers.keys():
        raise typer.BadParameter(f"{', '.join(unknown)}: choose from {', '.join(makers)}")
    machine, names, rows = detect(), names or list(makers), []
    print(f"{len(machine.slots)} workers on {machine.device_type}, torch {version('torch')}", flush=True)
    at_once = max(1, min(cpu_count() // CORES_A_WORKLOAD, machine.card_bytes // CARD_BYTES_A_WORKLOAD))
    for first in range(0, len(names), at_once):
        with tempfile.TemporaryDirectory() as folder:
            some = names[first : first + at_once]
            rows += hold({x: makers[x](Path(tempfile.mkdtemp(dir=folder)), machine) for x in some}, machine)
    print("\n" + Table("", "", rows).markdown())


if __name__ == "__main__":
    typer.run(main)
