"""The recipe, table and figure of a study that brings none of its own."""

from collections.abc import Iterator
from itertools import cycle

from skipbench.report import plots, style
from skipbench.report.results import AllResults, Metric, Results
from skipbench.report.tables import Table, seed_columns
from skipbench.report.verdicts import Recipe

# With no recipe to compare them with, no runs can be said to follow it.
RECIPE = Recipe("assumed recipe", lambda settings: {"recipe": "not stated"})
METRICS = {
    "accuracy": Metric.final("accuracy"),
    "loss": Metric.final("loss", "loss", lower_is_better=True),
    "train_loss": Metric.final("train_loss", "loss", lower_is_better=True),
}


def tables(results: Results, everything: AllResults) -> Iterator[Table]:
    rows = [
        {
            "Configuration": config,
            "Parameters": results.fact(config, "parameters"),
            "Accuracy (%)": results.final(config).interval,
            "Test loss": results.final(config, "loss").interval,
            "Training loss": results.final(config, "train_loss").interval,
            **seed_columns(results, config),
        }
        for config in results.trained
    ]
    yield Table("", "Test accuracy and the losses after the last epoch.", rows)


def figures(results: Results) -> Iterator[style.Drawing]:
    yield plots.convergence(results, dict(zip(results.trained, cycle(style.CYCLE))), "Test loss")
