"""A trained network's answers, under each of the slides' ways of predicting."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from skipbench.data.source import Source
from skipbench.data.vqa import Question, read_questions
from skipbench.errors import UserError
from skipbench.files import write_json
from skipbench.runs.probes import Trained
from skipbench.studies.highway.acceleration import use_fast_layers
from skipbench.studies.highway.answers import AnswersByType, annotations_of
from skipbench.studies.highway.model import HighwayVQA
from skipbench.studies.highway.questions import Questions, Split
from skipbench.studies.highway.scoring import score
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.task import design, logits_of, own_seed
from skipbench.studies.highway.text import load_questions, save_questions
from skipbench.training.rows import Rows


class Predictor:
    """A finished run, with the questions that it was trained and tested on."""

    def __init__(self, trained: Trained, ten_crops: Path | None, device: torch.device) -> None:
        self.settings: Settings = trained.settings
        self.seed, self.device = own_seed(self.settings, trained.run.seed), device
        self.data = Questions(self.settings, trained.inputs, device)
        shape = design(self.settings, self.data.test.features.shape[-1], len(self.data.answers))
        self.model = HighwayVQA(shape, self.data.vectors).to(device)
        self.model.load_state_dict(load_file(trained.weights))
        use_fast_layers(self.model)
        self.ten_crops = Rows([ten_crops / "features.npy"], device) if ten_crops else None

    def logits(self, split: Split, view: int = 0) -> Tensor:
        return logits_of(self.model, split, self.settings.batch_size, view)

    def probabilities(self, ten_crops: bool = False) -> Tensor:
        """[test question, answer]"""
        test = (
            replace(self.data.test, features=self.ten_crops)
            if ten_crops and self.ten_crops
            else self.data.test
        )
        views = test.features.shape[1]
        total = self.logits(test).softmax(1)
        for view in range(1, views):
            total += self.logits(test, view).softmax(1)
        return total / views

    def filtered(self, probabilities: Tensor) -> Tensor:
        """Without the answers that are rare for a question's type in training."""
        if self.settings.filter_share is None:
            return probabilities
        by_type = AnswersByType(self.data.train.questions)
        types = [by_type.type_of(question.text) for question in self.data.test.questions]
        allowed = {each: by_type.allowed(each, self.settings.filter_share) for each in sorted(set(types))}
        masks = torch.tensor([[answer in kept for answer in self.data.answers] for kept in allowed.values()])
        masks |= ~masks.any(1, keepdim=True)
        row_of = {each: row for row, each in enumerate(allowed)}
        kept = probabilities.clamp_min(1e-30) * masks[[row_of[each] for each in types]].to(self.device)
        return kept / kept.sum(1, keepdim=True)


def question_choices(out: Path, source: Source, split: str) -> None:
    save_questions(out / "choices.json", read_questions(source.paths[0], split))


def best_choices(
    probabilities: Tensor, answers: list[str], questions: list[Question], folder: Path
) -> list[str]:
    """Each question's most probable choice. One that is not in the answer list comes last."""
    choices = {question.id: question.choices for question in load_questions(folder / "choices.json")}
    column = {answer: number for number, answer in enumerate(answers)}
    picked = []
    for question, row in zip(questions, probabilities.cpu().numpy(), strict=True):
        if not (offered := choices.get(question.id)):
            raise UserError(f"The multiple-choice file has no choices for question {question.id}")
        picked.append(max(offered, key=lambda choice: row[column[choice]] if choice in column else -1))
    return picked


def scores(said: list[str], questions: list[Question], submission: Path | None = None) -> dict[str, Any]:
    """Accuracy overall and by answer type, if there are labels. Also writes the challenge's result file."""
    if submission:
        write_json(
            submission,
            [{"question_id": q.id, "answer": a} for q, a in zip(questions, said, strict=True)],
            None,
        )
    if not (annotations := annotations_of(questions)):
        return {}
    scored = score(said, annotations)
    return {"all": scored["overall"], **scored["by_answer_type"]}
