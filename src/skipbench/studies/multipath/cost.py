"""The size of a multi-path run, known before any data is."""

from contextlib import nullcontext
from pathlib import Path

import torch

from skipbench.execution.speed import Cost
from skipbench.runs.own_code import showing_faults
from skipbench.studies.multipath.own import check_shapes
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.size import measure
from skipbench.studies.multipath.task import build_model
from skipbench.training.task import count_parameters

# Training images and classes.
OFFICIAL = {
    "cifar10": (50_000, 10),
    "cifar100": (50_000, 100),
    "imagenette": (9_469, 10),
    "imagenet": (1_281_167, 1000),
}
# For a user's own data, until it is prepared.
GUESS = (10_000, 10)


def _side(settings: Settings) -> int:
    """That of IDX files is not known before they are read, but they are small."""
    is_idx = settings.own_data and not (Path(settings.own_data).expanduser() / "train").is_dir()
    return 32 if is_idx and "image_size" not in settings.model_fields_set else settings.crop


def cost(settings: Settings, train: int | None) -> Cost:
    images, all_classes = OFFICIAL.get(settings.dataset, GUESS)
    side = _side(settings)
    classes = settings.classes or all_classes
    train = train or min(images * classes // all_classes, settings.images_taken or images)
    train -= round(settings.holdout * train)
    # A user's code may read values, which the meta device lacks.
    own = [each for each in (settings.network, settings.connection) if ":" in each]
    with torch.device("cpu" if own else "meta"), showing_faults(own[0]) if own else nullcontext():
        model = build_model(settings, classes, side)
        if own:
            check_shapes(build_model(settings, classes, side), own[0], classes, side)
        size = measure(model, torch.zeros(1, side, side, 3).permute(0, 3, 1, 2))
    steps = settings.epochs * (train // settings.batch_size)
    return Cost(steps, settings.batch_size, size["multiply_adds"], count_parameters(model))


def stand_in(settings: Settings) -> Settings:
    """The same network and batch, in a run that the demo's data can feed."""
    uncapped: dict[str, object] = dict.fromkeys(["classes", "train_images", "test_images"])
    if settings.own_data:
        uncapped |= {"dataset": "imagenette", "image_size": _side(settings)}
    return settings.model_copy(update=uncapped | {"epochs": 1, "batch_size": min(settings.batch_size, 256)})
