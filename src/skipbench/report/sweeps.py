"""The table and figure of configurations that differ in a setting's value, which they name."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain, cycle
from typing import Any

from skipbench.report import plots, style
from skipbench.report.results import Results
from skipbench.report.tables import Table, seed_columns

HELD_OUT = "holdout_accuracy"


def groups(results: Results, alike_in: Collection[str]) -> list[list[str]]:
    grouped = defaultdict(list)
    for config, settings in results.configs.items():
        grouped[repr([getattr(settings, key) for key in sorted(alike_in)])].append(config)
    return list(grouped.values())


def varying(results: Results, configs: Collection[str]) -> list[str]:
    settings = [results.configs[config].for_training() for config in configs]
    return [
        key for each in settings[:1] for key in each if any(other[key] != each[key] for other in settings)
    ]


def swept(results: Results, architecture: Collection[str]) -> list[str]:
    """The grid's settings; or without one, those in which configurations of one architecture differ."""
    within = (key for group in groups(results, architecture) for key in varying(results, group))
    return list(results.grid or dict.fromkeys(within))


def beyond(results: Results, config: str, architecture: Collection[str]) -> str:
    """What tells a configuration from the others of its architecture, to add to its label."""
    (group,) = (group for group in groups(results, architecture) if config in group)
    return "".join(f", {key}={getattr(results.configs[config], key)}" for key in varying(results, group))


def lines(results: Results, key: str) -> list[list[str]]:
    """Configurations that differ in that setting alone, in the order of its values."""
    settings = next(iter(results.configs.values()))
    found = groups(results, type(settings).model_fields.keys() - {key})
    return [sorted(line, key=lambda config: _order(getattr(results.configs[config], key))) for line in found]


def _order(value: Any) -> tuple[bool, Any]:
    return (False, value) if _is_number(value) else (True, str(value))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def best(results: Results, line: list[str]) -> str | None:
    """On held-out data, never on the test set; and only once the whole line has run."""
    samples = {config: results.final(config, HELD_OUT) for config in line}
    if any(len(sample.values) < results.configs[config].seeds for config, sample in samples.items()):
        return None
    means = {config: sample.interval.mean for config, sample in samples.items() if sample.interval}
    return max(means, key=lambda config: means[config], default=None)


def _across(results: Results, keys: list[str]) -> str:
    """The last setting that is a number, else the last."""
    return max(
        reversed(keys), key=lambda key: all(_is_number(getattr(s, key)) for s in results.configs.values())
    )


def _score(results: Results) -> tuple[str, str]:
    """Where there is held-out data, the test accuracy is left out, so that no choice can go by it."""
    is_held_out = all(getattr(settings, "holdout", 0) for settings in results.configs.values())
    return (HELD_OUT, "Held-out accuracy (%)") if is_held_out else ("accuracy", "Test accuracy (%)")


def table(results: Results, keys: list[str]) -> Table:
    """A line that has begun is listed whole, so that its best so far is not taken for its best."""
    across, (metric, label), marks = _across(results, keys), _score(results), {}
    begun = [line for line in lines(results, across) if any(map(results.of, line))]
    listed = set(chain.from_iterable(begun))
    for line in begun:
        if metric == HELD_OUT and len(line) > 1 and (winner := best(results, line)):
            at_edge = winner not in line[1:-1] and _is_number(getattr(results.configs[winner], across))
            marks[winner] = "best, but at the edge: widen the grid" if at_edge else "best"
    rows = [
        {
            "Configuration": config,
            **{key: str(getattr(settings, key)) for key in keys},
            label: results.final(config, metric).interval,
            f"Choice of {across}": marks.get(config),
            **seed_columns(results, config),
        }
        for config, settings in results.configs.items()
        if config in listed
    ]
    return Table("sweep", f"Accuracy after the last epoch, by {' and '.join(keys)}.", rows)


def figure(results: Results, keys: list[str]) -> style.Drawing:
    across, (metric, label) = _across(results, keys), _score(results)
    value = {config: getattr(settings, across) for config, settings in results.trained.items()}
    names = list(dict.fromkeys(map(str, sorted(value.values(), key=_order))))
    is_numeric = all(map(_is_number, value.values()))
    drawn = {}
    for line in filter(None, ([c for c in line if c in value] for line in lines(results, across))):
        others = [f"{key}={getattr(results.configs[line[0]], key)}" for key in keys if key != across]
        base = results.bases.get(line[0], f"as {line[0]}")
        drawn[", ".join(filter(None, [base, *others])) or "all"] = line
    canvas, ((axes,),) = style.new_figure(size=(8, max(3.8, 0.8 + 0.2 * min(len(drawn), 40))))
    for name, look in style.line_styles(dict(zip(drawn, cycle(style.CYCLE)))).items():
        points = [
            (value[c] if is_numeric else names.index(str(value[c])), results.final(c, metric).interval)
            for c in drawn[name]
        ]
        plots.bars(axes, points, name, look if is_numeric else look | {"linestyle": ""})
    if is_numeric:
        plots.log_axis(axes)
    else:
        axes.set_xticks(range(len(names)), names)
    axes.set(xlabel=across, ylabel=label)
    if len(drawn) > 1:
        plots.legend(canvas)
    caption = f"Final accuracy against {across}. A run that diverged has no point. {plots.INTERVALS}"
    return style.Drawing("sweep", caption, canvas)
