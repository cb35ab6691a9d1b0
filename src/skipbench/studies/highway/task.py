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
from skipbench.studies.highway.questions import NO_TARGET, Questions, Split
from skipbench.studies.highway.scoring import metric_name, score
from skipbench.studies.highway.settings import Settings
from skipbench.training.batches import shuffled
from skipbench.training.seeds import derive, generator, seeded
from skipbench.training.task import Batch, Metrics, ModuleTask, count_parameters, make_optimizer


def design(settings: Settings, image_size: int, answers: int) -> Design:
    shared: dict[str, Any] = {field.name: getattr(settings, field.name, None) for field in fields(Design)}
    size = max(1, round(image_size * settings.width * settings.width_scale))
    shared.update(image_size=image_size, size=size, answers=answers)
    return Design(**shared)


def own_seed(settings: Settings, seed: int) -> int:
    """An ensemble's members draw differently under one seed."""
    return derive(seed, "member", settings.member) if settings.member else seed


def first_epochs(settings: Settings) -> int:
    """Those before the second optimiser takes over."""
    return settings.epochs if settings.switch_at is None else round(settings.switch_at * settings.epochs)


@torch.no_grad()
def logits_of(model: HighwayVQA, split: Split, batch_size: int, view: int = 0) -> Tensor:
    model.eval()
    parts = zip(split.rows.split(batch_size), split.tokens.split(batch_size), strict=True)
    return torch.cat([model(split.features[rows, view], tokens) for rows, tokens in parts])


def learning_rates(settings: Settings, steps_per_epoch: int) -> Tensor:
    """[epoch, step]: the optimiser's own rate, falling smoothly by `decay` every `decay_every` of the run."""
    steps = settings.epochs * steps_per_epoch
    rates = (settings.decay ** (torch.arange(steps).double() / (settings.decay_every * steps))).view(
        settings.epochs, -1
    )
    rates[: first_epochs(settings)] *= settings.learning_rate
    rates[first_epochs(settings) :] *= settings.second_learning_rate
    return rates.float()


class HighwayTask(ModuleTask):
    model: HighwayVQA

    def __init__(
        self, settings: Settings, seeds: list[int], inputs: dict[str, Path], device: torch.device
    ) -> None:
        self.settings, self.inputs, self.device = settings, inputs, device
        self.seeds = [own_seed(settings, seed) for seed in seeds]
        self.data = Questions(settings, inputs, device)
        self.answerable = self.data.answerable()
        if len(self.answerable) < settings.batch_size:
            raise UserError(
                f"batch_size is {settings.batch_size}, but only {len(self.answerable)} questions train"
            )
        self.epochs, self.steps_per_epoch = settings.epochs, len(self.answerable) // settings.batch_size
        self.rates = learning_rates(settings, self.steps_per_epoch).to(device)

        shape = design(settings, self.data.train.features.shape[-1], len(self.data.answers))
        with seeded(*self.seeds, "weights"):
            self.model = HighwayVQA(shape, self.data.vectors).to(device)
        self.optimizer, self.switched = make_optimizer(settings.optimizer, self.model, device), False

    def batches(self, epoch: int) -> Iterator[Batch]:
        self.model.train()
        if epoch > first_epochs(self.settings) and not self.switched:
            self.switch_optimizer()
        train, (seed,) = self.data.train, self.seeds
        order = shuffled(len(self.answerable), self.settings.batch_size, generator(seed, "order", epoch))
        views = torch.randint(
            train.features.shape[1], order.shape, generator=generator(seed, "augmentation", epoch)
        )
        draws = self.answerable[order].to(self.device), views.to(self.device)
        for rate, indices, view in zip(self.rates[epoch - 1], *draws, strict=True):
            yield (
                rate,
                train.features[train.rows[indices], view],
                train.tokens[indices],
                train.targets[indices],
            )

    def loss(self, *batch: Tensor) -> Tensor:
        features, tokens, targets = batch
        return cross_entropy(self.model(features, tokens), targets)

    def finish_epoch(self, epoch: int) -> list[Metrics]:
        """The loss covers the questions whose answer is in the list; the accuracy covers all."""
        test, holdout, batch_size = self.data.test, self.data.holdout, self.settings.batch_size
        logits = logits_of(self.model, test, batch_size)
        said = self.data.best_answers(logits)
        metrics: Metrics = {"loss": None, "accuracy": None}
        if annotations := annotations_of(test.questions):
            scored = score(said, annotations)
            metrics |= {"accuracy": scored["overall"], "by_answer_type": scored["by_answer_type"]}
        if (test.targets != NO_TARGET).any():
            metrics["loss"] = cross_entropy(logits, test.targets, ignore_index=NO_TARGET).item()
        if holdout.questions:
            held = score(
                self.data.best_answers(logits_of(self.model, holdout, batch_size)),
                annotations_of(holdout.questions),
            )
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
