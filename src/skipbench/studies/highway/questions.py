"""A prepared VQA set on the device: each question's tokens, image features and target."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from skipbench.data.vqa import Question
from skipbench.studies.highway.answers import annotations_of
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.text import UNKNOWN, load_questions, most_frequent, tokenise
from skipbench.training.rows import Rows

NO_TARGET = -100


@dataclass(frozen=True)
class Split:
    """`rows` index `features`; a question whose answer is not in the list has `NO_TARGET`."""

    questions: list[Question]
    tokens: Tensor
    rows: Tensor
    targets: Tensor
    features: Rows


def answer_list(train: list[Question], most: int) -> list[str]:
    return [answer for answer, _ in most_frequent(each.answer for each in annotations_of(train))[:most]]


def question_length(train: list[Question], most: int) -> int:
    return max(1, min(most, max(len(tokenise(question.text)) for question in train)))


def token_ids(texts: list[str], vocabulary: list[str], length: int) -> np.ndarray:
    word_id, tokens = {word: n for n, word in enumerate(vocabulary)}, np.zeros((len(texts), length), np.int64)
    for row, text in zip(tokens, texts, strict=True):
        words = tokenise(text)[:length]
        row[: len(words)] = [word_id.get(word, word_id[UNKNOWN]) for word in words]
    return tokens


class Questions:
    """The vocabulary, the answer list and the question length come from the training side alone."""

    def __init__(self, settings: Settings, inputs: dict[str, Path], device: torch.device) -> None:
        self.device, data = device, inputs["data"]
        sides = {name: load_questions(data / f"{name}.json") for name in ("train", "holdout", "test")}
        self.vocabulary: list[str] = json.loads((data / "vocabulary.json").read_bytes())
        self.vectors = torch.from_numpy(np.load(inputs["vectors"] / "vectors.npy"))
        self.answers = answer_list(sides["train"], settings.answers)
        self.length = question_length(sides["train"], settings.tokens)

        images: dict[str, list[str]] = json.loads((data / "images.json").read_bytes())
        *training, tested = images
        pool = [image for split in training for image in images[split]]
        pooled = Rows([inputs[split] / "features.npy" for split in training], device)
        self.train, self.holdout = (self._split(sides[name], pool, pooled) for name in ("train", "holdout"))
        self.test = self._split(
            sides["test"], images[tested], Rows([inputs[tested] / "features.npy"], device)
        )

    def answerable(self) -> Tensor:
        """The training questions whose answer is in the list."""
        listed, annotations = set(self.answers), annotations_of(self.train.questions)
        return torch.tensor([n for n, each in enumerate(annotations) if each.answer in listed])

    def best_answers(self, scores: Tensor) -> list[str]:
        return [self.answers[index] for index in scores.argmax(1).tolist()]

    def _split(self, questions: list[Question], images: list[str], features: Rows) -> Split:
        row_of, answer_id = ({x: n for n, x in enumerate(xs)} for xs in (images, self.answers))
        tokens = token_ids([question.text for question in questions], self.vocabulary, self.length)
        rows = [row_of[question.image] for question in questions]
        targets = [
            answer_id.get(q.annotation.answer, NO_TARGET) if q.annotation else NO_TARGET for q in questions
        ]
        on_device = [
            torch.as_tensor(each, dtype=torch.int64).to(self.device) for each in (tokens, rows, targets)
        ]
        return Split(questions, on_device[0], on_device[1], on_device[2], features)
