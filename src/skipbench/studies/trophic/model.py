"""The poster's network: a perceptron whose layers may also feed later ones, through masked weights."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from skipbench.studies.trophic.connectivity import Connectivity, blocks

Start = Literal["coherent", "identity", "erdos_renyi", "dense"]


class TrophicNetwork(nn.Module):
    """tanh on every layer and no biases; a layer sums what its incoming blocks bring.

    `weights[n]` is the [source, target] matrix of `blocks[n]`, and `masks[n]` marks its active entries.
    Inactive entries are zero but still get a gradient, which rewiring needs: train with `YamAdam` and
    `parameter_groups()`, which keep them zero.
    """

    def __init__(
        self,
        widths: Sequence[int],
        connectivity: Connectivity = "plain",
        period: int = 3,
        start: Start = "coherent",
    ) -> None:
        super().__init__()
        if len(widths) < 2 or min(widths) < 1:
            raise ValueError(f"widths must give the input, any hidden layers and the output, not {widths}")
        self.widths = list(widths)
        self.blocks = blocks(connectivity, len(widths) - 1, period)
        weights, masks = _first_weights(self.widths, self.blocks, start)
        self.weights = nn.ParameterList(weights)
        for number, mask in enumerate(masks):
            self.register_buffer(f"mask_{number}", mask)

    @property
    def masks(self) -> list[Tensor]:
        return list(self.buffers())

    def forward(self, inputs: Tensor) -> Tensor:
        layers = [inputs]
        for layer in range(1, len(self.widths)):
            incoming = zip(self.blocks, self.weights, strict=True)
            brought = [layers[source] @ weight for (source, target), weight in incoming if target == layer]
            layers.append(torch.tanh(sum(brought[1:], brought[0])))
        return layers[-1]

    def parameter_groups(self) -> list[dict[str, list[Tensor]]]:
        """One group a source layer, as the poster's optimiser has them."""
        groups: list[dict[str, list[Tensor]]] = [{"params": [], "masks": []} for _ in self.widths[:-1]]
        for (source, _), weight, mask in zip(self.blocks, self.weights, self.masks, strict=True):
            groups[source]["params"].append(weight)
            groups[source]["masks"].append(mask)
        return groups


def _first_weights(
    widths: list[int], pairs: list[tuple[int, int]], start: Start
) -> tuple[list[Tensor], list[Tensor]]:
    def normal(source: int, target: int) -> Tensor:
        return torch.randn(widths[source], widths[target]) / widths[source] ** 0.5

    # The chain is drawn first, so that under one seed it is the same in every connectivity.
    chain = {(layer, layer + 1): normal(layer, layer + 1) for layer in range(len(widths) - 1)}
    weights = [chain.get((a, b), torch.zeros(widths[a], widths[b])) for a, b in pairs]
    masks = [
        torch.full(w.shape, pair in chain or start == "dense") for pair, w in zip(pairs, weights, strict=True)
    ]
    if start == "identity":
        for number, (a, b) in enumerate(pairs):
            if (a, b) not in chain:
                masks[number] = torch.eye(widths[a], widths[b], dtype=torch.bool)
                weights[number] = masks[number] / widths[a] ** 0.5
    elif start == "erdos_renyi":
        sizes = [weight.numel() for weight in weights]
        active = torch.randperm(sum(sizes)) < sum(weight.numel() for weight in chain.values())
        masks = [part.view(w.shape).clone() for part, w in zip(active.split(sizes), weights, strict=True)]
        drawn = [chain[pair] if pair in chain else normal(*pair) for pair in pairs]
        weights = [weight * mask for weight, mask in zip(drawn, masks, strict=True)]
    elif start not in ("coherent", "dense"):
        raise ValueError(f"there is no start '{start}'")
    return weights, masks
