"""bfloat16: which hardware has it, and how a task computes in it."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

_aten = torch.ops.aten
PRODUCTS = {_aten.mm, _aten.addmm, _aten.bmm, _aten.convolution, _aten.convolution_backward}


@cache
def has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in it. Elsewhere it is slower than float32."""
    if device != "cpu":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()


def in_bfloat16(function: Callable[..., Any], device: torch.device) -> Callable[..., Any]:
    return torch.autocast(device.type, torch.bfloat16, cache_enabled=False)(function)


def widened(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a processor without bfloat16, where torch's own products in it take nine times as long."""

    def call(*arguments: Any) -> Any:
        with _WideProducts():
            return function(*arguments)

    return call


class _WideProducts(TorchDispatchMode):
    """Does what the hardware would: multiplies bfloat16 values, sums in float32, and rounds the sum."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.overloadpacket not in PRODUCTS or args[0].dtype != torch.bfloat16:
            return func(*args, **kwargs or {})
        wide = func(*tree_map_only(Tensor, Tensor.float, args), **kwargs or {})
        return tree_map_only(Tensor, Tensor.bfloat16, wide)
