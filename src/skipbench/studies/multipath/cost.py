"""The size of a multi-path run, known before any data is."""

import torch

from skipbench.execution.speed import Cost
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


def cost(settings: Settings, train: int | None) -> Cost:
    images, all_classes = OFFICIAL[settings.dataset]
    classes = settings.classes or all_classes
    train = train or min(images * classes // all_classes, settings.images_taken or images)
    train -= round(settings.holdout * train)
    with torch.device("meta"):
        model = build_model(settings, classes)
        size = measure(model, torch.empty(1, 3, settings.crop, settings.crop))
    steps = settings.epochs * (train // settings.batch_size)
    return Cost(steps, settings.batch_size, size["multiply_adds"], count_parameters(model))


def stand_in(settings: Settings) -> Settings:
    """The same network and batch, in a run that the demo's data can feed."""
    uncapped = dict.fromkeys(["classes", "train_images", "test_images"])
    return settings.model_copy(update=uncapped | {"epochs": 1, "batch_size": min(settings.batch_size, 256)})
