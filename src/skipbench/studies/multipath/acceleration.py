"""Makes the multi-path networks fast. Editing it retrains nothing."""

import torch

from skipbench.execution.acceleration import Applied, autocast, can_compile, compiled, wrap
from skipbench.studies.multipath.model import MultiPath
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.task import MultiPathTask

LEAST_IMAGES_COMPILED = 200_000


def accelerate(task: MultiPathTask, precision: str) -> Applied:
    """On a CPU, compiling takes a minute and gains nothing: the time is in oneDNN's convolutions.

    Code from elsewhere may branch on values, which a captured step would replay wrongly. It runs as written.
    """
    settings = task.settings
    lay_out(task.model, settings)
    is_ours = ":" not in settings.network + settings.connection
    is_long = task.epochs * task.steps_per_epoch * settings.batch_size >= LEAST_IMAGES_COMPILED
    if pays := is_ours and is_long and task.device.type == "cuda" and can_compile(task.device):
        wrap(task, "loss", compiled)
    autocast(task, precision)
    return Applied(compiled=pays, captured=is_ours)


def lay_out(model: MultiPath, settings: Settings) -> None:
    """Channels-last, unless the network is the user's own, whose `view`s may not allow it."""
    if settings.network not in settings.own_code():
        model.to(memory_format=torch.channels_last)
