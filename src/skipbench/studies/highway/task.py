"""Trains one highway network to pick among the most frequent answers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.studies.highway.answers import annotations_of, baselines
from skipbench.studies.highway.model import Design, HighwayVQA
from skipbench.studies.highway.padding import SharedPadding
from skipbench.studies.highway.questions import NO_TARGET, Questions, Split
from skipbench.studies.highway.scoring import metric_name, score
from skipbench.studies.highway.settings import Settings
from skipbench.training.acceleration import use_onednn
from skipbench.training.batches import shuffled
from skipbench.training.seeds import derive, generator, seeded
from skipbench.training.task import Batch, Metrics, ModuleTask, count_parameters, make_optimizer


def design(settings: Settings, image_size: int, answers: int) -> Design:
    shared: dict[str, Any] = {field.name: getattr(settings, field.name, None) for field in fields(Design)}
    size = max(1, round(image_size * settings.width_scale))
    shared.update(image_size=image_size, size=size, answers=answers)
    return Design(**shared)


def learning_rates(settings: Settings, steps_per_epoch: int, first_epochs: int) -> Tensor:
    """[epoch, step]: the optimiser's own rate, falling smoothly by `decay` every `decay_every` of the run."""
    steps = settings.epochs * steps_per_epoch
    rates = (settings.decay ** (torch.arange(steps).double() / (settings.decay_every * steps))).view(
        settings.epochs, -1
    )
    rates[:first_epochs] *= settings.learning_rate
    rates[first_epochs:] *= settings.second_learning_rate
    return rates.float()


class StudyTask(ModuleTask):
    model: HighwayVQA

    def __init__(
        self, settings: Settings, seeds: list[int], inputs: dict[str, Path], device: torch.device
    ) -> None:
        self.settings, self.inputs, self.device = settings, inputs, device
        self.seeds = [derive(*seeds, "member", settings.member)] if settings.member else seeds
        self.data = Questions(settings, inputs, device)
        listed, annotations = set(self.data.answers), annotations_of(self.data.train.questions)
        self.answerable = torch.tensor([n for n, each in enumerate(annotations) if each.answer in listed])
        if len(self.answerable) < settings.batch_size:
            raise UserError(
                f"batch_size is {settings.batch_size}, but only {len(self.answerable)} questions train"
            )
        self.epochs, self.steps_per_epoch = settings.epochs, len(self.answerable) // settings.batch_size
        self.first_epochs = (
            self.epochs if settings.switch_at is None else round(settings.switch_at * self.epochs)
        )
        self.rates = learning_rates(settings, self.steps_per_epoch, self.first_epochs).to(device)

        shape = design(settings, self.data.train.features.shape[-1], len(self.data.answers))
        with seeded(*self.seeds, "weights"):
            self.model = HighwayVQA(shape, self.data.vectors).to(device)
        self.precision = settings.precision
        if self.precision == "float32":
            use_onednn(self.model)
        if device.type == "cpu" and self.model.encoder:
            self.model.encoder.__class__ = SharedPadding
        self.optimizer, self.switched = make_optimizer(settings.optimizer, self.model, device), False

    def batches(self, epoch: int) -> Iterator[Batch]:
        self.model.train()
        if epoch == self.first_epochs + 1:
            self.switch_optimizer()
        train, (seed,) = self.data.train, self.seeds
        order = shuffled(len(self.answerable), self.settings.batch_size, generator(seed, "order", epoch))
        views = torch.randint(
            train.features.shape[1], order.shape, generator=generator(seed, "augmentation", epoch)
        )
        draws = self.answerable[order].to(self.device), views.to(self.device)
        each = torch.arange(self.settings.batch_size, device=self.device)
        for rate, indices, view in zip(self.rates[epoch - 1], *draws, strict=True):
            yield (
                rate,
                train.features[train.rows[indices]][each, view],
                train.tokens[indices],
                train.targets[indices],
            )

    def loss(self, *batch: Tensor) -> Tensor:
        features, tokens, targets = batch
        return cross_entropy(self.model(features, tokens), targets)

    @torch.no_grad()
    def logits(self, split: Split, view: int = 0) -> Tensor:
        self.model.eval()
        parts = zip(
            split.rows.split(self.settings.batch_size),
            split.tokens.split(self.settings.batch_size),
            strict=True,
        )
        return torch.cat([self.model(split.features[rows][:, view], tokens) for rows, tokens in parts])

    def best_answers(self, scores: Tensor) -> list[str]:
        return [self.data.answers[index] for index in scores.argmax(1).tolist()]

    def finish_epoch(self, epoch: int) -> list[Metrics]:
        """The loss covers the questions whose answer is in the list; the accuracy covers all."""
        test, holdout = self.data.test, self.data.holdout
        logits = self.logits(test)
        said = self.best_answers(logits)
        metrics: Metrics = {"loss": None, "accuracy": None}
        if annotations := annotations_of(test.questions):
            scored = score(said, annotations)
            metrics |= {"accuracy": scored["overall"], "by_answer_type": scored["by_answer_type"]}
        if (test.targets != NO_TARGET).any():
            metrics["loss"] = cross_entropy(logits, test.targets, ignore_index=NO_TARGET).item()
        if holdout.questions:
            held = score(self.best_answers(self.logits(holdout)), annotations_of(holdout.questions))
            metrics["holdout_accuracy"] = held["overall"]
        return [metrics | {"top_answer_share": 100 * max(Counter(said).values()) / len(said)}]

    def facts(self) -> Metrics:
        return {
            "parameters": count_parameters(self.model),
            "slide_parameters": self.model.slide_parameters(),
            "size": self.model.design.size,
            "metric": metric_name(annotations_of(self.data.train.questions)),
            "vector_coverage": about(self.inputs["vectors"])["coverage"],
            "baselines": baselines(self.data.train.questions, self.data.test.questions),
        }

    def state(self, index: int) -> dict[str, Any]:
        return super().state(index) | {"switched": self.switched}

    def restore(self, index: int, state: dict[str, Any]) -> None:
        if state["switched"]:
            self.switch_optimizer()
        super().restore(index, state)

    def switch_optimizer(self) -> None:
        self.optimizer = make_optimizer(self.settings.second_optimizer, self.model, self.device)
        self.switched = True
