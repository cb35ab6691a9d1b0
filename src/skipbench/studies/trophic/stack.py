"""Several seeds of one `TrophicNetwork`, trained as one batch.

The matrices are so small that autograd's bookkeeping would cost more than the arithmetic. So the backward
pass is written out, and each seed's weights lie in one row, which the optimiser updates at once.
"""

import math
from typing import Any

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
        # On a CPU, NumPy's tanh and small products are much faster than the MKL ones that torch calls.
        self.library: Any = np if device.type == "cpu" else torch
        self.array = self.library.asarray
        self.matrices, gradients = ([*map(self.array, self.split(r))] for r in (self.weight, self.gradient))
        self.backwards = list(zip(self.blocks, self.matrices, gradients, strict=True))[::-1]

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
        # For the author's backward pass: the same views, cut by source layer.
        weight, gradient, mask = (rows.split(self.layer_pieces, 1) for rows in self.updated[:3])
        cut = {name: rows.split(self.layer_pieces, 1) for name, rows in moments.items()}
        self.layer_updates = [
            (weight[n], gradient[n], mask[n], {name: cut[name][n] for name in cut}, beta[:, None, None])
            for n, beta in enumerate(self.state["beta"].unbind(1))
        ]
        self.outgoing = [[each for each in self.backwards if each[0][0] == n] for n in range(len(weight))]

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

    def forward(self, inputs: Tensor) -> Tensor:
        """The outputs for [seed, batch, feature] inputs. The activations are kept for `backward`."""
        self.layers = layers = {0: self.array(inputs)}
        for (source, target), matrix in zip(self.blocks, self.matrices, strict=True):
            # A source's first block is its link in the chain, and by then its own sum is whole.
            if source and target == source + 1:
                self.library.tanh(layers[source], out=layers[source])
            _accumulate(layers, target, layers[source] @ matrix)
        return torch.as_tensor(self.library.tanh(layers[target], out=layers[target]))

    def backward(self, output_gradient: Tensor) -> None:
        """Fills `gradient`, at masked positions too."""
        layers, last = self.layers, len(self.widths) - 1
        errors = {last: self.array(output_gradient) * (1 - layers[last] ** 2)}
        for (source, target), matrix, gradient in self.backwards:
            self.library.matmul(layers[source].mT, errors[target], out=gradient)
            if source:
                _accumulate(errors, source, errors[target] @ matrix.mT)
                if target == source + 1:
                    errors[source] *= 1 - layers[source] ** 2

    def optimise(self) -> None:
        beta = self.state["beta"].index_select(1, self.layer_of_piece)[:, :, None]
        yamadam.adapt(self.state, self.by_layer(self.update(*self.updated, beta)))

    def backward_updating(self, output_gradient: Tensor) -> None:
        """The author's step: a layer's weights are updated first, and then pass the error down.

        That is not the true gradient, but it is what made the poster's curves.
        """
        layers, last = self.layers, len(self.widths) - 1
        errors, moved = {last: self.array(output_gradient) * (1 - layers[last] ** 2)}, []
        for source in reversed(range(last)):
            for (_, target), _, gradient in self.outgoing[source]:
                self.library.matmul(layers[source].mT, errors[target], out=gradient)
            moved.append(yamadam.update(*self.layer_updates[source]))
            if source:
                for (_, target), matrix, _ in self.outgoing[source]:
                    _accumulate(errors, source, errors[target] @ matrix.mT)
                errors[source] *= 1 - layers[source] ** 2
        yamadam.adapt(self.state, torch.stack([each.sum(1) for each in reversed(moved)], 1))


def _accumulate(sums: dict[int, Any], layer: int, term: Any) -> None:
    if layer in sums:
        sums[layer] += term
    else:
        sums[layer] = term
