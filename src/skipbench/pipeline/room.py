"""The disk and the card memory that a job needs, by count, and whether this machine has them."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from skipbench.data.download import Remote
from skipbench.data.places import nearest_existing
from skipbench.data.source import is_whole
from skipbench.execution.cost import Cost
from skipbench.execution.machine import Machine
from skipbench.pipeline.configs import Config
from skipbench.pipeline.probe import Planned
from skipbench.pipeline.standing import Standing
from skipbench.training.rows import SHARE_OF_A_CARD
from skipbench.units import size

# Nearly six times the largest network of any poster, and 24 GB with its gradients and optimiser.
MOST_WEIGHTS = 2 * 10**9
# A checkpoint is up to three times the weights, and the next is written beside it.
WEIGHTS_A_CHECKPOINT = 6
# For CUDA itself, and for memory that lies between tensors.
SHARE_OF_A_CARD_KEPT = 0.2


@dataclass(frozen=True)
class Room:
    """In bytes. `card` is what the `largest` run or probe needs without its data, which can be streamed."""

    data: int
    store: int
    card: int
    largest: str

    def __str__(self) -> str:
        return (
            f"It needs about {size(self.data + self.store)} of disk: {size(self.data)} for data and "
            f"{size(self.store)} for weights and checkpoints. On a GPU it needs {size(self.card)} of memory "
            f"({self.largest}), and holds data in up to {SHARE_OF_A_CARD:.0%} of the card besides."
        )


def needed(
    to_do: Counter[Config],
    costs: dict[Config, Cost],
    probes: list[Planned],
    downloads: set[Remote],
    workers: int,
) -> Room:
    arrays, prepared = dict[str, int](), set[str]()
    for config, cost in costs.items():
        arrays |= cost.arrays
        if config.sources and not config.error and all(map(is_whole, config.inputs.values())):
            prepared |= cost.arrays.keys()
    # An archive stays beside what is unpacked from it.
    data = sum(
        10**6 * each.megabytes * (1 + each.name.endswith((".zip", ".tar.gz", ".tgz"))) for each in downloads
    )
    data += sum(count for name, count in arrays.items() if name not in prepared)
    weights = sorted(
        (cost.weight_bytes for config, cost in costs.items() for _ in range(to_do[config])), reverse=True
    )
    card = {str(config): cost.card_bytes for config, cost in costs.items()}
    for plan in probes:
        if joined := sorted(
            (costs[each] for each in plan.configs if each in costs), key=lambda c: c.card_bytes
        ):
            name = f"{plan.experiment}/{plan.probe.config}"
            card[name] = joined[-1].card_bytes + sum(each.weight_bytes for each in joined[:-1])
    largest = max(card, key=lambda name: card[name], default="")
    return Room(
        data, sum(weights) + WEIGHTS_A_CHECKPOINT * sum(weights[:workers]), card.get(largest, 0), largest
    )


def shortfalls(room: Room, standing: Standing) -> list[str]:
    """Why the job cannot start here."""
    machine, workspace = standing.machine, standing.project.workspace
    found = [machine.unusable_card] if machine.unusable_card and not workspace.generated else []
    if 0 < machine.card_bytes < room.card:
        found.append(
            f"{room.largest} needs {size(room.card)} of card memory, and a worker here has "
            f"{size(machine.card_bytes)}. Use fewer workers or a smaller batch, or leave it out with `only`"
        )
    disks: dict[int, tuple[Path, int]] = {}
    for folder, count in [(workspace.data, room.data), (workspace.store, room.store)]:
        disk = nearest_existing(folder).stat().st_dev
        disks[disk] = folder, count + disks.get(disk, (folder, 0))[1]
    for folder, count in disks.values():
        if count > (free := shutil.disk_usage(nearest_existing(folder)).free):
            found.append(
                f"The job needs {size(count)} on the disk of {folder}, which has {size(free)} free. "
                "Make room, link data or .runs to another disk, or run fewer experiments or one --shard"
            )
    return found


def runs_that_fit(cost: Cost, machine: Machine) -> int:
    """On one card at once, beside the data that they share."""
    data = min(sum(cost.arrays.values()), SHARE_OF_A_CARD * machine.card_bytes)
    return int(((1 - SHARE_OF_A_CARD_KEPT) * machine.card_bytes - data) // cost.card_bytes)
