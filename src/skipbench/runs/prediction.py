"""A trained network with its own preprocessing, ready to answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import Tensor, nn

from skipbench.data.given import Given, named_images
from skipbench.data.source import Preparation, Source
from skipbench.errors import UserError
from skipbench.workspace import Workspace

BATCH = 64


@dataclass(frozen=True)
class Model:
    """`probabilities` turns images, and their questions if it `takes_questions`, into [image, class]."""

    module: nn.Module
    classes: list[str]
    probabilities: Callable[[list[Image.Image], list[str]], Tensor]
    takes_questions: bool = False

    @torch.no_grad()
    def predict(
        self, images: Sequence[Given] | Given, question: str | Sequence[str] | None = None
    ) -> pd.DataFrame:
        """A row an image, with its likeliest `label` and that label's `probability`.

        An image is a file, a Pillow image or an array of bytes. Give one question for all, or one for each.
        """
        if self.takes_questions != (question is not None):
            raise UserError(f"This network {'needs a' if self.takes_questions else 'takes no'} question")
        given: list[Given] = [images] if isinstance(images, str | Path | Image.Image) else list(images)
        asked = (
            None
            if question is None
            else [question] * len(given)
            if isinstance(question, str)
            else list(question)
        )
        if asked is not None and len(asked) != len(given):
            raise UserError(f"There are {len(given)} images, but {len(asked)} questions")
        self.module.eval()
        rows: list[tuple[str, str, float]] = []
        waiting = named_images(given)
        while batch := list(islice(waiting, BATCH)):
            names, pictures = zip(*batch, strict=True)
            questions = asked[len(rows) : len(rows) + len(batch)] if asked else []
            best = self.probabilities(list(pictures), questions).max(1)
            rows += zip(
                names, (self.classes[n] for n in best.indices.tolist()), best.values.tolist(), strict=True
            )
        return pd.DataFrame(rows, columns=["image", "label", "probability"])


class Prediction[Settings](Protocol):
    """A study's module that keeps a run's preprocessing beside its weights, and joins the two again."""

    def describe(
        self, settings: Settings, sources: dict[str, Source], inputs: dict[str, Path], workspace: Workspace
    ) -> Preparation:
        """Writes `preprocessing.npz`."""

    def restore(
        self, settings: Settings, about: Mapping[str, np.ndarray], weights: dict[str, Tensor]
    ) -> Model: ...
