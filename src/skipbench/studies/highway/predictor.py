"""A trained network's answers, under each of the slides' ways of predicting."""

from collections.abc import Iterator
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
from skipbench.studies.highway.answers import AnswersByType, annotations_of
from skipbench.studies.highway.scoring import score
from skipbench.studies.highway.task import StudyTask
from skipbench.studies.highway.text import load_questions, save_questions
from skipbench.training.batches import Rows, shuffled
from skipbench.training.loop import train
from skipbench.training.seeds import generator
from skipbench.training.task import Batch, Metrics


class Predictor(StudyTask):
    """A finished run. It trains only to distil, and then sees a teacher's outputs and no label."""

    teacher: Tensor

    def __init__(self, trained: Trained, ten_crops: Path | None, device: torch.device) -> None:
        super().__init__(trained.settings, [trained.run.seed], trained.inputs, device)
        self.model.load_state_dict(load_file(trained.weights))
        self.ten_crops = Rows([ten_crops / "features.npy"], device) if ten_crops else None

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

    def distil(self, teacher: Tensor) -> None:
        """Fine-tunes on the teacher's [test question, answer] probabilities, at the run's last rate."""
        if self.first_epochs < self.epochs:
            self.switch_optimizer()
        self.teacher, self.epochs = teacher / teacher.sum(1, keepdim=True), self.settings.distil_epochs
        self.steps_per_epoch = max(1, len(teacher) // self.settings.batch_size)
        for _ in train(self):
            pass

    def batches(self, epoch: int) -> Iterator[Batch]:
        self.model.train()
        test, size = self.data.test, min(self.settings.batch_size, len(self.teacher))
        for indices in shuffled(len(self.teacher), size, generator(*self.seeds, "distil", epoch)).to(
            self.device
        ):
            yield (
                self.rates[-1, -1],
                test.features[test.rows[indices]][:, 0],
                test.tokens[indices],
                self.teacher[indices],
            )

    def finish_epoch(self, epoch: int) -> list[Metrics]:
        return [{}]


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
