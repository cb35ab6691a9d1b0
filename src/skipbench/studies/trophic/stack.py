"""Several seeds of one `TrophicNetwork`, trained as one batch.

The matrices are so small that autograd's bookkeeping would cost more than the arithmetic. So the backward
pass is written out, and each seed's weights lie in one row, which the optimiser updates at once.
"""

import math

import numpy as np
import torch
from torch import Tensor

from skipbench.studies.trophic import yamadam
from skipbench.studies.trophic.model import TrophicNetwork


class Stack:
    def __init__(self, networks: list[TrophicNetwork], device: torch.device) -> None:
        self.widths, self.blocks = networks[0].widths, networks[0].blocks
        self.shapes = [(self.widths[source], self.widths[target]) for source, target in self.blocks]
        self.sizes = [math.prod(shape) for shape in self.shapes]

        def rows(tensors: list[list[Tensor]]) -> Tensor:
            joined = [torch.cat([tensor.detach().flatten() for tensor in each]) for each in tensors]
            return torch.stack(joined).to(device, networks[0].weights[0].dtype)

        self.weight = rows([list(network.weights) for network in networks])
        self.mask = rows([network.masks for network in networks])
        self.gradient = torch.zeros_like(self.weight)
        self.matrices = self.split(self.weight)
        transposed = [matrix.mT for matrix in self.matrices]
        self.backwards = list(zip(self.blocks, transposed, self.split(self.gradient), strict=True))[::-1]

        # The blocks are in order of source, so each source layer's weights are one stretch of the row.
        # Cut into equal pieces, each inside one stretch, the row takes all layers' betas in one broadcast.
        self.piece = math.gcd(*self.sizes)
        self.layer_pieces = [0] * (len(self.widths) - 1)
        for (source, _), size in zip(self.blocks, self.sizes, strict=True):
            self.layer_pieces[source] += size // self.piece
        self.layer_of_piece = torch.repeat_interleave(torch.tensor(self.layer_pieces)).to(device)
        self.state = {name: torch.zeros_like(self.weight) for name in yamadam.MOMENTS}
        self.state |= {
            name: self.weight.new_zeros(len(networks), len(self.layer_pieces)) for name in ("beta", "moved")
        }
        moments = {name: self.pieces(self.state[name]) for name in yamadam.MOMENTS}
        self.updated = self.pieces(self.weight), self.pieces(self.gradient), self.pieces(self.mask), moments
        self.update = yamadam.update

    def split(self, rows: Tensor) -> list[Tensor]:
        """Views of the rows as one matrix a block."""
        return [
            part.unflatten(-1, shape)
            for part, shape in zip(rows.split(self.sizes, -1), self.shapes, strict=True)
        ]

    def pieces(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (-1, self.piece))

    def by_layer(self, values: Tensor) -> Tensor:
        """From one value a piece to [seed, source layer] sums."""
        return torch.stack([part.sum(1) for part in values.split(self.layer_pieces, 1)], 1)

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """Every layer's activations, for [seed, batch, feature] inputs."""
        layers = {0: inputs}
        for (source, target), matrix in zip(self.blocks, self.matrices, strict=True):
            # A source's first block is its link in the chain, and by then its own sum is whole.
            if source and target == source + 1:
                _call("tanh", layers[source], out=layers[source])
            _accumulate(layers, target, layers[source], matrix)
        last = layers[len(self.widths) - 1]
        _call("tanh", last, out=last)
        return [layers[layer] for layer in range(len(self.widths))]

    def backward(self, layers: list[Tensor], output_gradient: Tensor) -> None:
        """Fills `gradient`, at masked positions too."""
        tanh_backward = torch.ops.aten.tanh_backward.default
        errors = {len(layers) - 1: tanh_backward(output_gradient, layers[-1])}
        for (source, target), transposed, gradient in self.backwards:
            _call("matmul", layers[source].mT, errors[target], out=gradient)
            if source:
                _accumulate(errors, source, errors[target], transposed)
                if target == source + 1:
                    errors[source] = tanh_backward(errors[source], layers[source])

    def optimise(self) -> None:
        beta = self.state["beta"].index_select(1, self.layer_of_piece)[:, :, None]
        yamadam.adapt(self.state, self.by_layer(self.update(*self.updated, beta)))


def _accumulate(sums: dict[int, Tensor], layer: int, left: Tensor, right: Tensor) -> None:
    product = left.new_empty(*left.shape[:2], right.shape[2])
    _call("matmul", left, right, out=product)
    sums[layer] = sums[layer].add_(product) if layer in sums else product


def _call(name: str, *inputs: Tensor, out: Tensor) -> None:
    """On a CPU, NumPy's tanh and small products are much faster than the MKL ones that torch calls."""
    if out.is_cpu:
        getattr(np, name)(*(each.numpy() for each in inputs), out=out.numpy())
    else:
        getattr(torch, name)(*inputs, out=out)
