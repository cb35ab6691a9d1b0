"""The multi-path study's figures that come from records. `examples` draws those that need images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from skipbench.report import plots, style, sweeps
from skipbench.report.results import Results
from skipbench.report.style import Drawing, line_styles, new_figure
from skipbench.studies.multipath.claims import ARCHITECTURE, family
from skipbench.studies.multipath.tables import error

COLOURS = {
    "paths": style.BLUE,
    "width": style.ORANGE,
    "depth": style.BLACK,
    "squeeze-and-excitation": style.GREEN,
    "cross-stitch": style.RED,
    "uniform gates": style.SKY,
    "no connections": style.PURPLE,
    "ensemble": style.OLIVE,
}
SIZES = {
    "parameters": "Parameters",
    "multiply_adds": "Multiply-adds per image",
    "depth": "Layers along one path",
}
PATH_COLOURS = [style.BLUE, style.ORANGE, style.GREEN, style.PURPLE]


def figures(results: Results) -> Iterator[Drawing]:
    families = {config: family(settings) for config, settings in results.trained.items()}
    panels = {"paths": "Paths", "width": "Width and depth", "depth": "Width and depth"}
    groups = {config: panels.get(name, "Other rivals and controls") for config, name in families.items()}
    colours = {config: COLOURS.get(name, style.GREY) for config, name in families.items()}
    yield plots.convergence(
        results, colours, "Test loss (cross-entropy)", groups if len(groups) > 6 else None
    )
    if sum(any(config in families for config in each) for each in sweeps.groups(results, ARCHITECTURE)) > 1:
        yield error_by_size(results, families)
    for config in families:
        if histograms := results.probed(config, "gate_histograms"):
            yield gates_by_class(config, histograms["by_class"])
            if histograms["weights"]:
                yield path_histograms(config, histograms)


def error_by_size(results: Results, families: dict[str, str]) -> Drawing:
    """Lines of more paths and of more width start at the plain network that they grow from."""
    lines: dict[tuple[str, str, str], list[str]] = {}
    for config, name in families.items():
        network = results.configs[config].network if name in ("paths", "width") else ""
        plain = [c for c in families if families[c] == "depth" and results.configs[c].network == network]
        lines.setdefault((name, network, sweeps.beyond(results, config, ARCHITECTURE)), plain[:1]).append(
            config
        )
    labels = {}
    for (name, network, more), configs in lines.items():
        # One plain network is no family of depths.
        alone = name == "depth" and len(configs) == 1
        start = (
            f"{name}, from {network}" if network else results.configs[configs[0]].network if alone else name
        )
        labels[name, network, more] = start + more
    styles = line_styles({labels[key]: COLOURS.get(key[0], style.GREY) for key in lines})
    figure, grid = new_figure(1, 3, (11.5, 3.8), sharey=True)
    for axes, (fact, label) in zip(grid[0], SIZES.items(), strict=True):
        sizes = {config: max(1, results.fact(config, fact)) for config in families}
        places = plots.side_by_side(sizes)
        for key, configs in lines.items():
            points = [(places[config], error(results.final(config))) for config in configs]
            look = styles[labels[key]] | {"zorder": 3 if key[0] == "depth" else 2}
            is_joined = fact != "depth" or key[0] == "depth"
            plots.bars(axes, points, labels[key], look if is_joined else look | {"linestyle": ""})
        axes.set_xlabel(label)
        plots.log_axis(axes, least_ratio=2 if fact == "depth" else 4)
        # Networks of one size are moved apart, and other ticks would give them sizes that they do not have.
        if len(set(sizes.values())) == 1:
            axes.set_xticks([max(sizes.values())])
    grid[0, 0].set_ylabel("Test error (%)")
    plots.legend(figure)
    caption = "Final error against three measures of size. Networks of about one size are drawn side by side."
    if results.rates:
        caption += " Their learning rates differ, and the table gives each."
    return Drawing("error", f"{caption} {plots.INTERVALS}", figure)


def gates_by_class(config: str, by_class: dict[str, Any]) -> Drawing:
    names = list(by_class["deep"]["counts"])
    figure, grid = new_figure(1, 2, (9, 1.3 + 0.42 * len(names)), sharey=True)
    for axes, (depth, histogram) in zip(grid[0], by_class.items(), strict=True):
        for row, counts in enumerate(reversed(histogram["counts"].values())):
            heights = row + 0.9 * np.array(counts) / max(1, *counts)
            axes.stairs(heights, histogram["edges"], baseline=row, fill=True, color=style.BLUE, alpha=0.8)
            axes.axhline(row, color="0.8", linewidth=0.6)
        axes.set(
            title=f"{depth.title()} gate", xlabel="Share of path 1 that stays on path 1", ylim=(0, len(names))
        )
        axes.locator_params("x", nbins=6)
        axes.tick_params("y", length=0)
    grid[0, 0].set_yticks(np.arange(len(names)) + 0.3, names[::-1])
    caption = (
        f"{config}, seed 0: a gate's values over the test images of each class, at the first and the last "
        "cross-connection. Each histogram is scaled to its own peak."
    )
    return Drawing(f"{config}_gates_by_class", caption, figure)


def path_histograms(config: str, histograms: dict[str, Any]) -> Drawing:
    figure, grid = new_figure(2, len(histograms["weights"]), (10.5, 5.4))
    for axes, (layer, histogram) in zip(grid[0], histograms["weights"].items(), strict=True):
        _overlay(axes, histogram, title=f"Weights of layer {layer}", xlabel="Weight", ylabel="Weights")
    for axes, (layer, histogram) in zip(grid[1], histograms["kept"].items(), strict=False):
        title = f"Gates after layer {layer}"
        _overlay(axes, histogram, title=title, xlabel="Share that a path keeps", ylabel="Test images")
    for axes in grid[1, len(histograms["kept"]) :]:
        axes.remove()
    plots.legend(figure)
    return Drawing(
        f"{config}_paths", f"{config}, seed 0: each path's weights, and each path's gate to itself.", figure
    )


def _overlay(axes: Axes, histogram: dict[str, Any], **labels: str) -> None:
    for number, (name, counts) in enumerate(histogram["counts"].items()):
        colour = PATH_COLOURS[number % len(PATH_COLOURS)]
        axes.stairs(
            counts,
            histogram["edges"],
            fill=True,
            facecolor=f"{colour}55",
            edgecolor=colour,
            lw=1.2,
            label=name,
        )
    axes.set(**labels)
    axes.locator_params("x", nbins=5)
