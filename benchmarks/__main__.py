"""Prints the table of docs/speed.md. Name workloads to time only those."""

import math
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
import typer

from benchmarks import baselines, ours
from benchmarks.workloads import WORKLOADS, Workload, photographs
from skipbench.execution.machine import Machine, detect
from skipbench.report.tables import Table
from skipbench.studies.registry import STUDIES

ENCODER, ENCODER_MULTIPLY_ADDS, ENCODED_IMAGES = "resnet50.tv_in1k", 4.09e9, 320
# A GPU would finish a CPU's epoch in a blink.
GPU_FACTOR = 20


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new interpreter, so that no setting of ours reaches a baseline."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def training(workload: Workload, folder: Path, machine: Machine) -> tuple[float, float, float, float]:
    """Samples a second of the baseline and of ours, our start-up seconds, and operations a sample."""
    study, settings = STUDIES[workload.study], workload.settings
    larger = machine.device_type == "cuda" and workload.study != "trophic"
    samples = workload.samples * (GPU_FACTOR if larger else 1)
    inputs = workload.make(folder, samples)
    plain = alone(workload.baseline, settings, inputs, torch.device(machine.slots[0]))
    seeds = min(study.most_stacked_seeds, math.ceil(settings.seeds / len(machine.slots)))
    start = time.perf_counter()
    seconds = max(ours.on_every_worker(machine, partial(ours.epoch, study, settings, inputs, seeds)))
    # A step is three passes of two operations a multiply-add, and the test is one pass over a fifth as many.
    operations = 2 * (3 + 1 / 5) * study.cost(settings, samples).multiply_adds
    start_up = time.perf_counter() - start - seconds
    return samples / plain, samples * seeds * len(machine.slots) / seconds, start_up, operations


def extraction(folder: Path, machine: Machine) -> tuple[float, float, float, float]:
    device = torch.device(machine.slots[0])
    count = ENCODED_IMAGES * (GPU_FACTOR if device.type == "cuda" else 1)
    images = photographs(folder, count)
    plain = alone(baselines.features, ENCODER, folder / "train", device)
    seconds, start_up = alone(ours.features, ENCODER, replace(images, files=images.files[:count]), device)
    return count / plain, count / seconds, start_up, 2 * ENCODER_MULTIPLY_ADDS


def main(names: list[str] = typer.Argument(None)) -> None:  # noqa: B008
    timers = {name: partial(training, each) for name, each in WORKLOADS.items()} | {"features": extraction}
    if unknown := set(names or ()) - timers.keys():
        raise typer.BadParameter(f"{', '.join(unknown)}: choose from {', '.join(timers)}")
    machine, rows = detect(), []
    for name in names or timers:
        # Measured beside each workload, since a shared machine's speed drifts.
        peak = sum(ours.on_every_worker(machine, ours.matrix_multiply_rate))
        with tempfile.TemporaryDirectory() as folder:
            plain, fast, start_up, operations = timers[name](Path(folder), machine)
        rows.append(
            {
                "Work": name,
                "Baseline (samples/s)": round(plain),
                "Ours (samples/s)": round(fast),
                "Ratio": fast / plain,
                "Matrix-multiply rate (GFLOPS)": round(peak / 1e9),
                "Our share of it (%)": round(100 * fast * operations / peak),
                "Start-up and compiling (s)": round(start_up),
            }
        )
        print(f"{name}: {fast / plain:.2f} times the baseline", flush=True)
    print(f"\n{len(machine.slots)} workers on {machine.device_type}, torch {torch.__version__}\n")
    print(Table("", "", rows).markdown())


if __name__ == "__main__":
    typer.run(main)
