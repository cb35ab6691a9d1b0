"""Trains one multi-path network, or one of its rivals, to classify images."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.runs.own_code import showing_faults
from skipbench.studies.multipath import networks, own
from skipbench.studies.multipath.images import Images, View
from skipbench.studies.multipath.model import Ensemble, MultiPath
from skipbench.studies.multipath.settings import Settings
from skipbench.studies.multipath.size import measure
from skipbench.training.batches import crop_and_flip, shuffled
from skipbench.training.seeds import generator, seeded
from skipbench.training.task import Batch, Metrics, ModuleTask, count_parameters, make_optimizer

WARMING_SHARE = 0.1


def build_model(settings: Settings, classes: int, size: int) -> MultiPath:
    if ":" in settings.network:
        return own.network(settings.network, classes)
    connection = own.connection(settings.connection) if ":" in settings.connection else settings.connection
    shape = settings.paths, connection, settings.width * settings.width_scale, settings.squeeze_excitation
    return networks.build(settings.network, classes, *shape, size, settings.expander)


def check(settings: Settings, inputs: dict[str, Path]) -> None:
    """Tries any part that the user brought, before anything trains."""
    for reference in (each for each in (settings.network, settings.connection) if ":" in each):
        facts = about(inputs["data"])
        classes, size = len(facts["classes"]), View(settings, facts.get("side", 0), torch.device("cpu")).crop
        with showing_faults(reference):
            own.check_shapes(build_model(settings, classes, size), reference, classes, size)


def learning_rates(settings: Settings, steps_per_epoch: int) -> Tensor:
    """The rate at each step of the run."""
    steps = settings.epochs * steps_per_epoch
    if settings.schedule != "steps":
        # At the middle of each step, so that neither the first nor the last has a rate of zero.
        done = (torch.arange(steps).double() + 0.5) / steps
        left = (1 - done) / (1 - WARMING_SHARE)
        falling = left if settings.schedule == "linear" else (1 - torch.cos(torch.pi * left)) / 2
        return (
            settings.learning_rate * torch.where(done < WARMING_SHARE, done / WARMING_SHARE, falling)
        ).float()
    rates = torch.full((steps,), settings.learning_rate, dtype=torch.float64)
    for share in settings.decay_at:
        rates[round(share * steps) :] /= 10
    # At most a tenth of the run, so that a short run too gets back to the full rate.
    rates[: min(settings.warmup_steps, steps // 10)] /= 10
    return rates.float()


def accuracies(scores: Tensor, labels: Tensor) -> Metrics:
    hits = scores.topk(min(5, scores.shape[1])).indices == labels[:, None]
    return {
        "accuracy": 100 * int(hits[:, 0].sum()) / len(labels),
        "top5": 100 * int(hits.sum()) / len(labels),
    }


class MultiPathTask(ModuleTask):
    model: MultiPath

    def __init__(
        self, settings: Settings, seeds: list[int], inputs: dict[str, Path], device: torch.device
    ) -> None:
        self.settings, self.seeds, self.device = settings, seeds, device
        self.images = Images(settings, inputs["data"], device)
        count = len(self.images.rows["train"])
        if count < settings.batch_size:
            raise UserError(
                f"batch_size is {settings.batch_size}, but there are only {count} training images"
            )
        self.epochs, self.steps_per_epoch = settings.epochs, count // settings.batch_size
        self.rates = learning_rates(settings, self.steps_per_epoch).view(self.epochs, -1).to(device)
        with seeded(*seeds, "weights"):
            self.model = self.build().to(device)
        self.optimizer = make_optimizer(settings.optimizer, self.model, device, settings.weight_decay)

    def build(self) -> MultiPath:
        return build_model(self.settings, len(self.images.classes), self.images.crop)

    def batches(self, epoch: int) -> Iterator[Batch]:
        self.model.train()
        pixels, labels, (seed,) = self.images.pixels["train"], self.images.labels["train"], self.seeds
        rows = self.images.rows["train"]
        order = rows[shuffled(len(rows), self.settings.batch_size, generator(seed, "order", epoch))]
        augmentation = generator(seed, "augmentation", epoch)
        slack = pixels.shape[1] + 2 * self.images.padding - self.images.crop
        corners = torch.randint(slack + 1, (*order.shape, 2), generator=augmentation)
        flips = torch.rand(order.shape, generator=augmentation) < 0.5 * self.settings.flip
        draws = (each.to(self.device) for each in (order, corners, flips))
        for rate, indices, corner, flip in zip(self.rates[epoch - 1], *draws, strict=True):
            yield rate, pixels[indices], corner, flip, labels[indices]

    def loss(self, *batch: Tensor) -> Tensor:
        pixels, corners, flips, labels = batch
        images = self.images.normalise(
            crop_and_flip(pixels, self.images.crop, corners, flips, self.images.padding)
        )
        if isinstance(self.model, Ensemble):
            return torch.stack(
                [cross_entropy(member, labels) for member in self.model.path_outputs(images)]
            ).sum()
        return cross_entropy(self.model(images), labels)

    @torch.no_grad()
    def finish_epoch(self, epoch: int) -> list[Metrics]:
        self.model.eval()
        logits, labels = self._logits("test"), self.images.labels["test"]
        metrics = {"loss": cross_entropy(logits, labels).item(), **accuracies(logits, labels)}
        if self.settings.holdout:
            held = self.images.labels["train"][self.images.rows["holdout"]]
            metrics["holdout_accuracy"] = accuracies(self._logits("holdout"), held)["accuracy"]
        return [metrics]

    def _logits(self, side: str) -> Tensor:
        return torch.cat([self.model(batch) for batch in self.images.test_batches(side)])

    def facts(self) -> Metrics:
        size = measure(self.model, next(self.images.test_batches())[:1])
        return {"parameters": count_parameters(self.model), "classes": len(self.images.classes), **size}
