"""How large a network is, in arithmetic and in depth."""

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from skipbench.studies.multipath.model import MultiPath


def measure(model: MultiPath, image: torch.Tensor) -> dict[str, int]:
    """Multiply-adds of the convolutions and dense layers for one image, and the layers along one path."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        model.eval()(image)
    return {"multiply_adds": counter.get_total_flops() // 2, "depth": len(main_layers(model, 0))}


def main_layers(model: MultiPath, path: int) -> list[nn.Module]:
    """The convolutions and dense layers along one path, without shortcuts and gates."""
    parts = [model.stem, *(list(copies.children())[path] for copies in model.stages)]
    return [
        layer
        for part in parts
        for name, layer in part.named_modules()
        if isinstance(layer, nn.Conv2d | nn.Linear) and not {"shortcut", "gate"} & set(name.split("."))
    ]
