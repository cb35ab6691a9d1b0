"""Batches cut from data that is already on the device."""

import torch
from torch import Tensor
from torch.nn.functional import pad


def shuffled(count: int, batch_size: int, generator: torch.Generator) -> Tensor:
    """[step, batch] indices of one epoch. The remainder is left out, so that every batch has one shape."""
    steps = count // batch_size
    return torch.randperm(count, generator=generator)[: steps * batch_size].view(steps, batch_size)


def crop_and_flip(images: Tensor, size: int, corners: Tensor, flips: Tensor, padding: int = 0) -> Tensor:
    """Cuts a square from each [row, column, colour] image at its own corner, all in one gather."""
    if padding:
        images = pad(images, (0, 0, padding, padding, padding, padding))
    span = torch.arange(size, device=images.device)
    rows = corners[:, :1] + span
    columns = corners[:, 1:] + torch.where(flips[:, None], size - 1 - span, span)
    each = torch.arange(len(images), device=images.device)
    return images[each[:, None, None], rows[:, :, None], columns[:, None, :]]
