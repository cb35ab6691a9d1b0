"""The figures that show a data set's images. They need data and weights, so a probe draws them."""

from pathlib import Path

import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patches import Circle, FancyBboxPatch
from torch import Tensor

from skipbench.report.style import new_figure, save
from skipbench.studies.multipath import gates
from skipbench.studies.multipath.images import Images
from skipbench.studies.multipath.model import MultiPath
from skipbench.studies.multipath.names import class_names

EXTREMES = 6
PITCH, SPAN, RADIUS = 3.3, 1.7, 0.17


def default_routing_images(images: Images) -> tuple[Tensor, list[str]]:
    """The first two test images of the first class, and the first of the last: a rule, not a selection."""
    labels = images.labels["test"]
    chosen = torch.cat([(labels == labels.min()).nonzero()[:2, 0], (labels == labels.max()).nonzero()[:1, 0]])
    return images.pixels["test"][chosen], [class_names(images.classes)[label] for label in labels[chosen]]


def draw_routing(
    model: MultiPath, images: Images, pixels: Tensor, titles: list[str], path: Path, by_name: bool = False
) -> None:
    pixels, paths = images.centre(pixels), images.settings.paths
    crossings = gates.trace(model, images.normalise(pixels))
    size = (2.4 + 1.55 * len(crossings), 1.1 + (0.45 + 0.5 * paths) * len(pixels))
    figure, grid = new_figure(len(pixels), 2, size, width_ratios=[1, 1.25 * len(crossings)])
    for number, crossing in enumerate(crossings):
        ends = crossing.sources, model.connections[number](crossing.sources)
        strengths = [torch.stack([each.abs().flatten(1).mean(1) for each in end], 1) for end in ends]
        strongest = max(1e-12, *(float(each.max()) for each in strengths))
        for row, (_, axes) in enumerate(grid):
            inputs, outputs = ((each[row] / strongest).tolist() for each in strengths)
            _draw_connection(axes, number * PITCH, inputs, outputs, crossing.gates[row].tolist())
        name = f"connection {number}" if number else "expander"
        grid[0, 1].text(number * PITCH + SPAN / 2, paths / 2 + 0.15, name, ha="center", va="bottom")
    for (picture, axes), image, title in zip(grid, pixels.cpu(), titles, strict=True):
        title = title if len(title) <= 16 else f"…{title[-15:]}"
        if by_name:
            picture.text(0.5, 0.5, title, ha="center", va="center")
            picture.axis("off")
        else:
            _show(picture, image, title)
        axes.set(
            xlim=(-0.3, len(crossings) * PITCH), ylim=(-paths / 2 - 0.15, paths / 2 + 0.15), aspect="equal"
        )
        axes.axis("off")
    keys = {
        "Blues": "Gate (also the line's width)",
        "Reds": "Mean absolute activation, over the connection's largest",
    }
    for left, (colours, label) in zip((0.06, 0.56), keys.items(), strict=True):
        bar = grid[-1, 1].inset_axes((left, -0.14, 0.38, 0.16 / paths))
        figure.colorbar(ScalarMappable(cmap=colours), bar, orientation="horizontal", label=label)
    save(figure, path, photographs=not by_name)


def _draw_connection(
    axes: Axes, x: float, inputs: list[float], outputs: list[float], gate: list[list[float]]
) -> None:
    starts, ends = ([(len(each) - 1) / 2 - n for n in range(len(each))] for each in (inputs, outputs))
    for start, row in zip(starts, gate, strict=True):
        for end, value in zip(ends, row, strict=True):
            colour = colormaps["Blues"](value)
            axes.plot([x, x + SPAN], [start, end], color=colour, linewidth=0.6 + 6 * value, zorder=1 + value)
            if start == end or len(starts) == 1:
                side = 1 if end >= 0 else -1
                axes.text(x + SPAN / 2, end + 0.27 * side, f"{value:.2f}", ha="center", va="center", size=8)
    for left, heights, strengths in [(x, starts, inputs), (x + SPAN, ends, outputs)]:
        for y, strength in zip(heights, strengths, strict=True):
            axes.add_patch(
                Circle((left, y), RADIUS, fc=colormaps["Reds"](strength), ec="0.2", lw=0.7, zorder=4)
            )
    for y in ends:
        axes.plot([x + SPAN, x + PITCH - RADIUS], [y, y], color="0.4", linewidth=0.8, zorder=0)
        corner, width = (x + SPAN + 0.45, y - 0.22), PITCH - SPAN - 0.9
        axes.add_patch(
            FancyBboxPatch(corner, width, 0.44, "round,pad=0.04", fc="white", ec="0.2", lw=0.8, zorder=3)
        )


def draw_gate_images(model: MultiPath, images: Images, path: Path) -> None:
    tested = gates.all_gates(model, images.test_batches())
    names, count = class_names(images.classes), min(EXTREMES, len(tested[0]))
    figure, grid = new_figure(4, count + 2, (1.35 * (count + 2), 6.6))
    for rows, name, number in [(grid[:2], "Shallow", gates.SHALLOW), (grid[2:], "Deep", gates.DEEP)]:
        values = tested[number][:, 0, 0]
        for row, word, largest in zip(rows, ("most", "least"), (True, False), strict=True):
            chosen = values.topk(count, largest=largest).indices
            for axes, index, image in zip(
                row, chosen, images.centre(images.pixels["test"][chosen]), strict=False
            ):
                _show(axes, image.cpu(), f"{names[images.labels['test'][index]]:.18}\n{values[index]:.2f}")
            row[0].set_ylabel(f"{name} gate\n{word} open")
        place = rows[0, count].get_subplotspec()
        for axes in rows[:, count:].flat:
            axes.remove()
        image = gates.synthesise(model, number, images.crop, images.device).permute(1, 2, 0).cpu()
        stretched = (0.5 + 0.2 * (image - image.mean()) / (image.std() + 1e-12)).clamp(0, 1)
        top = place.rowspan.start
        _show(
            figure.add_subplot(place.get_gridspec()[top : top + 2, count:]),
            stretched,
            "Synthesised to open it",
        )
    save(figure, path, photographs=True)


def _show(axes: Axes, image: Tensor, title: str) -> None:
    axes.imshow(image.numpy())
    axes.set(xticks=[], yticks=[], frame_on=False)
    axes.set_title(title, size=9, weight="normal", loc="center")
