"""A trained highway network, with its image encoder, vocabulary and answers."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from skipbench.data.source import Preparation, Source
from skipbench.errors import UserError
from skipbench.runs.prediction import Model
from skipbench.studies.highway.features import load_encoder, preprocessing
from skipbench.studies.highway.model import HighwayVQA
from skipbench.studies.highway.questions import answer_list, question_length, token_ids
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.task import design
from skipbench.studies.highway.text import load_questions
from skipbench.workspace import Workspace


def describe(
    settings: Settings, sources: dict[str, Source], inputs: dict[str, Path], workspace: Workspace
) -> Preparation:
    return Preparation(
        workspace.data, words_and_answers, str(inputs["data"]), settings.answers, settings.tokens
    )


def words_and_answers(out: Path, data: str, answers: int, tokens: int) -> None:
    train = load_questions(Path(data) / "train.json")
    vocabulary = json.loads((Path(data) / "vocabulary.json").read_bytes())
    lists = {"vocabulary": vocabulary, "classes": answer_list(train, answers)}
    np.savez(out / "preprocessing.npz", length=question_length(train, tokens), **lists)


def restore(settings: Settings, about: Mapping[str, np.ndarray], weights: dict[str, Tensor]) -> Model:
    if settings.has_stored_features:
        raise UserError(f"This run trained on {settings.encoder}, so it has no encoder to read an image with")
    answers, vocabulary = about["classes"].tolist(), about["vocabulary"].tolist()
    encoder = load_encoder(settings.encoder, settings.untrained_encoder).eval()
    view = preprocessing(encoder, "centre")
    network = HighwayVQA(
        design(settings, vars(encoder)["head_hidden_size"], len(answers)), weights["embedding.weight"]
    )
    network.load_state_dict(weights)

    def probabilities(images: list[Image.Image], questions: list[str]) -> Tensor:
        # Several questions are often about one image, and its encoder is nearly all of the work.
        distinct = {(image.size, image.tobytes()): image for image in images}
        features = dict(
            zip(distinct, encoder(torch.cat([view(each) for each in distinct.values()])), strict=True)
        )
        rows = torch.stack([features[image.size, image.tobytes()] for image in images])
        return network(
            rows, torch.from_numpy(token_ids(questions, vocabulary, int(about["length"])))
        ).softmax(1)

    return Model(network, answers, probabilities, takes_questions=True)
