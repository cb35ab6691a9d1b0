"""Several seeds of one `TrophicNetwork`, trained as one batch.

The matrices are so small that autograd's bookkeeping would cost more than the arithmetic. So the backward
pass is written out, and each seed's weights lie in one row, which the optimiser updates at once.
"""

import math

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
        self.transposed = [matrix.mT for matrix in self.matrices]

        # The blocks are in order of source, so each source layer's weights are one stretch of the row.
        self.layer_sizes = [0] * (len(self.widths) - 1)
        for (source, _), size in zip(self.blocks, self.sizes, strict=True):
            self.layer_sizes[source] += size
        self.state = {name: torch.zeros_like(self.weight) for name in yamadam.MOMENTS}
        self.state |= {
            name: self.weight.new_zeros(len(networks), len(self.layer_sizes)) for name in ("beta", "moved")
        }
        betas = self.state["beta"].split(1, dim=1)
        self.betas = [beta.expand(-1, size) for beta, size in zip(betas, self.layer_sizes, strict=True)]

    def split(self, rows: Tensor) -> list[Tensor]:
        """Views of the rows as one matrix a block."""
        return [
            part.unflatten(-1, shape)
            for part, shape in zip(rows.split(self.sizes, -1), self.shapes, strict=True)
        ]

    def by_layer(self, rows: Tensor) -> Tensor:
        """[seed, source layer] sums."""
        return torch.stack([part.sum(1) for part in rows.split(self.layer_sizes, 1)], 1)

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """Every layer's activations, for [seed, batch, feature] inputs."""
        layers = {0: inputs}
        for (source, target), matrix in zip(self.blocks, self.matrices, strict=True):
            # A source's first block is its link in the chain, and by then its own sum is whole.
            if source and target == source + 1:
                layers[source].tanh_()
            _accumulate(layers, target, layers[source], matrix)
        layers[len(self.widths) - 1].tanh_()
        return [layers[layer] for layer in range(len(self.widths))]

    def backward(self, layers: list[Tensor], output_gradient: Tensor) -> None:
        """Fills `gradient`, at masked positions too."""
        tanh_backward = torch.ops.aten.tanh_backward.default
        errors = {len(layers) - 1: tanh_backward(output_gradient, layers[-1])}
        gradients = []
        for (source, target), transposed in zip(self.blocks[::-1], self.transposed[::-1], strict=True):
            gradients.append(torch.bmm(layers[source].mT, errors[target]).flatten(1))
            if source:
                _accumulate(errors, source, errors[target], transposed)
                if target == source + 1:
                    errors[source] = tanh_backward(errors[source], layers[source])
        torch.cat(gradients[::-1], 1, out=self.gradient)

    def optimise(self) -> None:
        yamadam.update(self.weight, self.gradient, self.mask, self.state, torch.cat(self.betas, 1))
        yamadam.adapt(self.state, self.by_layer(self.state["last_step"].abs()))


def _accumulate(sums: dict[int, Tensor], layer: int, left: Tensor, right: Tensor) -> None:
    if layer in sums:
        sums[layer].baddbmm_(left, right)
    else:
        sums[layer] = torch.bmm(left, right)
