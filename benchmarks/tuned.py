"""What an expert makes of the plain script in an hour.

Channels-last, the data on the device and a fused optimiser where torch has one. On a CPU, one single-threaded
process a core. On a GPU, one run at a time, with `cudnn.benchmark` and `torch.compile`'s CUDA graphs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from benchmarks import plain
from benchmarks.plain import Script
from skipbench.studies.multipath.images import View
from skipbench.studies.multipath.task import build_model
from skipbench.training.batches import crop_and_flip


@dataclass
class Augmented:
    view: View
    pixels: Tensor
    labels: Tensor
    batch_size: int

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        view, device = self.view, self.pixels.device
        slack = self.pixels.shape[1] + 2 * view.padding - view.crop
        for rows in torch.randperm(len(self.labels), device=device).split(self.batch_size):
            corners = torch.randint(slack + 1, (len(rows), 2), device=device)
            flips = torch.rand(len(rows), device=device) < 0.5
            crops = crop_and_flip(self.pixels[rows], view.crop, corners, flips, view.padding)
            yield view.normalise(crops), self.labels[rows]


def multipath(settings: Any, inputs: dict[str, Path], device: torch.device) -> Script:
    train, labels, test, test_labels = (
        torch.from_numpy(np.load(inputs["data"] / f"{split}_{kind}.npy")).to(device)
        for split in ("train", "test")
        for kind in ("images", "labels")
    )
    view, size = View(settings, 0, device), settings.batch_size
    model = build_model(settings, 10, settings.crop).to(device, memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=1e-4, fused=True)
    tested = plain.batched(size, view.normalise(view.centre(test)), test_labels)
    return Script(model, optimizer, cross_entropy, Augmented(view, train, labels, size), tested)


def seconds(
    study: str, settings: Any, inputs: dict[str, Path], bfloat16: bool, barrier: Any, device: torch.device
) -> float:
    torch.set_num_threads(1)
    torch.backends.cudnn.benchmark = True
    # The other two plain scripts have their data on the device already, and no fused optimiser to take.
    script = {"trophic": plain.trophic, "multipath": multipath, "highway": plain.highway}[study](
        settings, inputs, device
    )
    if device.type == "cuda":
        script.model.compile(mode="reduce-overhead")
    return plain.epoch(script, bfloat16, barrier.wait)
