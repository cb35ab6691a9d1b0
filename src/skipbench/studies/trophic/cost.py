"""The size of a trophic run, known before any data is."""

from skipbench.execution.cost import Cost, Counts
from skipbench.studies.trophic.connectivity import blocks
from skipbench.studies.trophic.projection import CLASSES, OFFICIAL_COUNTS
from skipbench.studies.trophic.settings import Settings
from skipbench.studies.trophic.task import TEST_BATCH


def cost(settings: Settings, counts: Counts | None) -> Cost:
    widths, counts = settings.widths(CLASSES), counts or OFFICIAL_COUNTS
    weights = sum(
        widths[a] * widths[b] for a, b in blocks(settings.connectivity, len(widths) - 1, settings.period)
    )
    steps, tested = settings.epochs * settings.steps_per_epoch, settings.epochs * counts[1]
    arrays = {f"emnist {settings.components}": 4 * settings.components * sum(counts)}
    return Cost(steps, settings.batch_size, weights, weights, tested, TEST_BATCH * sum(widths), arrays)


def stand_in(settings: Settings) -> Settings:
    """The same network and batch, in a run that the demo's data can feed."""
    return settings.model_copy(update={"dataset": "emnist", "entropy_dropped": 0.0})
