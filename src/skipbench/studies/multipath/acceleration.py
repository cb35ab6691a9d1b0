"""Makes the multi-path networks fast. Editing it retrains nothing."""

from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor, nn

from skipbench.execution.acceleration import EAGER, MOST_RUNS_A_CARD, Applied, Method, autocast, compile_step
from skipbench.execution.blocks import align_channels, compile_blocks
from skipbench.execution.precision import has_bfloat16, in_bfloat16
from skipbench.studies.multipath.layers import Residual
from skipbench.studies.multipath.model import Connection, MultiPath
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.task import MultiPathTask

# A test keeps no activations, so this many batches of it take less memory than one of training.
TEST_BATCHES_JOINED = 4


def accelerate(task: MultiPathTask, precision: str) -> Applied:
    """On a CPU, compiling takes a minute and gains nothing: the time is in oneDNN's convolutions."""
    lay_out(task.model, task.settings)
    if _is_ours(task.settings):
        if task.device.type == "cuda":
            join_test_batches(task)
        if precision == "bfloat16" and has_bfloat16(str(task.device)):
            quicken_earlier_tests(task)
    return autocast(task, precision)


def fastest(settings: Settings) -> Method:
    """Code from elsewhere may branch on values or draw random numbers, so it runs as written, and alone."""
    return Method(True, True, MOST_RUNS_A_CARD) if _is_ours(settings) else EAGER


def _is_ours(settings: Settings) -> bool:
    return ":" not in settings.network + settings.connection


@compile_step.register
def _compile_by_block(task: MultiPathTask) -> None:
    """All depths and numbers of paths are made of the same few blocks."""
    align_channels(task.model)
    compile_blocks(_blocks(task.model))


def _blocks(module: nn.Module) -> Iterator[nn.Module]:
    if isinstance(module, Residual | Connection) or any(isinstance(x, nn.Conv2d) for x in module.children()):
        yield module
    else:
        for child in module.children():
            yield from _blocks(child)


def quicken_earlier_tests(task: MultiPathTask) -> None:
    """They only draw the curve. The last epoch's test gives the result, and stays in float32."""
    exact = task.finish_epoch
    quick = in_bfloat16(exact, task.device)
    task.finish_epoch = lambda epoch: (exact if epoch == task.epochs else quick)(epoch)  # type: ignore[method-assign]


def join_test_batches(task: MultiPathTask) -> None:
    """A card spends a small batch waiting for kernel launches."""
    single = task.images.test_batches

    def joined(split: str = "test") -> Iterator[Tensor]:
        batches = single(split)
        while several := list(islice(batches, TEST_BATCHES_JOINED)):
            yield torch.cat(several)

    task.images.test_batches = joined  # type: ignore[method-assign]


def lay_out(model: MultiPath, settings: Settings) -> None:
    """Channels-last, unless the network is the user's own, whose `view`s may not allow it."""
    if settings.network not in settings.own_code():
        model.to(memory_format=torch.channels_last)
