"""What belongs to the machine and not to an experiment: its devices, and how many runs go at once."""

import os
import re
from dataclasses import dataclass

from loky import cpu_count

from skipbench.errors import UserError
from skipbench.runs.cluster import survey

MOST_WORKERS = 1024


@dataclass(frozen=True)
class Machine:
    """`slots` has one device name for each run that may go at once, here or on the `scheduler`'s cluster.

    Data is always prepared here, on a device of the type `preparing`. `processors` counts the cores or GPUs
    behind the slots: runs that share one take turns on it.
    """

    slots: tuple[str, ...]
    preparing: str = "cpu"
    scheduler: str | None = None
    processors: int = 1

    @property
    def device_type(self) -> str:
        return self.slots[0].partition(":")[0]


def detect(device: str | None = None, workers: int | None = None, scheduler: str | None = None) -> Machine:
    """By default one run a GPU, or one a core where there is no GPU."""
    device = device or os.environ.get("SKIPBENCH_DEVICE")
    count = str(workers) if workers is not None else os.environ.get("SKIPBENCH_WORKERS")
    if count and not (count.isdecimal() and 1 <= int(count) <= MOST_WORKERS):
        raise UserError(f"--workers or SKIPBENCH_WORKERS must be from 1 to {MOST_WORKERS}, not '{count}'")
    if device and not re.fullmatch(r"cpu|cuda|cuda:\d+(,cuda:\d+)*", device):
        raise UserError(
            f"--device or SKIPBENCH_DEVICE must be cpu, cuda or like cuda:0,cuda:1, not '{device}'"
        )
    gpus = [] if device == "cpu" else _gpus()
    preparing = "cuda" if gpus else "cpu"
    if scheduler := scheduler or os.environ.get("SKIPBENCH_SCHEDULER"):
        threads, all_have_gpus = survey(scheduler)
        if device and device != "cpu" and not all_have_gpus:
            raise UserError(f"The device '{device}' was asked for, but a worker of {scheduler} has no GPU")
        if all_have_gpus and device != "cpu":
            return Machine(("cuda:0",) * sum(threads), preparing, scheduler, processors=len(threads))
        return Machine(("cpu",) * sum(threads), preparing, scheduler, processors=sum(threads))
    if device and device != "cpu":
        asked = gpus if device == "cuda" else device.split(",")
        if not asked or set(asked) - set(gpus):
            raise UserError(f"The device '{device}' was asked for, but torch sees {len(gpus)} GPUs")
        gpus = asked
    devices = gpus or ["cpu"] * cpu_count()
    slots = tuple(devices[n % len(devices)] for n in range(int(count or len(devices))))
    return Machine(slots, preparing, processors=len(set(slots)) if gpus else min(len(slots), len(devices)))


def _gpus() -> list[str]:
    import torch

    return [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
