"""Looks inside a trained multi-path network: its gates, and how alike its paths are."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from skipbench.studies.multipath.model import CrossConnection, MultiPath

# Connection 0 is the expander, so this is the first that joins paths.
SHALLOW, DEEP = 1, -1


@dataclass(frozen=True)
class Crossing:
    """What one connection was given, its gates, and their values before the softmax if it has those."""

    sources: list[Tensor]
    gates: Tensor
    logits: Tensor


def trace(model: MultiPath, images: Tensor) -> list[Crossing]:
    crossings = []

    def record(connection: Any, arguments: tuple[list[Tensor]]) -> None:
        (sources,) = arguments
        gates = connection.gates(sources)
        crossings.append(
            Crossing(
                sources,
                gates,
                connection.logits(sources) if isinstance(connection, CrossConnection) else gates,
            )
        )

    hooks = [connection.register_forward_pre_hook(record) for connection in model.connections]
    model(images)
    for hook in hooks:
        hook.remove()
    return crossings


@torch.no_grad()
def all_gates(model: MultiPath, batches: Iterable[Tensor]) -> list[Tensor]:
    """[image, source, destination] for each connection."""
    traced = ([crossing.gates for crossing in trace(model, batch)] for batch in batches)
    return [torch.cat(parts) for parts in zip(*traced, strict=True)]


@contextmanager
def frozen(model: MultiPath, gates: list[Tensor]) -> Iterator[None]:
    """Holds each connection's gates at a [source, destination] matrix, and leaves how it uses them."""
    for connection, matrix in zip(model.connections, gates, strict=True):
        vars(connection)["gates"] = lambda sources, matrix=matrix: matrix.expand(len(sources[0]), -1, -1)
    try:
        yield
    finally:
        for connection in model.connections:
            del vars(connection)["gates"]


def class_share(gates: Tensor, labels: Tensor) -> float:
    """The share of the gates' variance that lies between classes; 0 for gates that never move."""
    centred = gates.flatten(1).double() - gates.flatten(1).double().mean(0)
    groups = [centred[labels == label] for label in labels.unique()]
    between = sum(len(group) * float(group.mean(0).square().sum()) for group in groups)
    total = float(centred.square().sum())
    return between / total if total > 1e-12 * len(gates) else 0.0


def linear_cka(first: Tensor, second: Tensor) -> float:
    """From 0 to 1: how alike two representations of the same images are (Kornblith et al., 2019)."""
    centred = [each.flatten(1).double() - each.flatten(1).double().mean(0) for each in (first, second)]
    left, right = (each @ each.T for each in centred)
    return float((left * right).sum() / (left.norm() * right.norm()))


def synthesise(model: MultiPath, connection: int, size: int, device: torch.device) -> Tensor:
    """The normalised image that raises the first gate's pre-softmax value, under an L2 penalty."""
    steps, step_size, penalty = 100, 0.1, 0.02
    noise = torch.randn(1, 3, size, size, generator=torch.Generator().manual_seed(0))
    image = (0.1 * noise).to(device).requires_grad_()
    for _ in range(steps):
        (gradient,) = torch.autograd.grad(trace(model, image)[connection].logits[0, 0, 0], image)
        # Gradients differ by orders of magnitude between depths, so each step has a fixed length.
        image.data += step_size * gradient / (gradient.square().mean().sqrt() + 1e-12) - penalty * image.data
    return image.detach()[0]
