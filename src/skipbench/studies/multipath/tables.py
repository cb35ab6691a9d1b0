"""The multi-path study's tables."""

from collections.abc import Iterator
from typing import Any

from skipbench.report.intervals import Interval
from skipbench.report.results import AllResults, Results, Sample, combine
from skipbench.report.tables import Table, seed_columns
from skipbench.studies.multipath.claims import path_cka


def error(accuracy: Sample) -> Interval | None:
    return combine([accuracy], lambda values: 100 - values[0]).interval


def tables(results: Results, everything: AllResults) -> Iterator[Table]:
    yield Table(
        "", "Test error after the last epoch, in percent.", [_errors(results, c) for c in results.trained]
    )
    if rows := [row for config in results.trained if (row := _gates(results, config))]:
        caption = (
            "Spread is the gates' standard deviation over the test images, at each connection "
            "from the expander (0) on. Class share is the part of their variance that lies between classes. "
            "Gates, shares and CKA all run from 0 to 1."
        )
        yield Table("gates", caption, rows)


def _errors(results: Results, config: str) -> dict[str, Any]:
    many_classes = (
        results.configs[config].dataset.startswith("imagenet") or results.fact(config, "classes") > 10
    )
    return {
        "Configuration": config,
        "Learning rate": results.rates.get(config),
        "Parameters": results.fact(config, "parameters"),
        "Multiply-adds (M)": results.fact(config, "multiply_adds") / 1e6,
        "Layers": results.fact(config, "depth"),
        "Top-1 error (%)": error(results.final(config)),
        "Top-5 error (%)": error(results.final(config, "top5")) if many_classes else None,
        "Top-1 error, ten crops (%)": error(
            results.probe_sample(config, "ten_crops", lambda values: values["accuracy"])
        ),
        "Top-5 error, ten crops (%)": error(
            results.probe_sample(config, "ten_crops", lambda values: values["top5"])
        ),
        **seed_columns(results, config),
    }


def _gates(results: Results, config: str) -> dict[str, Any] | None:
    def statistic(name: str, index: int | None = None) -> Sample:
        return results.probe_sample(
            config, "gate_statistics", lambda v: v[name] if index is None else v[name][index]
        )

    connections = max(
        len(results.probed(config, "gate_statistics", r.seed).get("spread", [])) for r in results.of(config)
    )
    spreads = [statistic("spread", number).interval for number in range(connections)]
    row = {
        "Error, gates frozen (%)": error(statistic("frozen_accuracy")),
        "Spread": ", ".join(f"{spread.mean:.3f}" for spread in spreads if spread) or None,
        "Class share, first": statistic("class_share", 1).interval,
        "Class share, last": statistic("class_share", -1).interval,
        "CKA of the paths": path_cka(results, config).interval,
    }
    return {"Configuration": config, **row} if any(row.values()) else None
