"""A trained multi-path network, with the view that it takes of an image."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from skipbench.data.images import central_square
from skipbench.data.source import Preparation, Source
from skipbench.data.splits import about as about_data
from skipbench.runs.prediction import Model
from skipbench.studies.multipath.images import View
from skipbench.studies.multipath.names import class_names
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.task import build_model
from skipbench.workspace import Workspace


def describe(
    settings: Settings, sources: dict[str, Source], inputs: dict[str, Path], workspace: Workspace
) -> Preparation:
    facts = about_data(inputs["data"])
    return Preparation(workspace.data, image_view, class_names(facts["classes"]), facts.get("side", 0))


def image_view(out: Path, classes: list[str], side: int) -> None:
    np.savez(out / "preprocessing.npz", classes=classes, side=side)


def restore(settings: Settings, about: Mapping[str, np.ndarray], weights: dict[str, Tensor]) -> Model:
    classes, view = about["classes"].tolist(), View(settings, int(about["side"]), torch.device("cpu"))
    network = build_model(settings, len(classes), view.crop)
    network.load_state_dict(weights)

    def probabilities(images: list[Image.Image], questions: list[str]) -> Tensor:
        pixels = torch.from_numpy(np.stack([central_square(image, view.stored_size) for image in images]))
        return network(view.normalise(view.centre(pixels))).softmax(1)

    return Model(network, classes, probabilities)
