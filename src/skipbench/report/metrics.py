"""The files that DVC diffs: `metrics.json` and the curves."""

from collections.abc import Mapping
from typing import Any

from skipbench.report.results import AllResults, Metric, Results, Sample


def metrics(results: Results, everything: AllResults, measures: Mapping[str, Metric]) -> dict[str, Any]:
    """Few keys and no timings, so that a diff shows what changed and nothing else."""
    found = {}
    for config in results.configs:
        runs = results.of(config)
        failed = sum(each.config == config for each in results.failures)
        if not runs and not failed:
            continue
        row = _mean("accuracy", results.final(config))
        for name, metric in measures.items():
            if (sample := metric.measure(results, config, everything)).numbers:
                row |= _mean(name, sample)
        found[config] = row | {
            "parameters": results.fact(config, "parameters"),
            "seeds": len(runs),
            "diverged": sum(run.status == "diverged" for run in runs),
            "failed": failed,
            "data": str(runs[0].data) if runs else None,
        }
    return found


def _mean(name: str, sample: Sample) -> dict[str, Any]:
    """The mean, and half the width of its 95% interval."""
    interval = sample.interval
    half = interval and interval.half
    return {name: interval and round(interval.mean, 3), f"{name}_ci95": half and round(half, 3)}


def curves(results: Results) -> str:
    return results.curves.to_csv(index=False, float_format="%.7g", lineterminator="\n")
