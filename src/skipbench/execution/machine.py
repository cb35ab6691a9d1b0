"""What belongs to the machine and not to an experiment: its devices, and how many runs go at once."""

import os
import re
from dataclasses import dataclass, replace

from loky import cpu_count

from skipbench.errors import UserError
from skipbench.execution import cards
from skipbench.execution.cluster import survey
from skipbench.execution.precision import has_bfloat16

MOST_WORKERS = 1024


@dataclass(frozen=True)
class Machine:
    """`slots` has one device name for each run that may go at once, here or on the `scheduler`'s cluster.

    Data is always prepared here, on the device `preparing`. `processors` counts the cores or GPUs
    behind the slots: runs that share one take turns on it.
    """

    slots: tuple[str, ...]
    preparing: str = "cpu"
    scheduler: str | None = None
    processors: int = 1
    # A run's threads on a CPU; by default one, or more where cores would stand idle.
    threads: int | None = None
    # The memory that a slot has of its card, where that is known.
    card_bytes: int = 0
    # Why the slots are CPUs, though the machine has a card and the user did not ask for them.
    unusable_card: str | None = None

    @property
    def fastest_precision(self) -> str:
        """What `precision: auto` chooses. A cluster's workers may differ, and all have float32."""
        return "bfloat16" if not self.scheduler and all(map(has_bfloat16, self.slots)) else "float32"

    @property
    def device_type(self) -> str:
        return self.slots[0].partition(":")[0]


def detect(
    device: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
) -> Machine:
    """By default one run a GPU, or one a core where there is no GPU."""
    threads = _count(threads, "threads")
    return replace(_devices(device, _count(workers, "workers"), scheduler, threads or 1), threads=threads)


def _count(given: int | None, name: str) -> int | None:
    variable = f"SKIPBENCH_{name.upper()}"
    text = os.environ.get(variable) if given is None else str(given)
    if text and not (text.isdecimal() and 1 <= int(text) <= MOST_WORKERS):
        raise UserError(f"--{name} or {variable} must be from 1 to {MOST_WORKERS}, not '{text}'")
    return int(text) if text else None


def _devices(device: str | None, count: int | None, scheduler: str | None, threads_a_run: int) -> Machine:
    device = device or os.environ.get("SKIPBENCH_DEVICE")
    if device and not re.fullmatch(r"cpu|cuda|cuda:\d+(,cuda:\d+)*", device):
        raise UserError(
            f"--device or SKIPBENCH_DEVICE must be cpu, cuda or like cuda:0,cuda:1, not '{device}'"
        )
    gpus = [] if device == "cpu" else cards.usable()
    preparing = gpus[0] if gpus else "cpu"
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
            why = f"torch sees {len(gpus)} GPUs" + (
                "" if gpus else f". {cards.why_unusable() or ''}".rstrip(". ")
            )
            raise UserError(f"The device '{device}' was asked for, but {why}")
        gpus = asked
    devices = gpus or ["cpu"] * max(1, cpu_count() // threads_a_run)
    slots = tuple(devices[n % len(devices)] for n in range(count or len(devices)))
    if gpus:
        least = min(cards.memory(card) // slots.count(card) for card in slots)
        return Machine(slots, slots[0], processors=len(set(slots)), card_bytes=least)
    unusable = None if device else cards.why_unusable()
    return Machine(slots, processors=min(len(slots), len(devices)), unusable_card=unusable)
