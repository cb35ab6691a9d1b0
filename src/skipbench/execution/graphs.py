"""A training step as one CUDA graph, for networks that would otherwise wait on kernel launches."""

import torch
from torch import Tensor

from skipbench.training.task import Task

STEPS_BEFORE_CAPTURE = 3


class Replay:
    """Captures a task's step once, and again only when the task changes its optimiser."""

    def __init__(self, task: Task) -> None:
        # A run that shares a card has a stream already. torch has only 32 to hand out, and then repeats them.
        own = torch.cuda.current_stream()
        self.stream = torch.cuda.Stream() if own == torch.cuda.default_stream() else own
        self.task, self.calls = task, 0
        self.optimizer: object = None

    def __call__(self, *batch: Tensor) -> Tensor:
        if (optimizer := getattr(self.task, "optimizer", None)) is not self.optimizer:
            self.optimizer, self.calls = optimizer, 0
        self.calls += 1
        if self.calls <= STEPS_BEFORE_CAPTURE:
            # Real steps, which also make the optimiser's state. A capture needs them on a side stream.
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                loss = self.task.step(*batch)
            torch.cuda.synchronize()
            return loss
        if self.calls == STEPS_BEFORE_CAPTURE + 1:
            self.graph, self.batch = torch.cuda.CUDAGraph(), [part.clone() for part in batch]
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.loss = self.task.step(*self.batch)
        for held, part in zip(self.batch, batch, strict=True):
            held.copy_(part)
        self.graph.replay()
        return self.loss
