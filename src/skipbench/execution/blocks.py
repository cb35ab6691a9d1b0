"""Compiles a network block by block. Blocks of one shape share their code, across networks too."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad

from skipbench.execution.acceleration import compiled

# Past so many shapes of block in one process, torch leaves the rest uncompiled.
MOST_SHAPES = 256
# A card's matrix units read 16 bytes at a time.
CHANNELS_ALIGNED = 8


def compile_blocks(blocks: Iterable[nn.Module]) -> None:
    """For training alone: a test's other mode and batch sizes would each be compiled too."""
    torch._dynamo.config.recompile_limit = MOST_SHAPES
    for block in blocks:
        block.forward = partial(_by_mode, block)


def _by_mode(block: nn.Module, inputs: Any) -> Any:
    return (_compiled_forward() if block.training else _forward)(block, inputs)


def _forward(block: nn.Module, inputs: Any) -> Any:
    return type(block).forward(block, inputs)


@cache
def _compiled_forward() -> Callable[[nn.Module, Any], Any]:
    return compiled(_forward)


class AlignedConv(nn.Conv2d):
    """Adds channels of zeros, which compiled code does in passing, and cuDNN in passes of their own."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return super().forward(features)
        inputs, outputs = -self.in_channels % CHANNELS_ALIGNED, -self.out_channels % CHANNELS_ALIGNED
        weight = pad(self.weight, (0, 0, 0, 0, 0, inputs, 0, outputs))
        bias = None if self.bias is None else pad(self.bias, (0, outputs))
        wide = conv2d(pad(features, (0, 0, 0, 0, 0, inputs)), weight, bias, self.stride, self.padding)
        return wide[:, : self.out_channels]


def align_channels(model: nn.Module) -> None:
    for layer in model.modules():
        if type(layer) is nn.Conv2d and (
            layer.in_channels % CHANNELS_ALIGNED or layer.out_channels % CHANNELS_ALIGNED
        ):
            layer.__class__ = AlignedConv
