"""The size of a highway run, known before any data is."""

from pathlib import Path

import torch

from skipbench.data.catalog import COCO_IMAGES
from skipbench.data.features import READY_MADE_SIZE, own_size
from skipbench.execution.cost import Cost, Counts
from skipbench.studies.highway.features import VIEWS, encoded_size
from skipbench.studies.highway.inputs import splits
from skipbench.studies.highway.model import Design, HighwayVQA
from skipbench.studies.highway.settings import READY_MADE, Settings
from skipbench.studies.highway.task import design
from skipbench.studies.highway.text import OFFICIAL_COUNTS
from skipbench.training.task import count_parameters

# Nine in ten questions have at most so many, and a CPU skips most of the padding.
USUAL_WORDS = 8
# Of a layer's width, and of the LSTM's at each word: what a backward pass needs kept.
KEPT_A_LAYER = 6
# The probes hold this many tables of every test question's scores.
TABLES_OF_SCORES = 6


def feature_size(settings: Settings) -> int:
    if not settings.has_stored_features:
        return encoded_size(settings.encoder, settings.untrained_encoder)
    if settings.encoder == READY_MADE:
        return READY_MADE_SIZE
    return own_size(Path(settings.encoder).expanduser()) or Design.image_size


def cost(settings: Settings, counts: Counts | None) -> Cost:
    images = {
        split: min(most or COCO_IMAGES[split], COCO_IMAGES[split]) for split, most in splits(settings).items()
    }
    *training, test = (
        OFFICIAL_COUNTS[settings.dataset][split] * count // COCO_IMAGES[split]
        for split, count in images.items()
    )
    train, test = counts or (round((1 - settings.holdout) * sum(training)), test)
    held = round(train * settings.holdout / (1 - settings.holdout))
    shape = design(settings, feature_size(settings), settings.answers)
    with torch.device("meta"):
        model = HighwayVQA(shape, torch.empty(1, 50 if settings.glove_50_only else 300))
    parameters, recurrent = count_parameters(model), count_parameters(*filter(None, [model.encoder]))
    widths = shape.layers * shape.size + settings.tokens * shape.lstm_layers * shape.lstm_width
    crops = [
        (split, "centre" if split == settings.tested_split else settings.train_crops) for split in images
    ]
    crops += [(settings.tested_split, "ten")] * settings.ten_crops
    return Cost(
        steps=settings.epochs * (train // settings.batch_size),
        batch_size=settings.batch_size,
        multiply_adds=parameters + (min(settings.tokens, USUAL_WORDS) - 1) * recurrent,
        parameters=parameters,
        tested=settings.epochs * (test + held),
        activations=KEPT_A_LAYER * settings.batch_size * widths + TABLES_OF_SCORES * test * settings.answers,
        arrays={
            f"{settings.encoder} {split} {images[split]} {kind}": 4
            * images[split]
            * VIEWS[kind]
            * shape.image_size
            for split, kind in crops
        },
    )


def stand_in(settings: Settings) -> Settings:
    """Layers of the same width and the same batch, in a run that the demo's data can feed.

    It has no dropout and a low rate, or chance and rounding alone would part two methods' losses.
    """
    ratio = feature_size(settings) / encoded_size(settings.encoder, True)
    demo = {
        "untrained_encoder": True,
        "width_scale": settings.width_scale * ratio,
        "answers": 13,
        "tokens": 6,
    }
    shortest = {"epochs": 1, "batch_size": min(settings.batch_size, 512), "switch_at": None, "holdout": 0.0}
    steady = {"dropout": 0.0, "layer_dropout": 0.0, "learning_rate": 1e-6}
    uncapped = dict.fromkeys(["train_images", "test_images"]) | {"encoder": "stand_in"}
    return settings.model_copy(update=demo | shortest | steady | uncapped)
