"""The files that a highway run reads, and the arrays prepared from them."""

import json
from pathlib import Path

from skipbench.data import catalog, raw
from skipbench.data.source import Preparation, Source
from skipbench.studies.highway.features import image_features
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.text import question_splits, word_vectors
from skipbench.workspace import Workspace


def splits(settings: Settings) -> dict[str, int | None]:
    """COCO's names of the training splits, then of the tested one, with the most images to take of each."""
    training = ["train2014", "val2014"] if settings.train_on == "train_val" else ["train2014"]
    return dict.fromkeys(training, settings.train_images) | {settings.tested_split: settings.test_images}


def wanted(settings: Settings) -> list[catalog.Wanted]:
    files = [catalog.vectors(settings.vector_file)]
    for split, count in splits(settings).items():
        files += [*catalog.questions(settings.dataset, split), catalog.coco(settings.dataset, split, count)]
    return files


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    sources = {
        split: raw.locate_files(workspace, catalog.questions(settings.dataset, split))
        for split in splits(settings)
    }
    images = json.loads((_questions(settings, sources, workspace).run() / "images.json").read_bytes())
    for split, files in images.items():
        sources[f"images_{split}"] = raw.locate_coco(workspace, settings.dataset, split, files)
    return sources | {"vectors": raw.locate_files(workspace, [catalog.vectors(settings.vector_file)])}


def preparations(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Preparation]:
    data = _questions(settings, sources, workspace)
    vocabulary = json.loads((data.run() / "vocabulary.json").read_bytes())
    steps = {
        "data": data,
        "vectors": Preparation(workspace.data, word_vectors, sources["vectors"], vocabulary),
    }
    for split in splits(settings):
        crops = "centre" if split == settings.tested_split else settings.train_crops
        steps[split] = features(settings, sources[f"images_{split}"], crops, workspace.data, device)
    return steps


def features(settings: Settings, images: Source, crops: str, data: Path, device: str) -> Preparation:
    return Preparation(
        data, image_features, images, settings.encoder, settings.untrained_encoder, crops, device
    )


def _questions(settings: Settings, sources: dict[str, Source], workspace: Workspace) -> Preparation:
    limits = splits(settings)
    arguments = list(limits), list(limits.values()), settings.holdout, *(sources[split] for split in limits)
    return Preparation(workspace.data, question_splits, *arguments)
