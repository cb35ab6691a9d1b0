"""The size of a multi-path run, known before any data is."""

from contextlib import nullcontext
from pathlib import Path

import torch
from torch import nn

from skipbench.execution.cost import Cost, Counts
from skipbench.runs.own_code import showing_faults
from skipbench.studies.multipath.own import check_shapes
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.size import measure
from skipbench.studies.multipath.task import build_model
from skipbench.training.task import count_parameters

# Training images, test images and classes.
OFFICIAL = {
    "cifar10": (50_000, 10_000, 10),
    "cifar100": (50_000, 10_000, 100),
    "imagenette": (9_469, 3_925, 10),
    "imagenet": (1_281_167, 50_000, 1000),
}
# For a user's own data, until it is prepared.
GUESS = (10_000, 2_000, 10)


def _side(settings: Settings) -> int:
    """That of IDX files is not known before they are read, but they are small."""
    is_idx = settings.own_data and not (Path(settings.own_data).expanduser() / "train").is_dir()
    return 32 if is_idx and "image_size" not in settings.model_fields_set else settings.crop


def cost(settings: Settings, counts: Counts | None) -> Cost:
    images, test, all_classes = OFFICIAL.get(settings.dataset, GUESS)
    side = _side(settings)
    classes = settings.classes or all_classes
    train, test = counts or (
        min(images * classes // all_classes, settings.images_taken or images),
        min(test * classes // all_classes, settings.test_images or test),
    )
    stored = (train + test) * 3 * (settings.stored_size if side == settings.crop else side) ** 2
    held = round(settings.holdout * train)
    # A user's code may read values, which the meta device lacks.
    own = [each for each in (settings.network, settings.connection) if ":" in each]
    with torch.device("cpu" if own else "meta"), showing_faults(own[0]) if own else nullcontext():
        model = build_model(settings, classes, side)
        if own:
            check_shapes(build_model(settings, classes, side), own[0], classes, side)
        kept = _inputs_of_layers(model)
        multiply_adds = measure(model, torch.zeros(1, side, side, 3).permute(0, 3, 1, 2))["multiply_adds"]
    return Cost(
        steps=settings.epochs * ((train - held) // settings.batch_size),
        batch_size=settings.batch_size,
        multiply_adds=multiply_adds,
        parameters=count_parameters(model),
        tested=settings.epochs * (test + held),
        activations=settings.batch_size * sum(kept),
        arrays={f"{settings.dataset} {stored}": stored},
    )


def _inputs_of_layers(model: nn.Module) -> list[int]:
    """Fills with their sizes as the model runs. Those are what a backward pass needs kept."""
    sizes: list[int] = []
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d | nn.Linear):
            layer.register_forward_pre_hook(lambda _, inputs: sizes.extend(each.numel() for each in inputs))
    return sizes


def stand_in(settings: Settings) -> Settings:
    """The same network and batch, in a run that the demo's data can feed.

    Its rate is low, or rounding alone would soon part two methods' losses.
    """
    uncapped: dict[str, object] = dict.fromkeys(["classes", "train_images", "test_images"])
    if settings.own_data:
        uncapped |= {"dataset": "imagenette", "image_size": _side(settings)}
    short = {"epochs": 1, "batch_size": min(settings.batch_size, 256), "holdout": 0.0, "learning_rate": 1e-4}
    return settings.model_copy(update=uncapped | short)
