"""Trains a stack of seeds on EMNIST under summed squared error, and rewires them after each epoch."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from skipbench.data.splits import about
from skipbench.studies.trophic.measures import incoherence_f0, incoherence_q, neuron_graph
from skipbench.studies.trophic.model import TrophicNetwork
from skipbench.studies.trophic.rewiring import rewire
from skipbench.studies.trophic.settings import Settings
from skipbench.studies.trophic.stack import Stack
from skipbench.training.seeds import generator, seeded
from skipbench.training.task import Batch, Metrics, Task

TEST_BATCH = 1024


class TrophicTask(Task):
    def __init__(
        self, settings: Settings, seeds: list[int], inputs: dict[str, Path], device: torch.device
    ) -> None:
        self.settings, self.seeds, self.device = settings, seeds, device
        self.epochs, self.steps_per_epoch = settings.epochs, settings.steps_per_epoch
        self.train_inputs, self.train_labels, self.test_inputs, self.test_labels = (
            torch.from_numpy(np.load(inputs["data"] / f"{split}_{kind}.npy")).to(device)
            for split in ("train", "test")
            for kind in ("inputs", "labels")
        )
        self.data = about(inputs["data"])
        self.targets = torch.eye(self.data["classes"], device=device)
        widths, networks = settings.widths(self.data["classes"]), []
        for seed in seeds:
            with seeded(seed, "weights"):
                networks.append(
                    TrophicNetwork(widths, settings.connectivity, settings.period, settings.start)
                )
        self.active = sum(int(mask.sum()) for mask in networks[0].masks)
        self.stack = Stack(networks, device)

    def batches(self, epoch: int) -> Iterator[Batch]:
        """Drawn with replacement, so an epoch has the same number of steps on any amount of data."""
        shape = self.steps_per_epoch, self.settings.batch_size
        draws = [
            torch.randint(len(self.train_labels), shape, generator=generator(s, "order", epoch))
            for s in self.seeds
        ]
        for indices in torch.stack(draws, 1).to(self.device):
            yield (indices,)

    def step(self, *batch: Tensor) -> Tensor:
        (indices,) = batch
        outputs = self.stack.forward(torch.embedding(self.train_inputs, indices))
        error = outputs - torch.embedding(self.targets, self.train_labels[indices])
        if self.settings.backward == "author":
            self.stack.backward_updating(2 * error)
        else:
            self.stack.backward(2 * error)
            self.stack.optimise()
        return error.square().sum(2).mean(1)

    def finish_epoch(self, epoch: int) -> list[Metrics]:
        stack, count = self.stack, len(self.seeds)
        parts = self.test_inputs.split(TEST_BATCH)
        outputs = torch.cat([stack.forward(part.expand(count, -1, -1)) for part in parts], 1)
        norms = stack.by_layer(stack.pieces(stack.gradient * stack.mask).square().sum(2)).sqrt()
        right, metrics = (outputs.argmax(2) == self.test_labels).sum(1).tolist(), []
        for index in range(count):
            graph = neuron_graph(stack.widths, stack.blocks, stack.split(stack.mask[index].cpu()))
            metrics.append(
                {
                    "loss": (outputs[index] - self.targets[self.test_labels]).square().sum(1).mean().item(),
                    "accuracy": 100 * right[index] / outputs.shape[1],
                    "q": incoherence_q(graph),
                    "f0": incoherence_f0(graph),
                    "active_weights": graph.nnz,
                    "gradient_norms": norms[index].tolist(),
                }
            )
            if moved := self.weights_to_move(epoch):
                rewire([stack.weight[index]], [stack.mask[index]], [stack.gradient[index]], moved)
        return metrics

    def weights_to_move(self, epoch: int) -> int:
        """None after the last epoch, so that the stored weights are the ones that were tested."""
        settings, candidates = self.settings, self.stack.weight.shape[1]
        if settings.rewire == "never" or self.active == candidates or epoch == self.epochs:
            return 0
        # In fractions, because floats would round some whole products down by one.
        share = Fraction(str(settings.rewire_share)) * (1 - Fraction(epoch - 1, self.epochs))
        return min(
            self.active, math.floor(share * (candidates if settings.rewire == "candidates" else self.active))
        )

    def facts(self) -> Metrics:
        return {
            "parameters": self.active,
            "candidate_weights": self.stack.weight.shape[1],
            "first_moved": self.weights_to_move(1),
            "pixels": self.data["pixels"],
        }

    def weights(self, index: int) -> dict[str, Tensor]:
        matrices, masks = (self.stack.split(rows[index]) for rows in (self.stack.weight, self.stack.mask))
        named = {f"weights.{number}": matrix for number, matrix in enumerate(matrices)}
        return named | {f"mask_{number}": mask.bool() for number, mask in enumerate(masks)}

    def _rows(self) -> dict[str, Tensor]:
        return {"weight": self.stack.weight, "mask": self.stack.mask, **self.stack.state}

    def state(self, index: int) -> dict[str, Any]:
        return {name: rows[index].clone() for name, rows in self._rows().items()}

    def restore(self, index: int, state: dict[str, Any]) -> None:
        for name, rows in self._rows().items():
            rows[index].copy_(state[name])
