"""The files that a highway run reads, and the arrays prepared from them."""

import json
from pathlib import Path

from skipbench.data import catalog, raw
from skipbench.data.features import stored_features
from skipbench.data.source import Preparation, Source, describe
from skipbench.errors import UserError
from skipbench.studies.highway.features import image_features
from skipbench.studies.highway.settings import READY_MADE, Settings
from skipbench.studies.highway.text import question_splits, word_vectors
from skipbench.workspace import Workspace


def splits(settings: Settings) -> dict[str, int | None]:
    """COCO's names of the training splits, then of the tested one, with the most images to take of each."""
    training = ["train2014", "val2014"] if settings.train_on == "train_val" else ["train2014"]
    return dict.fromkeys(training, settings.train_images) | {settings.tested_split: settings.test_images}


def wanted(settings: Settings) -> list[catalog.Wanted]:
    files = [catalog.vectors(settings.vector_file)]
    for split, count in splits(settings).items():
        files += catalog.questions(settings.dataset, split)
        files += [] if settings.has_stored_features else [catalog.coco(settings.dataset, split, count)]
    return files + (catalog.ready_made_features() if settings.encoder == READY_MADE else [])


def locate(settings: Settings, workspace: Workspace) -> dict[str, Source]:
    sources = {
        split: raw.locate_files(workspace, catalog.questions(settings.dataset, split))
        for split in splits(settings)
    }
    if settings.has_stored_features:
        sources["features"] = _feature_files(settings, workspace)
    else:
        for split, files in _images(_questions(settings, sources, workspace)).items():
            sources[f"images_{split}"] = raw.locate_coco(workspace, settings.dataset, split, files)
    return sources | {"vectors": raw.locate_files(workspace, [catalog.vectors(settings.vector_file)])}


def _feature_files(settings: Settings, workspace: Workspace) -> Source:
    if workspace.generated:
        raise UserError(f"The demo's images are generated, so {settings.encoder} has no features of them")
    if settings.encoder == READY_MADE:
        return raw.locate_files(workspace, catalog.ready_made_features())
    path = workspace.home / Path(settings.encoder).expanduser()
    if not path.is_file():
        raise UserError(f"encoder: there is no file {path}")
    return describe("features", path.parent, [path.name], workspace.data)


def _images(questions: Preparation) -> dict[str, list[str]]:
    return json.loads((questions.run() / "images.json").read_bytes())


def preparations(
    settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
) -> dict[str, Preparation]:
    data = _questions(settings, sources, workspace)
    vocabulary = json.loads((data.run() / "vocabulary.json").read_bytes())
    steps = {
        "data": data,
        "vectors": Preparation(workspace.data, word_vectors, sources["vectors"], vocabulary),
    }
    if settings.has_stored_features:
        return steps | {
            split: Preparation(workspace.data, stored_features, sources["features"], files)
            for split, files in _images(data).items()
        }
    for split in splits(settings):
        crops = "centre" if split == settings.tested_split else settings.train_crops
        steps[split] = features(settings, sources[f"images_{split}"], crops, workspace.data, device)
    return steps


def features(settings: Settings, images: Source, crops: str, data: Path, device: str) -> Preparation:
    return Preparation(
        data, image_features, images, settings.encoder, settings.untrained_encoder, crops, device=device
    )


def _questions(settings: Settings, sources: dict[str, Source], workspace: Workspace) -> Preparation:
    limits = splits(settings)
    arguments = list(limits), list(limits.values()), settings.holdout, *(sources[split] for split in limits)
    return Preparation(workspace.data, question_splits, *arguments)
