"""Records as pandas frames, from which the tables, curves and metrics come."""

from collections.abc import Sequence

import pandas as pd

from skipbench.runs.records import Run


def runs_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """A row a run: its settings, facts and last epoch's metrics. One that diverged has no metrics."""
    rows = [
        {"config": run.config, "seed": run.seed, "status": run.status}
        | run.settings
        | run.facts
        | (run.history[-1] if run.status == "finished" and run.history else {})
        | {"data": str(run.data), "seconds": run.seconds, "key": run.key}
        for run in runs
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["config", "seed", "status"])


def curves_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """A row an epoch of a run, with the metrics that are single numbers."""
    rows = [
        {"config": run.config, "seed": run.seed, "epoch": number, "loss": None, "accuracy": None}
        | {name: value for name, value in epoch.items() if not isinstance(value, list | dict)}
        for run in runs
        for number, epoch in enumerate(run.history, 1)
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["config", "seed", "epoch"])
