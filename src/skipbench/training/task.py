"""What a study gives the training loop: the maths of a run, and nothing of how it is computed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from skipbench.training.kernels import optimizer_options

Batch = tuple[Tensor, ...]
Metrics = dict[str, Any]


class Task(ABC):
    """One configuration with one seed, or with several trained side by side. `index` picks a seed."""

    seeds: list[int]
    device: torch.device
    epochs: int
    steps_per_epoch: int

    @abstractmethod
    def batches(self, epoch: int) -> Iterator[Batch]:
        """Everything that varies from step to step, on the device and always in the same shapes."""

    @abstractmethod
    def step(self, *batch: Tensor) -> Tensor:
        """Updates the weights and returns each seed's loss.

        It reads nothing back from the device and changes its state in place, so a CUDA graph can replay it.
        """

    @abstractmethod
    def finish_epoch(self, epoch: int) -> list[Metrics]:
        """Each seed's test `loss` and `accuracy`, and whatever else the study follows."""

    @abstractmethod
    def facts(self) -> Metrics:
        """What does not change in training, `parameters` among it."""

    @abstractmethod
    def weights(self, index: int) -> dict[str, Tensor]:
        """The `state_dict` of the study's plain module."""

    @abstractmethod
    def state(self, index: int) -> dict[str, Any]:
        """All that is needed to go on from the step or the epoch just finished."""

    @abstractmethod
    def restore(self, index: int, state: dict[str, Any]) -> None: ...


class ModuleTask(Task):
    """One seed of a module under autograd. A batch starts with its learning rate."""

    model: nn.Module
    optimizer: Optimizer

    @abstractmethod
    def loss(self, *batch: Tensor) -> Tensor: ...

    def step(self, *batch: Tensor) -> Tensor:
        rate, *inputs = batch
        for group in self.optimizer.param_groups:
            group["lr"].copy_(rate)
        self.optimizer.zero_grad()
        loss = self.loss(*inputs)
        loss.backward()
        self.optimizer.step()
        return loss.detach()[None]

    def weights(self, index: int) -> dict[str, Tensor]:
        return self.model.state_dict()

    def state(self, index: int) -> dict[str, Any]:
        return {"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict()["state"]}

    def restore(self, index: int, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": state["optimizer"]})


def make_optimizer(name: str, model: nn.Module, device: torch.device, weight_decay: float = 0) -> Optimizer:
    """Its rate is a tensor on the device, which a captured step can change."""
    kinds: dict[str, Callable[..., Optimizer]] = {
        "sgd": partial(torch.optim.SGD, momentum=0.9),
        "adam": torch.optim.Adam,
        "adamw": torch.optim.AdamW,
        "rmsprop": torch.optim.RMSprop,
    }
    optimizer = kinds[name](model.parameters(), weight_decay=weight_decay, **optimizer_options(name, device))
    optimizer.param_groups[0]["lr"] = torch.zeros((), device=device)
    return optimizer


def count_parameters(*modules: nn.Module) -> int:
    return sum(parameter.numel() for module in modules for parameter in module.parameters())
