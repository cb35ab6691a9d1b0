"""The numbers by which the study judges a run's convergence."""

import math
from collections.abc import Sequence
from statistics import fmean

from skipbench.report.results import AllResults
from skipbench.runs.records import Run

EARLY_EPOCHS = slice(1, 6)


def early(run: Run, metric: str = "accuracy") -> float | None:
    """The mean over epochs 2 to 6."""
    return fmean(epoch[metric] for epoch in run.history[EARLY_EPOCHS]) if len(run.history) >= 6 else None


def threshold(results: AllResults) -> float | None:
    """The plain network's own final accuracy: the poster's 74% is out of reach on less data."""
    final = results["trophic_connectivity"].final("plain").interval
    return final.mean if final else None


def epochs_to_reach(accuracies: Sequence[float], target: float) -> float:
    """Linear between epochs, and at least 1. A run that never gets there counts one epoch past its end."""
    for epoch, accuracy in enumerate(accuracies):
        if accuracy >= target:
            return (
                epoch + (target - accuracies[epoch - 1]) / (accuracy - accuracies[epoch - 1])
                if epoch
                else 1.0
            )
    return len(accuracies) + 1.0


def epochs_to_threshold(run: Run, target: float | None) -> float | None:
    return None if target is None else epochs_to_reach([epoch["accuracy"] for epoch in run.history], target)


def gradient_ratio(run: Run) -> float | None:
    """log10 of the first layer's gradient norm over the last's, in epoch 2."""
    first, *_, last = run.history[1]["gradient_norms"] if len(run.history) > 1 else (None, None)
    return math.log10(max(first, 1e-38) / last) if first is not None and last else None
