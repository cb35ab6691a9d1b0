"""Prints the table of docs/speed.md. Name workloads to time only those."""

import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import typer

from benchmarks import ours, plain, tuned
from benchmarks.workloads import WORKLOADS, Workload, photographs
from skipbench.execution.acceleration import EAGER
from skipbench.execution.machine import Machine, detect
from skipbench.report.tables import Table
from skipbench.studies.registry import STUDIES

ENCODER, ENCODER_MULTIPLY_ADDS, ENCODED_IMAGES = "resnet50.tv_in1k", 4.09e9, 160
# A GPU would finish a CPU's epoch in a blink.
GPU_FACTOR = 20
Rates = dict[str, float]


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new interpreter, so that no setting of ours reaches a baseline."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def on_every_slot(machine: Machine, work: Callable[..., float]) -> list[float]:
    """The results of `work(barrier, device)`, each in a new interpreter."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(len(machine.slots), context) as pool:
        together = partial(work, manager.Barrier(len(machine.slots)))
        return list(pool.map(together, map(torch.device, machine.slots)))


def training(workload: Workload, folder: Path, machine: Machine) -> tuple[Rates, float]:
    """Each side's samples a second, and the operations a sample."""
    study, settings, on_card = STUDIES[workload.study], workload.settings, machine.device_type == "cuda"
    samples = workload.samples * (GPU_FACTOR if on_card and study.name != "trophic" else 1)
    inputs = workload.make(folder, samples)
    script = study.name, settings, inputs
    rates = {"plain": samples / alone(plain.seconds, *script, torch.device(machine.slots[0]))}
    precisions = ["float32", *[machine.fastest_precision] * hasattr(settings, "precision")]
    seeds = min(settings.seeds, study.most_stacked_seeds)
    method = study.fastest(settings) if on_card else EAGER
    for precision in dict.fromkeys(precisions):
        seconds = on_every_slot(machine, partial(tuned.seconds, *script, precision == "bfloat16"))
        rates[f"tuned {precision}"] = samples * len(seconds) / max(seconds)
    seconds = ours.on_every_worker(machine, partial(ours.epoch, *script, seeds, precisions[-1], method))
    rates["ours"] = samples * seeds * method.sharing * len(seconds) / max(seconds)
    # A step is three passes of two operations a multiply-add, and the test is one pass over a fifth as many.
    return rates, 2 * (3 + 1 / 5) * study.cost(settings, None).multiply_adds


def extraction(folder: Path, machine: Machine) -> tuple[Rates, float]:
    device = torch.device(machine.slots[0])
    count = ENCODED_IMAGES * (GPU_FACTOR if device.type == "cuda" else 1)
    images = photographs(folder, count)
    seconds = {
        "plain": alone(plain.features, ENCODER, folder / "train", device),
        "ours": alone(ours.features, ENCODER, replace(images, files=images.files[:count]), device),
    }
    return {side: count / each for side, each in seconds.items()}, 2 * ENCODER_MULTIPLY_ADDS


def main(names: list[str] = typer.Argument(None)) -> None:  # noqa: B008
    timers = {name: partial(training, each) for name, each in WORKLOADS.items()} | {"features": extraction}
    if unknown := set(names or ()) - timers.keys():
        raise typer.BadParameter(f"{', '.join(unknown)}: choose from {', '.join(timers)}")
    machine, rows = detect(), []
    peak = sum(ours.on_every_worker(machine, ours.matrix_multiply_rate))
    print(f"{len(machine.slots)} workers on {machine.device_type}, torch {torch.__version__}")
    print(
        f"Ours is in {machine.fastest_precision}. Float32 products reach {peak / 1e9:,.0f} GFLOPS", flush=True
    )
    for name in names or timers:
        with tempfile.TemporaryDirectory() as folder:
            rates, operations = timers[name](Path(folder), machine)
        fast = rates.pop("ours")
        ratios = {f"Times {side}": fast / rate for side, rate in rates.items()}
        share = round(100 * fast * operations / peak)
        rows.append({"Work": name, "Ours (samples/s)": round(fast), **ratios, "Share of the rate (%)": share})
        print(
            f"{name}: {fast:,.0f} a second;",
            *(f"{x:.2f} {side.lower()};" for side, x in ratios.items()),
            flush=True,
        )
    print("\n" + Table("", "", rows).markdown())


if __name__ == "__main__":
    typer.run(main)
