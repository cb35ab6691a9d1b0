"""Passes many image files through a trained network."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from loky import cpu_count
from PIL import Image
from torch import Tensor, nn

from skipbench.execution.acceleration import can_compile, compiled
from skipbench.execution.process import configure

LEAST_VIEWS_COMPILED = 4_000


class Encoder:
    """From image files to [image, view, feature]. It expects so many `images`, each of so many `views`."""

    def __init__(
        self,
        network: nn.Module,
        preprocess: Callable[[Image.Image], Tensor],
        read: Callable[[Path], Image.Image],
        views: int,
        images: int,
        device: torch.device,
    ) -> None:
        configure(device)
        self.device, self.preprocess, self.read = device, preprocess, read
        self.batch_size = max(1, (64 if device.type == "cuda" else 4) // views)
        self.network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if images * views >= LEAST_VIEWS_COMPILED and can_compile(device):
            # Freezing folds the batch norms into the convolutions, and lays the weights out once.
            with torch._inductor.config.patch(freezing=True):
                self.network = compiled(self.network)
                self._encode([Image.new("RGB", (256, 256))])

    def __call__(self, paths: list[Path]) -> np.ndarray:
        batches = [paths[first : first + self.batch_size] for first in range(0, len(paths), self.batch_size)]
        # One single-threaded batch a core: faster than sharing each batch, and the same at any core count.
        threads = min(cpu_count(), 8) if self.device.type == "cuda" else cpu_count()
        with ThreadPoolExecutor(threads, initializer=torch.set_flush_denormal, initargs=(True,)) as pool:
            return np.concatenate(
                list(pool.map(lambda batch: self._encode([*map(self.read, batch)]), batches))
            )

    @torch.no_grad()
    def _encode(self, images: list[Image.Image]) -> np.ndarray:
        """A short batch is filled up, since compiled code takes one shape."""
        views = [self.preprocess(image) for image in images]
        batch = torch.stack(views + views[:1] * (self.batch_size - len(views))).to(self.device)
        features = self.network(batch.flatten(0, 1).contiguous(memory_format=torch.channels_last))
        return features.unflatten(0, batch.shape[:2])[: len(images)].cpu().numpy()
