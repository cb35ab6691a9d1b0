"""The files that DVC diffs: `metrics.json` and the curves."""

from typing import Any

from skipbench.report.results import Results
from skipbench.report.tables import to_csv


def metrics(results: Results) -> dict[str, dict[str, Any]]:
    """Few keys and no timings, so that a diff shows what changed and nothing else."""
    found = {}
    for config in results.configs:
        runs = results.of(config)
        failed = sum(each.config == config for each in results.failures)
        if runs or failed:
            accuracy = results.final(config).interval
            found[config] = {
                "accuracy": accuracy and round(accuracy.mean, 3),
                "parameters": results.fact(config, "parameters"),
                "seeds": len(runs),
                "diverged": sum(run.status == "diverged" for run in runs),
                "failed": failed,
                "data": str(runs[0].data) if runs else None,
            }
    return found


def curves(results: Results) -> str:
    rows = [
        {"config": run.config, "seed": run.seed}
        | {name: value for name, value in epoch.items() if not isinstance(value, list | dict)}
        for run in results.runs
        for epoch in run.history
    ]
    return to_csv(rows, ["config", "seed", "epoch", "loss", "accuracy"])
