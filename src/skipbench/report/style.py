"""One look for every figure, and files whose bytes depend on the records alone."""

import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from skipbench.files import write_bytes

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a darker yellow.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, OLIVE, BLACK, GREY = "#CC79A7", "#56B4E9", "#999933", "#222222", "#888888"
CYCLE = [BLUE, ORANGE, GREEN, RED, PURPLE, BLACK]
MOST_COLOURS = 128
MARKERS = "os^DvPX*<>ph"
DASHES = ["-", "--", ":", "-."]
LOOK = {
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    figure: Figure

    def __post_init__(self) -> None:
        """With few seeds an interval can reach past what a percentage can be."""
        for axes in self.figure.axes:
            if axes.get_ylabel().endswith("(%)"):
                low, high = axes.get_ylim()
                axes.set_ylim(max(low, 0), min(high, 100))


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and its [row, column] axes, whatever the user's own matplotlibrc says."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(LOOK)  # type: ignore[arg-type]
    figure = Figure(size or (1.8 + 4.0 * columns, 0.4 + 3.0 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def line_styles(colours: dict[str, str]) -> dict[str, dict[str, Any]]:
    """Configurations that share their family's colour differ in marker and dash."""
    seen: Counter[str] = Counter()
    styles = {}
    for config, colour in colours.items():
        number = seen[colour]
        styles[config] = {"color": colour, "marker": MARKERS[number % 12], "linestyle": DASHES[number % 4]}
        seen[colour] += 1
    return styles


def save(figure: Figure, path: Path, photographs: bool = False) -> None:
    """A chart needs few colours, and as a PNG then takes a third of the room."""
    undated = {"CreationDate": None} if path.suffix == ".pdf" else None
    figure.savefig(buffer := io.BytesIO(), format=path.suffix[1:], metadata=undated)
    if path.suffix == ".png" and not photographs:
        chart = (
            Image.open(buffer)
            .convert("RGB")
            .quantize(MOST_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        )
        chart.save(buffer := io.BytesIO(), "png")
    write_bytes(path, buffer.getbuffer())
    # The layout is solved now; solving it again for the next format would double the time.
    figure.set_layout_engine("none")
