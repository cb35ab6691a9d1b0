"""A prepared image set on the device, and the views of it that training and testing take."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from skipbench.data.splits import about, cap
from skipbench.errors import UserError
from skipbench.studies.multipath.settings import Settings
from skipbench.training.rows import Rows

# The usual channel means and deviations of the training sets.
CIFAR_COLOURS = [[0.4914, 0.4822, 0.4465], [0.2470, 0.2435, 0.2616]]
IMAGENET_COLOURS = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]
CIFAR_SIDE, SHIFT = 32, 4


class View:
    """How stored pixels become a network's input.

    Images that come at one `side`, as CIFAR's and IDX files' do, are used whole and shifted in training.
    Others are stored a little larger than the crop, which is cut from them.
    """

    def __init__(self, settings: Settings, side: int, device: torch.device) -> None:
        side = CIFAR_SIDE if settings.is_cifar else side
        if side and "image_size" in settings.model_fields_set and settings.image_size != side:
            raise UserError(
                f"image_size cannot change: the images of {settings.dataset} are {side} pixels a side"
            )
        self.crop, self.stored_size = side or settings.crop, side or settings.stored_size
        self.padding = SHIFT if side else 0
        colours = CIFAR_COLOURS if settings.is_cifar else IMAGENET_COLOURS
        self.mean, self.deviation = 255 * torch.tensor(colours).to(device)

    def normalise(self, pixels: Tensor) -> Tensor:
        """From [image, row, column, colour] bytes to a channels-last batch."""
        return ((pixels - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def centre(self, pixels: Tensor) -> Tensor:
        margin = (pixels.shape[1] - self.crop) // 2
        return self.cut(pixels, margin, margin)

    def cut(self, pixels: Tensor, top: int, left: int) -> Tensor:
        return pixels[:, top : top + self.crop, left : left + self.crop]

    def ten_crops(self, pixels: Tensor) -> list[Tensor]:
        ends = (0, pixels.shape[1] - self.crop)
        upright = [self.centre(pixels), *(self.cut(pixels, top, left) for top in ends for left in ends)]
        return upright + [crop.flip(2) for crop in upright]


class Images(View):
    def __init__(self, settings: Settings, folder: Path, device: torch.device) -> None:
        super().__init__(settings, about(folder).get("side", 0), device)
        self.settings, self.device = settings, device
        self.classes: list[str] = about(folder)["classes"]
        self.pixels = {split: Rows([folder / f"{split}_images.npy"], device) for split in ("train", "test")}
        self.labels = {
            s: torch.from_numpy(np.load(folder / f"{s}_labels.npy")).to(device) for s in self.pixels
        }
        held = cap(len(self.pixels["train"]), round(settings.holdout * len(self.pixels["train"])))
        if settings.holdout and not len(held):
            raise UserError(
                f"holdout: {settings.holdout} of {len(self.pixels['train'])} training images is none"
            )
        rows = {"train": np.delete(np.arange(len(self.pixels["train"])), held), "holdout": held}
        # Each side's rows. The held-out ones lie among the training images.
        self.rows = {side: torch.from_numpy(each) for side, each in rows.items()}
        self.rows["test"] = torch.arange(len(self.pixels["test"]))

    def in_order(self, split: str) -> Iterator[Tensor]:
        """A split's uncropped pixels, a batch at a time."""
        pixels = self.pixels["test" if split == "test" else "train"]
        return (pixels[rows] for rows in self.rows[split].to(self.device).split(self.settings.batch_size))

    def test_batches(self, split: str = "test") -> Iterator[Tensor]:
        return (self.normalise(self.centre(pixels)) for pixels in self.in_order(split))
