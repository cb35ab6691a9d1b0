"""The poster's cross-connection, and the multi-path network that it joins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn


def pool(features: Tensor) -> Tensor:
    """The global average. A mean, because adaptive pooling has no deterministic CUDA backward."""
    return features.mean(tuple(range(2, features.ndim))) if features.ndim > 2 else features


class Connection(nn.Module):
    """Mixes tensors of one shape: Y_j = sum_i g_ij X_i."""

    def gates(self, sources: Sequence[Tensor]) -> Tensor:
        """[image, source, destination]; the first axis has length 1 if all images share the gates."""
        raise NotImplementedError

    def forward(self, sources: Sequence[Tensor]) -> list[Tensor]:
        gates = self.gates(sources)
        gates = gates.reshape(*gates.shape, *[1] * (sources[0].ndim - 1)).to(sources[0].dtype)
        outputs = []
        for to_destination in gates.unbind(2):
            terms = [source * gate for source, gate in zip(sources, to_destination.unbind(1), strict=True)]
            outputs.append(sum(terms[1:], terms[0]))
        return outputs


class CrossConnection(Connection):
    """Each source's own gate network splits it, image by image, among the destinations."""

    def __init__(self, channels: int, inputs: int, outputs: int, hidden: int = 16) -> None:
        super().__init__()
        if min(channels, inputs, outputs, hidden) < 1:
            raise ValueError("channels, inputs, outputs and hidden must each be at least 1")
        self.gate_networks = nn.ModuleList(
            nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
            for _ in range(inputs)
        )

    def logits(self, sources: Sequence[Tensor]) -> Tensor:
        if isinstance(sources, Tensor) or len(sources) != len(self.gate_networks):
            raise ValueError(f"this connection takes a list of {len(self.gate_networks)} tensors")
        return torch.stack(
            [gate(pool(source)) for gate, source in zip(self.gate_networks, sources, strict=True)], 1
        )

    def gates(self, sources: Sequence[Tensor]) -> Tensor:
        return self.logits(sources).softmax(2)


class Mixing(Connection):
    """A [source, destination] matrix that ignores the input: fixed, or learned as in a cross-stitch unit."""

    matrix: Tensor

    def __init__(self, matrix: Tensor, learned: bool = False) -> None:
        super().__init__()
        if learned:
            self.matrix = nn.Parameter(matrix)
        else:
            self.register_buffer("matrix", matrix)

    def gates(self, sources: Sequence[Tensor]) -> Tensor:
        return self.matrix[None]


@dataclass(frozen=True)
class Stage:
    """`build` makes one path's copy of the layers between two connections; they give `channels` channels."""

    build: Callable[[], nn.Module]
    channels: int


class MultiPath(nn.Module):
    """A shared stem, then `paths` copies of each stage with a connection before it; the ends are averaged.

    `connect(channels, inputs, outputs)` makes each connection. One path has none, and is the plain network.
    """

    def __init__(
        self,
        stem: Stage,
        stages: Sequence[Stage],
        paths: int,
        connect: Callable[[int, int, int], nn.Module] = CrossConnection,
    ) -> None:
        super().__init__()
        if paths < 1 or not stages:
            raise ValueError("a multi-path network needs at least one path and one stage")
        self.stem = stem.build()
        self.stages = nn.ModuleList(nn.ModuleList(stage.build() for _ in range(paths)) for stage in stages)
        self.connections = nn.ModuleList(
            connect(before.channels, paths if number else 1, paths) if paths > 1 else nn.Identity()
            for number, before in enumerate([stem, *stages[:-1]])
        )

    def path_outputs(self, images: Tensor) -> Tensor:
        """[path, image, ...], before the average."""
        paths = [self.stem(images)]
        for connection, copies in zip(self.connections, self.stages, strict=True):
            paths = [copy(path) for copy, path in zip(copies.children(), connection(paths), strict=True)]
        return torch.stack(paths)

    def forward(self, images: Tensor) -> Tensor:
        return self.path_outputs(images).mean(0)


class Ensemble(MultiPath):
    """Paths that never meet, each trained on its own output. Gives the log of their mean probability."""

    def forward(self, images: Tensor) -> Tensor:
        return self.path_outputs(images).softmax(-1).mean(0).clamp_min(1e-30).log()
