"""Makes the highway networks fast. Editing it retrains nothing."""

from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise

import torch
from torch import Tensor, nn

from skipbench.execution.acceleration import Applied, Method, autocast, use_onednn
from skipbench.execution.precision import has_bfloat16
from skipbench.studies.highway.model import HighwayVQA, QuestionEncoder
from skipbench.studies.highway.settings import Settings
from skipbench.training.task import ModuleTask

# The steps are cut where so many are left. Nine in ten questions have at most eight words.
STEPS_LEFT = (12, 8, 6)


def accelerate(task: ModuleTask, precision: str) -> Applied:
    assert isinstance(task.model, HighwayVQA)
    use_fast_layers(task.model)
    return autocast(task, precision)


def fastest(settings: Settings) -> Method:
    """Its runs share no card, since the dropout of all would draw from one generator."""
    return Method(compiled=True, captured=True)


def use_fast_layers(model: HighwayVQA) -> None:
    use_onednn(model)
    if model.encoder and model.classifier.weight.is_cpu:
        model.encoder = SharedPadding(model.encoder)


def _lstm_kernels() -> AbstractContextManager[None]:
    """oneDNN has no bfloat16 LSTM for a processor without those instructions, and torch's own has."""
    is_lacking = torch.is_autocast_enabled("cpu") and not has_bfloat16("cpu")
    return torch.backends.mkldnn.flags(enabled=False, allow_tf32=None) if is_lacking else nullcontext()


class SharedPadding(QuestionEncoder):
    """Spares a CPU the LSTM's work on padding, which is most of it: few questions are near the longest.

    Questions that have not yet begun all have one state, which is computed once. Its shapes depend on the
    batch, so it cannot be captured as a CUDA graph.
    """

    def __init__(self, plain: QuestionEncoder) -> None:
        nn.Module.__init__(self)
        self.lstm, self.size = plain.lstm, plain.size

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
            with _lstm_kernels():
                _, states = self.lstm(words[rows, start:end], states)
        return tuple(state[:, order.argsort()] for state in states or ())
