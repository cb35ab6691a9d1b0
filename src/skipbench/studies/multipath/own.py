"""A user's own networks and connections, and those of timm."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from skipbench.errors import UserError, nearest
from skipbench.runs import own_code
from skipbench.studies.multipath.model import MultiPath, Stage


class Contiguous(nn.Module):
    """Batches are channels-last, on which the `view` that many networks flatten with would fail."""

    def forward(self, images: Tensor) -> Tensor:
        return images.contiguous()


def network(reference: str, classes: int) -> MultiPath:
    """As the one stage of one path."""
    if not reference.startswith("timm:"):
        build = own_code.load(reference, "classes")
        return MultiPath(
            Stage(Contiguous, 3), [Stage(lambda: _module(reference, build(classes)), classes)], 1
        )
    import timm  # Takes seconds.

    if not timm.is_model(name := reference.removeprefix("timm:")):
        raise UserError(f"timm has no model '{name}'; {nearest(name, timm.list_models())}")
    return MultiPath(
        Stage(nn.Identity, 3), [Stage(lambda: timm.create_model(name, num_classes=classes), classes)], 1
    )


def connection(reference: str) -> Callable[[int, int, int], nn.Module]:
    build = own_code.load(reference, "channels", "inputs", "outputs")
    return lambda channels, inputs, outputs: _module(reference, build(channels, inputs, outputs))


def _module(reference: str, built: object) -> nn.Module:
    if not isinstance(built, nn.Module):
        raise UserError(f"{reference} must give an nn.Module, and gave {type(built).__name__}")
    return built


@cache
def gives_gates(reference: str) -> bool:
    with own_code.showing_faults(reference), torch.random.fork_rng(devices=[]):
        return callable(getattr(connection(reference)(16, 2, 2), "gates", None))


def check_shapes(model: MultiPath, reference: str, classes: int, size: int) -> None:
    """Passes two images through, and holds the user's parts to what they must give."""
    paths = len(list(model.stages[0].children()))

    def check_connection(part: nn.Module, arguments: tuple[list[Tensor]], outputs: object) -> None:
        (sources,) = arguments
        _expect(f"{reference} must give a list of", [list(sources[0].shape)] * paths, outputs)
        if callable(gates := getattr(part, "gates", None)):
            _expect(
                f"{reference}.gates must give [image, source, destination],",
                [2, len(sources), paths],
                gates(sources),
            )

    for part in model.connections if paths > 1 else ():
        part.register_forward_hook(check_connection)
    for last in model.stages[-1].children():
        last.register_forward_hook(
            lambda _, __, out: _expect(f"{reference} must give [image, class],", [2, classes], out)
        )
    model(torch.zeros(2, size, size, 3).permute(0, 3, 1, 2))


def _expect(demand: str, shape: list, given: object) -> None:
    def shape_of(value: object) -> object:
        if isinstance(value, list | tuple):
            return [shape_of(each) for each in value]
        return list(value.shape) if isinstance(value, Tensor) else type(value).__name__

    if shape_of(given) != shape:
        raise UserError(f"{demand} here of shape {shape}, and gave {shape_of(given)}")
