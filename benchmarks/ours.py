"""Times skipbench's own path, as a long run takes it, with every worker of the machine busy."""

import time
from pathlib import Path
from typing import Any

import torch

from skipbench.data.source import Source
from skipbench.execution.acceleration import Method, speed_up
from skipbench.execution.sharing import HandOver, take_turns
from skipbench.studies.highway import features as extraction
from skipbench.studies.registry import STUDIES
from skipbench.training.loop import train


def epoch(
    name: str,
    settings: Any,
    inputs: dict[str, Path],
    seeds: int,
    precision: str,
    method: Method,
    barrier: Any,
    device: torch.device,
) -> float:
    """The seconds in which each run that shares the device has done a short epoch and its test."""
    study = STUDIES[name]

    def run(hand_over: HandOver) -> tuple[float, float]:
        task = study.task(settings, list(range(seeds)), inputs, device)
        step, _ = speed_up(task, study.accelerate, precision, method)
        epochs = train(task, before_step=hand_over, step=step)
        if device.type == "cuda":
            next(epochs)
            hand_over()  # So that every run has had its first test before the clock starts.
        else:
            step(*next(task.batches(1)))
        barrier.wait()
        start = time.perf_counter()
        next(epochs)
        return start, time.perf_counter()

    starts, ends = zip(*take_turns([run] * method.sharing, device), strict=True)
    return max(ends) - min(starts)


def matrix_multiply_rate(precision: str, barrier: Any, device: torch.device) -> float:
    """Operations a second on large matrices: the best of several tries, by the best library."""
    size = 2048 if device.type == "cpu" else 8192
    matrix, rates = torch.randn(size, size, device=device, dtype=getattr(torch, precision)), []
    for left in [matrix, *([matrix.to_mkldnn()] if device.type == "cpu" else [])] * 6:
        barrier.wait()
        start = time.perf_counter()
        torch.nn.functional.linear(left, matrix).to_dense()[0, 0].item()
        rates.append(2 * size**3 / (time.perf_counter() - start))
    return max(rates)


def features(name: str, images: Source, barrier: Any, device: torch.device) -> float:
    encode = extraction.encoder(name, False, "centre", device, images=10**6)
    encode(images.paths[:1])
    barrier.wait()
    start = time.perf_counter()
    encode(images.paths)
    return time.perf_counter() - start
