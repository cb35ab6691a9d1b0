"""Speed applied from outside a model, which stays plain maths. None of it changes more than rounding."""

import logging
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, singledispatch
from typing import Any

import torch
from torch import Tensor, nn

from skipbench.execution.graphs import Replay
from skipbench.execution.precision import has_bfloat16, in_bfloat16, widened
from skipbench.training.loop import Step
from skipbench.training.task import ModuleTask, Task

# Below this many weights, converting a batch to oneDNN's layout costs more than its product gains.
LEAST_ONEDNN_WEIGHTS = 256 * 256


@dataclass(frozen=True)
class Applied:
    """What a study's own acceleration did to a task."""

    compiled: bool = False


@dataclass(frozen=True)
class Method:
    """How a GPU computes a step: compiled, captured as a CUDA graph, and with so many runs on the card."""

    compiled: bool = False
    captured: bool = False
    sharing: int = 1

    def __str__(self) -> str:
        shared = [f"{self.sharing} at once"] * (self.sharing > 1)
        return ", ".join(["captured"] * self.captured + ["compiled"] * self.compiled + shared) or "eager"


EAGER = Method()
MOST_RUNS_A_CARD = 8
Accelerate = Callable[[Any, str], Applied]


def speed_up(
    task: Task, accelerate: Accelerate, precision: str, method: Method
) -> tuple[Step, dict[str, Any]]:
    """The step to train with, and what a record is to say of it."""
    if method.compiled:
        compile_step(task)
    applied = accelerate(task, precision)
    how = asdict(method) | {"precision": precision, "compiled": method.compiled or applied.compiled}
    return Replay(task) if method.captured else task.step, how


@singledispatch
def compile_step(task: Task) -> None:
    """The whole loss, unless a study registers a better way for its task."""
    wrap(task, "loss", compiled)


def eager_only() -> bool:
    return os.environ.get("SKIPBENCH_EAGER", "0") not in ("", "0")


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    # One thread, because a pool of compilers would outlive a killed run.
    return torch.compile(function, dynamic=False, options={"compile_threads": 1})  # type: ignore[return-value]


@cache
def can_compile(device: torch.device) -> bool:
    """Found by trying: compiling needs a C++ compiler and Python's headers, or Triton on a GPU."""
    if eager_only():
        return False
    logging.getLogger("torch.utils.cpp_extension").setLevel("ERROR")  # It warns of a missing CUDA on any CPU.
    try:
        compiled(lambda x: x + 1)(torch.ones(2, device=device))
    except Exception as error:  # Each missing part raises a kind of its own.
        print(f"  Running uncompiled, which is slower: {str(error).splitlines()[0]}", flush=True)
        return False
    return True


class OneDNNLinear(nn.Linear):
    """torch's float32 products come from MKL, which runs at under half this speed on AMD processors."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        return super().forward(input.contiguous().to_mkldnn()).to_dense()


def use_onednn(model: nn.Module) -> None:
    """Replaces each large dense layer by one that shares its weights."""
    for parent in list(model.modules()) if torch.backends.mkldnn.is_available() else ():
        for name, layer in parent.named_children():
            if (
                type(layer) is nn.Linear
                and layer.weight.is_cpu
                and layer.weight.numel() >= LEAST_ONEDNN_WEIGHTS
            ):
                faster = OneDNNLinear(layer.in_features, layer.out_features, device="meta")
                faster.weight, faster.bias = layer.weight, layer.bias
                setattr(parent, name, faster)


def wrap(task: Task, method: str, wrapper: Callable[[Any], Any]) -> None:
    """Changes how one task computes a method, and leaves its class as it is."""
    setattr(task, method, wrapper(getattr(task, method)))


def autocast(task: Task, precision: str) -> Applied:
    """The acceleration of a study that brings none of its own."""
    if precision == "bfloat16" and isinstance(task, ModuleTask):
        wrap(task, "loss", lambda loss: in_bfloat16(loss, task.device))
        if task.device.type == "cpu" and not has_bfloat16("cpu"):
            wrap(task, "step", widened)
    return Applied()
