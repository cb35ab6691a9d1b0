"""YamAdam, an optimiser without a learning rate, as the poster uses it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.optimizer import ParamsT

EPSILON = 1e-6
MOMENTS = ("mean", "variance", "step_square", "last_step")


def update(
    weight: Tensor, gradient: Tensor, mask: Tensor | None, state: dict[str, Tensor], beta: Tensor
) -> Tensor:
    """One step, in place. The gradient's moments follow masked positions too; the weights there stay.

    Returns the absolute step, summed over the last axis.
    """
    mean, variance, step_square, step = (state[name] for name in MOMENTS)
    rate = 1 - beta
    variance.lerp_((gradient - mean).square_(), rate)
    mean.lerp_(gradient, rate)
    step_square.lerp_(step.square_(), rate)
    torch.add(step_square, EPSILON, out=step).div_(variance + EPSILON).sqrt_().mul_(mean)
    if mask is not None:
        step.mul_(mask)
    weight.sub_(step)
    return step.abs().sum(-1)


def adapt(state: dict[str, Tensor], moved: Tensor) -> None:
    """Sets beta from `moved`, a group's summed absolute step: a growing step shortens the memory."""
    moved = moved + EPSILON
    # exp and a division round alike at every position of a tensor; torch.sigmoid does not.
    state["beta"].copy_(1 / (1 + torch.exp(-state["moved"] / moved)) - EPSILON)
    state["moved"].copy_(moved)


class YamAdam(Optimizer):
    """Each parameter group has one beta. A group may list `masks`, one for each of its parameters."""

    def __init__(self, params: ParamsT) -> None:
        super().__init__(params, {})

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            first = group["params"][0]
            shared = self.state[first]
            for name in ("beta", "moved"):
                shared.setdefault(name, first.new_zeros(()))
            moved = first.new_zeros(())
            masks = group.get("masks", [None] * len(group["params"]))
            for weight, mask in zip(group["params"], masks, strict=True):
                if weight.grad is not None:
                    state = self.state[weight]
                    if "last_step" not in state:
                        state.update({name: torch.zeros_like(weight) for name in MOMENTS})
                    moved += update(weight, weight.grad, mask, state, shared["beta"]).sum()
            adapt(shared, moved)
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """The masks stay the network's own tensors, so that later rewiring reaches the optimiser."""
        masks = [group.get("masks") for group in self.param_groups]
        super().load_state_dict(state_dict)
        for group, own in zip(self.param_groups, masks, strict=True):
            if own is not None:
                group["masks"] = own
