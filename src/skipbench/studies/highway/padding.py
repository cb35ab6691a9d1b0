"""Spares a CPU the LSTM's work on padding, which is most of it: few questions are near the longest."""

from itertools import pairwise

import torch
from torch import Tensor

from skipbench.studies.highway.model import QuestionEncoder

# The steps are cut where so many are left. Nine in ten questions have at most eight words.
STEPS_LEFT = (12, 8, 6)


class SharedPadding(QuestionEncoder):
    """The same states: questions that have not yet begun all have one state, which is computed once.

    Its shapes depend on the batch, so it cannot be captured as a CUDA graph.
    """

    def encode(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        order, steps = lengths.argsort(descending=True, stable=True), words.shape[1]
        cuts = [0, *(steps - left for left in STEPS_LEFT if left < steps), steps]
        states: tuple[Tensor, ...] | None = None
        for start, end in pairwise(cuts):
            # Those that have begun by the end of this stretch, and one that stands for the rest.
            rows = order if end == steps else order[: int((lengths > steps - end).sum()) + 1]
            if states:
                inherited = torch.arange(len(rows)).clamp_max(states[0].shape[1] - 1)
                states = tuple(state[:, inherited] for state in states)
            _, states = self.lstm(words[rows, start:end], states)
        return tuple(state[:, order.argsort()] for state in states or ())
