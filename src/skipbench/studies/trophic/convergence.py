"""The numbers by which the study judges a run's convergence."""

import math
from collections.abc import Sequence

from skipbench.report.results import AllResults, Results, Sample
from skipbench.runs.records import Run

FIRST_EARLY, LAST_EARLY = 2, 6


def early(results: Results, config: str, metric: str = "accuracy") -> Sample:
    """The mean over epochs 2 to 6."""
    epochs = results.by_epoch(config, metric).reindex(range(FIRST_EARLY, LAST_EARLY + 1))
    return results.sample(config, epochs.mean(skipna=False))


def threshold(everything: AllResults, runs: list[Run]) -> float | None:
    """The plain network's final accuracy on the data of `runs`. The poster's 74% is out of reach on less."""
    plain = everything["trophic_connectivity"].final("plain")
    return plain.interval.mean if plain.interval and not Sample({}, plain.runs + runs).unlike else None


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


def epochs_to_threshold(results: Results, config: str, everything: AllResults) -> Sample:
    target, curves = (
        threshold(everything, results.of(config)),
        results.by_epoch(config).dropna(axis="columns"),
    )
    seeds = [] if target is None else curves.columns.tolist()
    return results.sample(config, {int(n): epochs_to_reach(curves[n].tolist(), target or 0) for n in seeds})


def gradient_ratio(results: Results, config: str) -> Sample:
    """log10 of the first layer's gradient norm over the last's, in epoch 2."""
    return results.sample(config, {run.seed: _gradient_ratio(run) for run in results.of(config)})


def _gradient_ratio(run: Run) -> float | None:
    first, *_, last = run.history[1]["gradient_norms"] if len(run.history) > 1 else (None, None)
    return math.log10(max(first, 1e-38) / last) if first is not None and last else None
