"""The files that a highway run reads, and the arrays prepared from them."""

import json
from pathlib import Path

from skipbench.data import catalog
from skipbench.data.source import Source, prepared
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.text import question_splits, word_vectors
from skipbench.workspace import Workspace


def splits(settings: Settings) -> list[str]:
    """COCO's names of the training splits, then of the tested one."""
    training = ["train2014", "val2014"] if settings.train_on == "train_val" else ["train2014"]
    return [*training, "val2014" if settings.test_on == "val" else "test2015"]


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    sources = {s: catalog.locate_questions(workspace, settings.dataset, s, False) for s in splits(settings)}
    images = json.loads((_questions(settings, sources, workspace) / "images.json").read_bytes())
    for split, files in images.items():
        sources[f"images_{split}"] = catalog.locate_coco(workspace, settings.dataset, split, files)
    return sources | {"vectors": catalog.locate_vectors(workspace, settings.vector_file)}


def prepare(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Path]:
    data = _questions(settings, sources, workspace)
    vocabulary = json.loads((data / "vocabulary.json").read_bytes())
    inputs = {"data": data, "vectors": prepared(workspace.data, word_vectors, sources["vectors"], vocabulary)}
    for split in splits(settings):
        crops = "centre" if split == splits(settings)[-1] else settings.train_crops
        inputs[split] = features(settings, sources[f"images_{split}"], crops, workspace, device)
    return inputs


def locate_for_probes(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    if not settings.multiple_choice:
        return {}
    return {"choices": catalog.locate_questions(workspace, settings.dataset, splits(settings)[-1], True)}


def features(settings: Settings, images: Source, crops: str, workspace: Workspace, device: str) -> Path:
    from skipbench.studies.highway.features import image_features  # Locating files must not wait for torch.

    return prepared(
        workspace.data, image_features, images, settings.encoder, settings.untrained_encoder, crops, device
    )


def _questions(settings: Settings, sources: dict[str, Source], workspace: Workspace) -> Path:
    names = splits(settings)
    limits = [*[settings.train_images] * (len(names) - 1), settings.test_images]
    return prepared(
        workspace.data, question_splits, names, limits, settings.holdout, *(sources[n] for n in names)
    )
