"""The size of a trophic run, known before any data is."""

from skipbench.execution.speed import Cost
from skipbench.studies.trophic.connectivity import blocks
from skipbench.studies.trophic.projection import CLASSES
from skipbench.studies.trophic.settings import Settings


def cost(settings: Settings, train: int | None) -> Cost:
    widths = settings.widths(CLASSES)
    weights = sum(
        widths[a] * widths[b] for a, b in blocks(settings.connectivity, len(widths) - 1, settings.period)
    )
    return Cost(settings.epochs * settings.steps_per_epoch, settings.batch_size, weights, weights)


def stand_in(settings: Settings) -> Settings:
    """The same network and batch, in a run that the demo's data can feed."""
    return settings.model_copy(
        update={"dataset": "emnist", "entropy_dropped": 0.0, "epochs": 1, "steps_per_epoch": 4}
    )
