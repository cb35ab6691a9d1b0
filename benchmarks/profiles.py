"""Where each study's eager step spends its time: `python -m benchmarks.profiles`."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import torch
from torch.profiler import profile

from benchmarks.workloads import WORKLOADS
from skipbench.execution.acceleration import EAGER, speed_up
from skipbench.execution.machine import detect
from skipbench.execution.process import configure
from skipbench.studies.registry import STUDIES

PROFILED, STEPS, ROWS = ("resnet20_2", "highway", "trophic_author"), 2, 12


def show(name: str, folder: Path, device: torch.device, precision: str) -> None:
    workload = WORKLOADS[name]
    study = STUDIES[workload.study]
    task = study.task(workload.settings, [0], workload.make(folder, workload.samples), device)
    step, batches = speed_up(task, study.accelerate, precision, EAGER)[0], cycle(task.batches(1))
    step(*next(batches)).tolist()
    with profile() as profiler:
        for batch in islice(batches, STEPS):
            step(*batch).tolist()
    order = "self_device_time_total" if device.type == "cuda" else "self_cpu_time_total"
    print(
        f"{name}, {STEPS} steps", profiler.key_averages().table(order, row_limit=ROWS), sep="\n", flush=True
    )


if __name__ == "__main__":
    machine = detect()
    configure(device := torch.device(machine.slots[0]))
    for name in PROFILED:
        with tempfile.TemporaryDirectory() as folder:
            show(name, Path(folder), device, machine.fastest_precision)
