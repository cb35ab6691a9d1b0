"""The size of a highway run, known before any data is."""

import torch

from skipbench.execution.speed import Cost
from skipbench.studies.highway.features import feature_size
from skipbench.studies.highway.inputs import splits
from skipbench.studies.highway.model import HighwayVQA
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.task import design
from skipbench.studies.highway.text import OFFICIAL_COUNTS
from skipbench.training.task import count_parameters

IMAGES = {"train2014": 82_783, "val2014": 40_504}


def cost(settings: Settings, train: int | None) -> Cost:
    """An upper estimate: questions may be shorter than `tokens`, and some have no listed answer."""
    if train is None:
        *training, _ = splits(settings)
        shares = {
            split: min(1, (settings.train_images or IMAGES[split]) / IMAGES[split]) for split in training
        }
        train = round(
            sum(share * OFFICIAL_COUNTS[settings.dataset][split] for split, share in shares.items())
        )
    image_size = feature_size(settings.encoder, settings.untrained_encoder)
    with torch.device("meta"):
        vectors = torch.empty(1, 50 if settings.glove_50_only else 300)
        model = HighwayVQA(design(settings, image_size, settings.answers), vectors)
    parameters, recurrent = count_parameters(model), count_parameters(*filter(None, [model.encoder]))
    steps = settings.epochs * (train // settings.batch_size)
    return Cost(steps, settings.batch_size, parameters + (settings.tokens - 1) * recurrent, parameters)


def stand_in(settings: Settings) -> Settings:
    """Layers of the same width and the same batch, in a run that the demo's data can feed."""
    ratio = feature_size(settings.encoder, settings.untrained_encoder) / feature_size(settings.encoder, True)
    demo = {
        "untrained_encoder": True,
        "width_scale": settings.width_scale * ratio,
        "answers": 13,
        "tokens": 6,
    }
    shortest = {"epochs": 1, "batch_size": min(settings.batch_size, 512), "switch_at": None, "holdout": 0.0}
    return settings.model_copy(update=demo | shortest | dict.fromkeys(["train_images", "test_images"]))
