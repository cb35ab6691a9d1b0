"""The kinds of plot that the studies share."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from skipbench.report.intervals import Interval, mean_interval
from skipbench.report.results import Results
from skipbench.report.style import Drawing, line_styles, new_figure

Point = tuple[float, Interval | None]
INTERVALS = "Bands and bars are 95% intervals over seeds."
# In medians. A deep network's first epoch can have a loss in the millions, which would flatten the rest.
MOST_LOSS_SHOWN = 3
MOST_LINES_A_PANEL = 10
LEGEND_ENTRIES_AN_INCH = 5


def curve(axes: Axes, results: Results, config: str, metric: str, style: dict[str, Any]) -> None:
    """The mean by epoch, for as long as no seed has diverged."""
    runs = results.of(config)
    by_epoch = results.by_epoch(config, metric).dropna()
    points = list(zip(by_epoch.index, map(mean_interval, by_epoch.to_numpy().tolist()), strict=True))
    label = config + results.rate_mark(config) + " (diverged)" * any(run.status == "diverged" for run in runs)
    band(axes, points, label, style | {"markevery": max(1, len(points) // 10)})
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def band(axes: Axes, points: Iterable[Point], label: str, style: dict[str, Any]) -> None:
    x, means, halves = _columns(points)
    axes.plot(x, means, label=label, **style)
    if any(halves):
        low, high = (
            [mean + sign * half for mean, half in zip(means, halves, strict=True)] for sign in (-1, 1)
        )
        axes.fill_between(x, low, high, color=style["color"], alpha=0.13, linewidth=0)
    axes.grid(True)


def bars(axes: Axes, points: Iterable[Point], label: str, style: dict[str, Any]) -> None:
    x, means, halves = _columns(points)
    if x:
        axes.plot(x, means, label=label, **style)
        if any(halves):
            axes.errorbar(
                x, means, halves, fmt="none", ecolor=style["color"], elinewidth=1, capsize=2, alpha=0.7
            )
    axes.grid(True)


def _columns(points: Iterable[Point]) -> tuple[list[float], list[float], list[float]]:
    known = sorted((x, interval.mean, interval.half or 0) for x, interval in points if interval)
    return [point[0] for point in known], [point[1] for point in known], [point[2] for point in known]


def convergence(
    results: Results, colours: dict[str, str], loss: str, groups: dict[str, str] | None = None
) -> Drawing:
    """Test loss and accuracy by epoch, with one row of panels for each group of configurations."""
    groups = groups or dict.fromkeys(colours, "")
    counts, crowded = (
        Counter[str](),
        {title for title, n in Counter(groups.values()).items() if n > MOST_LINES_A_PANEL},
    )
    for config, title in list((groups := dict(groups)).items()):
        if title in crowded:
            groups[config] = f"{title} (part {1 + counts[title] // MOST_LINES_A_PANEL})".strip()
        counts[title] += 1
    titles = list(dict.fromkeys(groups.values()))
    figure, grid = new_figure(len(titles), 2, (10, 0.5 + 2.7 * len(titles)), sharey="col")
    for row, title in zip(grid, titles, strict=True):
        styles = line_styles(
            {config: colour for config, colour in colours.items() if groups[config] == title}
        )
        for axes, metric, label in zip(row, ("loss", "accuracy"), (loss, "Test accuracy (%)"), strict=True):
            for config, style in styles.items():
                curve(axes, results, config, metric, style)
            axes.set_ylabel(label)
        row[0].set_title(title)
        row[1].legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    caption = "Test loss and accuracy after each epoch."
    losses = results.curves["loss"].dropna()
    if len(losses) and losses.max() > (top := MOST_LOSS_SHOWN * losses.median()):
        grid[0, 0].set_ylim(0, top)
        caption += f" Losses above {top:.3g} are off the axis."
    return Drawing("convergence", f"{caption} {INTERVALS}", figure)


def legend(figure: Figure) -> None:
    """One legend beside the panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        columns = math.ceil(len(entries) / (LEGEND_ENTRIES_AN_INCH * figure.get_figheight()))
        # Each further column gets room of its own, so that the panels keep theirs.
        figure.set_figwidth(figure.get_figwidth() + (columns - 1) * (0.6 + 0.075 * max(map(len, entries))))
        figure.legend(entries.values(), entries.keys(), loc="outside right upper", ncols=columns)


def side_by_side[Key](places: dict[Key, float]) -> dict[Key, float]:
    """Moves apart the places on a logarithmic axis at which points would hide each other."""
    logs = {key: math.log(places[key]) for key in sorted(places, key=lambda key: places[key])}
    step = 0.035 * ((max(logs.values()) - min(logs.values())) or 1)
    clusters: list[list[Key]] = []
    for key, place in logs.items():
        if not clusters or place - logs[clusters[-1][-1]] >= step:
            clusters.append([])
        clusters[-1].append(key)
    return {
        key: math.exp(
            sum(logs[each] for each in cluster) / len(cluster) + step * (n - (len(cluster) - 1) / 2)
        )
        for cluster in clusters
        for n, key in enumerate(cluster)
    }


def log_axis(axes: Axes, which: str = "x", least_ratio: float = 4) -> None:
    """A logarithmic axis whose ticks read 20k or 5M. Call it once the data is drawn.

    It stays linear where the data's ends are within `least_ratio` of each other.
    """
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_data_interval()
    if not 0 < low <= high < float("inf"):
        return
    if high > least_ratio * low:
        axes.set(**{f"{which}scale": "log"})
        crowded = high > 200 * low or low < 0.01
        axis.set_major_locator(LogLocator(subs=(1,) if crowded and high > 20 * low else (1, 2, 5)))
        axis.set_minor_formatter(NullFormatter())
    elif low >= 1:
        axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _short(value)))


def _short(value: float) -> str:
    unit, suffix = next((each for each in [(1e9, "G"), (1e6, "M"), (1e3, "k")] if value >= each[0]), (1, ""))
    return f"{value / unit:g}{suffix}"
