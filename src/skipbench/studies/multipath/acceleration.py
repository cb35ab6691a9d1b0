"""Makes the multi-path networks fast. Editing it retrains nothing."""

import torch

from skipbench.execution.acceleration import autocast, can_compile, compiled, wrap
from skipbench.studies.multipath.task import MultiPathTask

LEAST_IMAGES_COMPILED = 200_000


def accelerate(task: MultiPathTask, precision: str) -> bool:
    """On a CPU, compiling takes a minute and gains nothing: the time is in oneDNN's convolutions."""
    task.model.to(memory_format=torch.channels_last)
    images = task.epochs * task.steps_per_epoch * task.settings.batch_size
    if pays := task.device.type == "cuda" and images >= LEAST_IMAGES_COMPILED and can_compile(task.device):
        wrap(task, "loss", compiled)
    autocast(task, precision)
    return pays
