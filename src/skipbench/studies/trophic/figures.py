"""The trophic study's figures."""

from collections.abc import Iterator
from typing import Any

from matplotlib.patches import Arc
from matplotlib.ticker import MaxNLocator

from skipbench.report import plots, style
from skipbench.report.intervals import mean_interval
from skipbench.report.results import Results
from skipbench.report.style import Drawing, line_styles, new_figure
from skipbench.studies.trophic.claims import like_for_like
from skipbench.studies.trophic.connectivity import skips
from skipbench.studies.trophic.convergence import early
from skipbench.studies.trophic.published import POSTER, TEST_IMAGES, poster_curve

COLOURS = {
    "plain": style.BLACK,
    "resnetx": style.ORANGE,
    "maxdist1": style.GREEN,
    "maxdist2": style.BLUE,
    "all_to_all": style.RED,
}
START_COLOURS = {"identity": style.PURPLE, "erdos_renyi": style.OLIVE}
LOSS = "Test loss (squared error per image)"


def colours(results: Results) -> dict[str, str]:
    return {c: START_COLOURS.get(s.start, COLOURS[s.connectivity]) for c, s in results.trained.items()}


def figures(results: Results) -> Iterator[Drawing]:
    if any(POSTER.get(config, [""])[0] == results.name for config in results.trained):
        yield beside_the_poster(results)
        if len({settings.connectivity for settings in results.trained.values()}) > 1:
            yield by_size(results, "weights")
            yield connectivities(results)
        yield incoherence(results)
        yield gradient_norms(results)
    else:
        groups = {config: settings.connectivity for config, settings in results.trained.items()}
        yield plots.convergence(results, colours(results), LOSS, groups)
        if len({settings.hidden_layers for settings in results.trained.values()}) > 1:
            yield by_size(results, "depth")
            yield by_size(results, "weights")
        if len(like_for_like(results)) > 1:
            yield speed_against_incoherence(results)


def beside_the_poster(results: Results) -> Drawing:
    figure, grid = new_figure(2, 2, (10, 6.4), sharey="row")
    for (ours, poster), metric, label in zip(
        grid, ("accuracy", "loss"), ("Test accuracy (%)", LOSS), strict=True
    ):
        for config, line in line_styles(colours(results)).items():
            plots.curve(ours, results, config, metric, line)
            if config in POSTER:
                curve = poster_curve(config, metric)
                poster.plot(list(curve), list(curve.values()), markevery=2, **line)
        ours.set_ylabel(label)
        poster.set(xlabel="Epoch", xticks=[5, 10, 15, 20])
        poster.grid(True)
    data = results.runs[0].data
    grid[0, 0].set_title(f"Ours: {data.train:,} training images ({data.name}, {data.origin})")
    grid[0, 1].set_title("Poster: 112,800 official training images")
    plots.legend(figure)
    caption = (
        f"Our curves, tested on {data.test:,} {data.origin} images, beside the poster's, tested on the "
        f"official {TEST_IMAGES:,}. Levels are comparable only on the same data. {plots.INTERVALS}"
    )
    return Drawing("convergence", caption, figure)


def by_size(results: Results, size: str) -> Drawing:
    """A line joins the configurations that differ in depth alone."""
    series: dict[str, list[str]] = {}
    for config, settings in results.trained.items():
        series.setdefault(str(settings.for_training() | {"hidden_layers": None}), []).append(config)
    lines = {min(configs, key=len): configs for configs in series.values()}
    styles = line_styles({name: colours(results)[name] for name in lines})
    one_budget = size == "weights" and len(lines) == len(results.trained)
    figure, grid = new_figure(1, 2, (10, 3.9))
    for axes, measure, label in zip(grid[0], (early, Results.final), ("Early", "Final"), strict=True):
        for name, configs in lines.items():
            if size == "depth" and len(configs) == 1 and results.configs[name].connectivity != "plain":
                continue
            fact = "candidate_weights" if one_budget else "parameters"
            places = {
                c: results.configs[c].hidden_layers if size == "depth" else results.fact(c, fact)
                for c in configs
            }
            points = [(x, measure(results, config).interval) for config, x in places.items()]
            plots.bars(axes, points, name, styles[name] | ({} if len(configs) > 1 else {"linestyle": ""}))
        across = (
            "Hidden layers" if size == "depth" else "Candidate weights" if one_budget else "Active weights"
        )
        axes.set(xlabel=across, ylabel=f"{label} test accuracy (%)")
        plots.log_axis(axes)
    plots.legend(figure)
    return Drawing(
        size, f"Early (epochs 2 to 6) and final accuracy against {across.lower()}. {plots.INTERVALS}", figure
    )


def connectivities(results: Results) -> Drawing:
    shapes = list(
        dict.fromkeys((s.connectivity, s.hidden_layers + 1, s.period) for s in results.trained.values())
    )
    figure, grid = new_figure(len(shapes), 1, (9, 0.2 + 1.15 * len(shapes)))
    for axes, (name, depth, period) in zip(grid[:, 0], shapes, strict=True):
        pairs = skips(name, depth, period)
        for source, target in pairs:
            height = 2 * ((target - source) / depth) ** 0.5
            thin = 0.4 if len(pairs) > 2 * depth else 1.2
            axes.add_patch(
                Arc(
                    ((source + target) / 2, 0),
                    target - source,
                    height,
                    theta2=180,
                    color=COLOURS[name],
                    lw=thin,
                )
            )
        axes.plot(
            range(depth + 1),
            [0] * (depth + 1),
            "o-",
            color=style.BLACK,
            markersize=8,
            markerfacecolor="white",
        )
        axes.set(title=f"{name}: {len(pairs)} skips", xlim=(-0.5, depth + 0.5), ylim=(-0.2, 1.05))
        axes.axis("off")
    caption = "Where weights are allowed. Each circle is a layer, from the input on the left to the output."
    return Drawing("connectivity", caption, figure)


def incoherence(results: Results) -> Drawing:
    figure, grid = new_figure(1, 2)
    for axes, metric, label in zip(grid[0], ("q", "f0"), ("q (levels)", "F0 (0 to 1)"), strict=True):
        for config, line in line_styles(colours(results)).items():
            plots.curve(axes, results, config, metric, line)
        axes.set_ylabel(f"Incoherence {label}")
    plots.legend(figure)
    return Drawing(
        "incoherence", f"Incoherence of the graph of neurons and active weights. {plots.INTERVALS}", figure
    )


def gradient_norms(results: Results) -> Drawing:
    figure, grid = new_figure(1, 2, sharey=True)
    for axes, epoch, title in zip(grid[0], (1, -1), ("Epoch 2", "Last epoch"), strict=True):
        for config, line in line_styles(colours(results)).items():
            runs = [run for run in results.of(config) if len(run.history) > max(epoch, 0)]
            by_layer: Any = zip(*(run.history[epoch]["gradient_norms"] for run in runs), strict=True)
            points = [
                (layer, mean_interval(norms)) for layer, norms in enumerate(by_layer) if None not in norms
            ]
            plots.band(axes, points, config, line)
        axes.set(title=title, xlabel="Source layer (0 is the input)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    grid[0, 0].set(ylabel="Gradient norm", ylim=(0, None))
    plots.legend(figure)
    caption = (
        f"The gradient on each layer's active outgoing weights, on the epoch's last batch. {plots.INTERVALS}"
    )
    return Drawing("gradients", caption, figure)


def speed_against_incoherence(results: Results) -> Drawing:
    figure, grid = new_figure(1, 2, (10, 3.9), sharey=True)
    styles = line_styles({config: colours(results)[config] for config in like_for_like(results)})
    for axes, metric, label in zip(grid[0], ("q", "f0"), ("q (levels)", "F0 (0 to 1)"), strict=True):
        for config, line in styles.items():
            if measured := early(results, config, metric).interval:
                point = measured.mean, early(results, config).interval
                plots.bars(axes, [point], config, line | {"linestyle": "", "markersize": 6})
        axes.set_xlabel(f"Incoherence {label}")
    grid[0, 0].set_ylabel("Early test accuracy (%)")
    plots.legend(figure)
    caption = (
        f"Accuracy against incoherence over epochs 2 to 6, for networks of equal size. {plots.INTERVALS}"
    )
    return Drawing("speed", caption, figure)
