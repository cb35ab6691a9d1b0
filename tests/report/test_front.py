"""The front page, and the pages that are committed."""

import re
import subprocess
from types import SimpleNamespace

import pytest

from skipbench.report import overview, plots, style
from skipbench.report.checks import Check, Claim
from skipbench.report.claims import judge_claim
from skipbench.report.defaults import RECIPE
from skipbench.report.findings import AtScale, Finding, Poster
from skipbench.report.intervals import Interval
from skipbench.report.results import Results
from skipbench.runs.records import Data, Run

DATA = Data(name="set", origin="official", train=1, test=1, hash="")
RUN = Run(config="c", seed=0, settings={}, status="finished", key="", code="", data=DATA)


def at(budget, *gaps, statement="It wins", tuned=False):
    checks = [
        Check("a - b", "beats", gap and Interval(gap, 0.5), seeds=3, runs=[RUN], tuned=tuned) for gap in gaps
    ]
    return AtScale(str(budget), judge_claim(Claim(statement, "", 1, lambda _: checks), RECIPE, {}), budget)


@pytest.mark.parametrize(("small", "large"), [(5, -5), (-5, 5)])
def test_the_largest_budget_that_tests_a_claim_in_full_speaks_for_it_whatever_it_says(small, large):
    assert Finding([at(1, small, small), at(10, large, large), at(100, 5, None)]).chosen.scale == "10"


def test_the_sentences_follow_from_the_verdicts():
    gaps = {"A": 5, "B": 5, "C": -5, "D": 0.5, "E": None, "F": None}
    poster = Poster("", "", "", "", [Finding([at(1, gap, statement=name)]) for name, gap in gaps.items()])
    assert poster.sentences == [
        "“A” and “B” hold at this scale.",
        "“C” fails at this scale.",
        "1 claim is inconclusive; 2 claims are not tested.",
    ]


def test_gaps_at_shared_and_at_own_rates_are_not_joined_across_budgets():
    def lines(*scales):
        return {label: [x for x, _ in line] for label, line in overview._lines(Finding(list(scales))).items()}

    assert not lines(at(1, 3), at(10, None))
    assert lines(at(1, 3, tuned=True), at(10, 1)) == {"a - b": [10], "a - b, own rates": [1]}
    assert lines(at(1, 3, tuned=True), at(10, 1, tuned=True)) == {"a - b, own rates": [1, 10]}


def test_no_committed_page_has_a_broken_link_or_is_over_two_megabytes(repository):
    listed = subprocess.run(["git", "ls-files", "results"], cwd=repository, text=True, capture_output=True)
    if listed.returncode:
        pytest.skip("needs a git checkout")
    tracked = {repository / name for name in listed.stdout.splitlines()}
    pages = [path for path in tracked if path.name in ("README.md", "report.html")]
    assert len(pages) >= 8
    for page in pages:
        links = re.findall(r'(?:\]\(|href="|src=")(?!#|data:)([^)"]+)', page.read_text())
        assert {
            (page.parent / link).resolve() for link in links
        } <= tracked and page.stat().st_size < 2_000_000, page


def test_eighty_configurations_keep_their_legends_inside_the_figure():
    names = [f"configuration_{n}" for n in range(80)]
    runs = [
        RUN.model_copy(update={"config": name, "history": [{"loss": 1.0, "accuracy": 50.0}]})
        for name in names
    ]
    panels = plots.convergence(
        Results("", dict.fromkeys(names, SimpleNamespace()), runs), dict.fromkeys(names, style.BLUE), ""
    ).figure
    assert [len(axes.get_legend().texts) for axes in panels.axes if axes.get_legend()] == [10] * 8
    single, grid = style.new_figure()
    for name in names:
        grid[0, 0].plot([0, 1], label=name)
    plots.legend(single)
    single.draw_without_rendering()
    assert single.legends[0].get_window_extent().y0 >= 0 and grid[0, 0].bbox.width > 2 * single.dpi


def test_points_that_would_pile_up_are_moved_apart_and_others_are_not():
    places = plots.side_by_side({"a": 20, "b": 20, "c": 20, "deep": 110})
    assert places["a"] < places["b"] < places["c"] < 23 and (places["b"], places["deep"]) == pytest.approx(
        (20, 110)
    )
