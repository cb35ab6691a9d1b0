"""The front page's two figures."""

import math
import textwrap
from collections import defaultdict
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from skipbench.report import plots, style
from skipbench.report.claims import Judged
from skipbench.report.findings import Finding, Poster
from skipbench.report.tables import show
from skipbench.report.verdicts import NOT_TESTED, why_untested

COLOURS = {"holds": style.BLUE, "fails": style.RED, "confounded": style.ORANGE, "inconclusive": "#666666"}
MARGIN: dict[str, Any] = {
    "marker": "|",
    "markersize": 11,
    "markeredgewidth": 1.6,
    "color": style.GREEN,
    "linestyle": "",
}
PUBLISHED: dict[str, Any] = {
    "marker": "D",
    "markersize": 5,
    "markerfacecolor": "white",
    "color": style.BLACK,
    "linestyle": "",
}


def findings(posters: list[Poster]) -> style.Drawing:
    rows = sum(len(poster.findings) + 1 for poster in posters)
    figure, ((names, gaps, words),) = style.new_figure(
        1, 3, (10, 0.6 + 0.235 * rows), sharey=True, width_ratios=[3.6, 2.4, 4]
    )
    row = 0
    for poster in posters:
        names.text(
            0,
            row,
            poster.title,
            weight="bold",
            va="center",
            in_layout=False,
            backgroundcolor="white",
            zorder=5,
        )
        for row, finding in enumerate(poster.findings, row + 1):  # noqa: B020
            judged = finding.chosen.judged
            names.text(
                0.02,
                row,
                textwrap.shorten(judged.claim.statement, 56, placeholder="…"),
                va="center",
                size=9,
                in_layout=False,
            )
            _draw_claim(gaps, words, row, judged)
        row += 1
    names.set_zorder(2)
    gaps.set(xlim=(-1.05, 1.05), ylim=(rows - 0.4, -0.6))
    for axes in (names, gaps, words):
        axes.axis("off")
    keys: dict[str, dict[str, Any]] = {
        "95% interval": {"color": COLOURS["inconclusive"], "marker": "o", "linewidth": 2.5},
        "zero": MARGIN | {"color": style.BLACK, "markeredgewidth": 0.8},
        "margin: the least gap that matters": MARGIN,
        "published": PUBLISHED,
    }
    figure.legend(
        [Line2D([], [], **look) for look in keys.values()], keys, loc="outside lower center", ncols=4
    )
    caption = "Each claim's gap, on an axis of its own. Of several comparisons, the weakest is drawn."
    return style.Drawing("findings", caption, figure)


def _draw_claim(gaps: Axes, words: Axes, row: int, judged: Judged) -> None:
    check, colour = judged.deciding, COLOURS.get(judged.verdict.partition(",")[0], "#999999")
    words.text(
        0,
        row,
        judged.spoken.partition(",")[0],
        color=colour,
        weight="bold",
        va="center",
        size=9,
        in_layout=False,
    )
    if not check or not check.measured or judged.verdict == NOT_TESTED or check.kind == "equals":
        return
    # A published level is the zero of the claim that ours matches it.
    zero, published = (check.published or 0, None) if check.kind == "matches" else (0, check.published)
    mean, half, margin = check.measured.mean - zero, check.measured.half or 0, judged.claim.margin or 0
    reach = max(abs(mean) + half, margin, abs(published or 0)) or 1
    gaps.plot([0, 0], [row - 0.5, row + 0.5], color=style.BLACK, linewidth=0.8)
    gaps.plot([(mean - half) / reach, (mean + half) / reach], [row, row], color=colour, linewidth=2.5)
    gaps.plot(mean / reach, row, "o", color=colour, markersize=6)
    for sign in (1, -1) if check.kind == "matches" else (1,):
        gaps.plot(sign * margin / reach, row, **MARGIN)
    if published is not None:
        gaps.plot(published / reach, row, **PUBLISHED)
    words.text(0.37, row, f"{show(check.measured)} {judged.claim.unit}", va="center", size=9, in_layout=False)


def budgets(posters: list[Poster]) -> style.Drawing | None:
    """None while no comparison has been made at two budgets."""
    panels = [
        (finding, lines) for poster in posters for finding in poster.findings if (lines := _lines(finding))
    ]
    if not panels:
        return None
    columns = min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    figure, grid = style.new_figure(rows, columns, (0.6 + 3.3 * columns, 3.2 * rows))
    for axes, (finding, lines) in zip(grid.flat, panels, strict=False):
        claim = finding.chosen.judged.claim
        axes.axhline(0, color=style.BLACK, linewidth=0.8)
        places = plots.side_by_side({(label, x): x for label, points in lines.items() for x, _ in points})
        for label, look in style.line_styles(dict(zip(lines, cycle(style.CYCLE)))).items():
            plots.bars(axes, [(places[label, x], gap) for x, gap in lines[label]], label, look)
        axes.set(
            title=textwrap.fill(claim.statement, 34),
            xlabel="Training examples seen",
            ylabel=f"Gap ({claim.unit})",
        )
        plots.log_axis(axes)
        axes.legend(loc="upper center", bbox_to_anchor=(0.45, -0.25), fontsize=8, handlelength=1.5)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    caption = (
        "Each comparison made at more than one budget. A gap that shrinks may not outlast a full run. "
        "“Own rates” marks networks whose learning rates were chosen for each on held-out data. "
        "Those gaps are not joined to the others, since the recipes differ."
    )
    return style.Drawing("budgets", f"{caption} {plots.INTERVALS}", figure)


def _lines(finding: Finding) -> dict[str, list[plots.Point]]:
    """A shared rate can decide a gap's sign, so a line to a gap at own rates would show a false trend."""
    made = [
        (float(each.budget), check)
        for each in finding.scales
        for check in each.judged.checks
        if check.kind == "beats" and not check.context and not why_untested(check)
    ]
    lines = defaultdict(list)
    for budget, check in made:
        if any(other.label == check.label and at != budget for at, other in made):
            lines[check.label + ", own rates" * check.tuned].append((budget, check.measured))
    return dict(sorted(lines.items()))
