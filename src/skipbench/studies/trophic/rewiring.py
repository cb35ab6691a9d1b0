"""Global prune-and-regrow: moves weights to where the gradient asks for them, and keeps their number."""

from collections.abc import Sequence

import torch
from torch import Tensor


@torch.no_grad()
def rewire(
    weights: Sequence[Tensor], masks: Sequence[Tensor], gradients: Sequence[Tensor], count: int
) -> None:
    """Prunes the `count` least active weights of the whole network, then activates as many at zero.

    Those activated are the inactive positions with the largest gradients, the ones just pruned among them.
    """
    weight, mask, gradient = (torch.cat([t.flatten() for t in part]) for part in (weights, masks, gradients))
    active = mask.bool()
    count = min(count, int(active.sum()))
    # Stable sorts, so that ties fall the same way on every device.
    active[weight.abs().masked_fill(~active, torch.inf).argsort(stable=True)[:count]] = False
    weight *= active
    active[gradient.abs().masked_fill(active, -1).argsort(descending=True, stable=True)[:count]] = True
    for targets, values in [(weights, weight), (masks, active)]:
        for target, part in zip(targets, values.split([t.numel() for t in targets]), strict=True):
            target.copy_(part.view_as(target))
