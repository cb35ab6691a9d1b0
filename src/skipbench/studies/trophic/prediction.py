"""A trained trophic network, with the projection that feeds it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from skipbench.data import own
from skipbench.data.idx import read_labelled
from skipbench.data.source import Preparation, Source
from skipbench.runs.prediction import Model
from skipbench.studies.trophic.model import TrophicNetwork
from skipbench.studies.trophic.projection import fit_projection, project
from skipbench.studies.trophic.settings import Settings
from skipbench.workspace import Workspace

# EMNIST Balanced has one class for both cases of the letters that look alike in them.
BALANCED = list("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabdefghnqrt")


def describe(
    settings: Settings, sources: dict[str, Source], inputs: dict[str, Path], workspace: Workspace
) -> Preparation:
    source = sources["data"]
    arguments = source, own.is_transposed(source.files[0]), settings.components, settings.entropy_dropped
    return Preparation(workspace.data, projection, *arguments)


def projection(out: Path, source: Source, transposed: bool, components: int, entropy_dropped: float) -> None:
    splits, labels = read_labelled(source.paths, transposed)
    images = splits["train"][0]
    kept, mean, axes = fit_projection(images.reshape(len(images), -1), components, entropy_dropped)
    classes = BALANCED if transposed and len(labels) == len(BALANCED) else labels
    np.savez(
        out / "preprocessing.npz",
        classes=classes,
        kept=kept,
        mean=mean,
        axes=axes.astype(np.float32),
        shape=images.shape[1:],
    )


def restore(settings: Settings, about: Mapping[str, np.ndarray], weights: dict[str, Tensor]) -> Model:
    classes, (rows, columns) = about["classes"].tolist(), about["shape"].tolist()
    network = TrophicNetwork(settings.widths(len(classes)), settings.connectivity, settings.period)
    network.load_state_dict(weights)

    def probabilities(images: list[Image.Image], questions: list[str]) -> Tensor:
        """The outputs were trained towards 0 and 1 by squared error, so they are shares only once scaled."""
        pixels = np.stack(
            [np.asarray(ImageOps.fit(image.convert("L"), (columns, rows))).ravel() for image in images]
        )
        outputs = network(
            torch.from_numpy(project(pixels, about["kept"], float(about["mean"]), about["axes"]))
        )
        # Not a plain clamp, so that the order of outputs below zero still decides.
        positive = torch.maximum(outputs, 1e-6 * outputs.exp())
        return positive / positive.sum(1, keepdim=True)

    return Model(network, classes, probabilities)
