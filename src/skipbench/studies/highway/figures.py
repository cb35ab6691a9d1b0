"""The highway study's figures."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from skipbench.report import plots, style, sweeps
from skipbench.report.intervals import Interval
from skipbench.report.results import Results
from skipbench.report.style import Drawing, line_styles, new_figure
from skipbench.studies.highway.claims import ARCHITECTURE, DEPTH, members, variant
from skipbench.studies.highway.published import DEPTH_TABLE, FEATURES
from skipbench.studies.highway.settings import Settings
from skipbench.studies.highway.tables import BASELINES, searched, trials

COLOURS = {
    "question": style.BLUE,
    "resnet": style.BLUE,
    "vgg": style.ORANGE,
    "word": style.GREEN,
    "once": style.PURPLE,
    "perceptron": style.RED,
    "question only": style.BLACK,
    "image only": style.OLIVE,
}


def family(settings: Settings, results: Results) -> str:
    """Where encoders are compared, the default fusion goes by its encoder's name."""
    if settings.sees != "both":
        return f"{settings.sees} only"
    compares_encoders = results.name == DEPTH or len({each.encoder for each in results.configs.values()}) > 1
    if settings.fusion != "question" or not compares_encoders:
        return settings.fusion
    return next((name for name in FEATURES if settings.encoder.startswith(name)), settings.encoder)


def colour(name: str) -> str:
    return COLOURS.get(name.partition(",")[0], style.SKY)


def figures(results: Results) -> Iterator[Drawing]:
    if not results.fact(next(iter(results.trained)), "baselines"):
        return  # An unlabelled test split has nothing to plot.
    if trials(results):
        if searched(results):
            yield search(results)
        return
    families = {config: family(settings, results) for config, settings in results.trained.items()}
    groups = {config: "one input" if name.endswith(" only") else name for config, name in families.items()}
    colours = {config: colour(name) for config, name in families.items()}
    yield plots.convergence(
        results, colours, "Test loss (cross-entropy)", groups if len(groups) > 6 else None
    )
    if not members(results):
        labels = {c: name + qualifier(results, c) for c, name in families.items()}
        series = {name: [c for c in labels if labels[c] == name] for name in labels.values()}
        if len({settings.layers for settings in results.trained.values()}) > 1:
            yield by_depth(results, series)
        yield from gate_histograms(results, series)


def qualifier(results: Results, config: str) -> str:
    """A network with a learning rate of its own leaves its family's line, whose slope would mislead."""
    return sweeps.beyond(results, config, ARCHITECTURE) or results.rate_mark(config)


def by_depth(results: Results, series: dict[str, list[str]]) -> Drawing:
    figure, ((accuracy, image_use, parameters),) = new_figure(1, 3, (11.5, 3.7))
    for name, line in line_styles({name: colour(name) for name in series}).items():
        depths = {config: results.configs[config].layers for config in series[name]}
        plots.bars(
            accuracy, [(n, results.final(config).interval) for config, n in depths.items()], name, line
        )
        shuffled = [(n, variant(results, config, "shuffled_images").interval) for config, n in depths.items()]
        plots.bars(image_use, shuffled, name, line)
        counts = [(n, Interval(results.fact(config, "slide_parameters"))) for config, n in depths.items()]
        plots.bars(parameters, counts, name, line)
        if results.name == DEPTH and name in FEATURES:
            slides = {n: row for (encoder, n), row in DEPTH_TABLE.items() if encoder == name}
            hollow = line | {"linestyle": "--", "markerfacecolor": "white", "marker": "s"}
            plots.bars(
                accuracy, [(n, Interval(row[1])) for n, row in slides.items()], f"{name}, slides", hollow
            )
            plots.bars(
                parameters,
                [(n, Interval(1e6 * row[0])) for n, row in slides.items()],
                f"{name}, slides",
                hollow,
            )
    image_use.sharey(accuracy)
    for axes, label in [
        (accuracy, "Test accuracy (%)"),
        (image_use, "Test accuracy with the images shuffled (%)"),
    ]:
        _baselines(axes, results)
        axes.set_ylabel(label)
    parameters.set_ylabel("Parameters, as the slides count them")
    plots.log_axis(parameters, "y")
    for axes in (accuracy, image_use, parameters):
        axes.set_xlabel("Layers")
        plots.log_axis(axes)
    plots.legend(figure)
    caption = "Accuracy and parameters against depth."
    if results.name == DEPTH:
        caption += " The slides' values are VQA accuracy on the whole of val2014, at full size."
    return Drawing("depth", f"{caption} {plots.INTERVALS}", figure)


def _baselines(axes: Axes, results: Results) -> None:
    floors = results.fact(next(iter(results.trained)), "baselines")
    for name, dashes in [("type_prior", "-."), ("always_yes", ":")]:
        axes.axhline(floors[name], color=style.GREY, linestyle=dashes, linewidth=1, label=BASELINES[name])


def gate_histograms(results: Results, series: dict[str, list[str]]) -> Iterator[Drawing]:
    deepest = [max(configs, key=lambda config: results.configs[config].layers) for configs in series.values()]
    shown = {c: gates for c in deepest if (gates := results.probed(c, "predictions").get("transform_gates"))}
    if not shown:
        return
    figure, grid = new_figure(1, len(shown), (1.5 + max(2.0, 6 / len(shown)) * len(shown), 3.3))
    shares = {config: 100 * np.array(gates, dtype=float) for config, gates in shown.items()}
    for axes, (config, share) in zip(grid[0], shares.items(), strict=True):
        box = (0, 1, 0.5, len(share) + 0.5)
        peak = max(np.nanmax(each) for each in shares.values())
        image = axes.imshow(share, "Blues", aspect="auto", origin="lower", extent=box, vmin=0, vmax=peak)
        axes.set(title=config, xlabel="Transform gate T", xticks=[0, 0.5, 1])
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    grid[0, 0].set_ylabel("Layer")
    figure.colorbar(image, ax=grid, label="Share of a layer's gates (%)", aspect=25)
    caption = "Each layer's transform gates over the test set, in each family's deepest network (seed 0)."
    yield Drawing("gates", caption, figure)


def search(results: Results) -> Drawing:
    keys = searched(results)
    rows = math.ceil(len(keys) / 3)
    figure, grid = new_figure(rows, 3, (10.5, 0.4 + 2.4 * rows), sharey=True)
    scored = {
        t: held.mean for t in trials(results) if (held := results.final(t, "holdout_accuracy").interval)
    }
    for axes, key in zip(grid.flat, keys, strict=False):
        values = [getattr(results.configs[trial], key) for trial in scored]
        continuous = key.endswith("learning_rate")
        choices = sorted(set(values), key=lambda value: (value is None, value))
        places = values if continuous else [choices.index(value) for value in values]
        axes.plot(places, list(scored.values()), "o", color=style.BLUE, alpha=0.6)
        if continuous:
            plots.log_axis(axes)
        else:
            axes.set_xticks(
                range(len(choices)), ["never" if value is None else str(value) for value in choices]
            )
            axes.set_xlim(-0.5, max(1, len(choices)) - 0.5)
        axes.set_xlabel(key)
        axes.grid(True, axis="y")
    for axes in grid[:, 0]:
        axes.set_ylabel("Held-out accuracy (%)")
    for axes in grid.flat[len(keys) :]:
        axes.remove()
    unscored = len(trials(results)) - len(scored)
    caption = f"Each trial's accuracy on held-out training images against each setting; {unscored} diverged."
    return Drawing("settings", caption, figure)
