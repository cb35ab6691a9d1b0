import numpy as np
import pytest
from scipy import stats

from skipbench.report.checks import Check, beats
from skipbench.report.intervals import Interval, mean_interval, paired_gap, power, seeds_needed, welch_gap
from skipbench.report.results import Sample
from skipbench.report.verdicts import Recipe, judge, overall, spoken
from skipbench.runs.records import Data, Run

TRIALS = 20_000


def run(origin="official", status="finished", **settings):
    data = Data(name="set", origin=origin, train=1, test=1, hash="")
    return Run(config="one", seed=0, settings=settings, status=status, data=data, key="", code="")


@pytest.mark.parametrize("seeds", [3, 5, 10])
@pytest.mark.parametrize(("paired", "spread"), [(True, 1), (False, 1), (False, 2)])
def test_a_gap_of_zero_seldom_holds_and_the_intervals_cover(seeds, paired, spread):
    draws = np.random.default_rng(seeds).normal(size=(TRIALS, 3, seeds))
    pairs = draws[:, :2] * [[1], [spread]] + 3 * paired * draws[:, 2:]
    checks = [beats("", *(Sample(dict(enumerate(side))) for side in pair), paired) for pair in pairs.tolist()]
    held = np.mean([judge(check, 0.3, "as published")[0].startswith("holds") for check in checks])
    covered = np.mean([check.measured.low <= 0 <= check.measured.high for check in checks])
    print(f"{seeds} seeds, paired {paired}, spread {spread}: holds {held:.2%}, covered {covered:.2%}")
    assert 0.01 < held <= 0.03 and covered >= 0.94


def test_the_intervals_are_scipys():
    first, second = [3.0, 4.5, 9.0, 5.0], [1.0, 2.5, 2.0, 2.2]
    for ours, theirs in [
        (mean_interval(first), stats.ttest_1samp(first, 0)),
        (paired_gap(first, second), stats.ttest_rel(first, second)),
        (welch_gap(first, second[:3]), stats.ttest_ind(first, second[:3], equal_var=False)),
    ]:
        assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))


@pytest.mark.parametrize(
    ("kind", "low", "high", "full", "reduced"),
    [
        ("beats", 0.1, 3, "holds", "holds"),
        ("beats", 0.1, 0.9, "holds, smaller than published", "holds, smaller than published"),
        ("beats", -0.1, 0.9, "fails", "fails"),
        ("beats", -0.1, 1.1, "inconclusive", "inconclusive"),
        ("matches", 49.1, 50.9, "holds", "not tested"),
        ("matches", 49.5, 51.1, "inconclusive", "not tested"),
        ("matches", 51.1, 52, "fails", "not tested"),
        ("matches", 40, 48.9, "fails", "not tested"),
    ],
)
def test_the_rules(kind, low, high, full, reduced):
    check = Check("", kind, Interval((low + high) / 2, (high - low) / 2), published=50, seeds=3, runs=[run()])
    assert [judge(check, 1, fidelity)[0] for fidelity in ("as published", "reduced")] == [full, reduced]


@pytest.mark.parametrize(
    ("values", "runs", "outcome"),
    [
        ([], [], ("not tested", "not run")),
        ([9, 9.1], [run()], ("not tested", "fewer than 3 seeds")),
        ([9, 9.1, 9.2], [run("generated")], ("not tested", "generated data")),
        ([9, 9.1, 9.2, None], [run(status="diverged")], ("inconclusive", "a run diverged")),
        ([9, 9.1, 9.2], [run()], ("holds", "")),
    ],
)
def test_a_large_gap_holds_only_on_enough_real_and_whole_runs(values, runs, outcome):
    check = beats(
        "", Sample(dict(enumerate(values)), runs), Sample(dict(enumerate([1, 1.1, 1.3, 1.2]))), paired=False
    )
    assert judge(check, 1, "as published") == outcome


@pytest.mark.parametrize(
    ("gap", "kind", "condition", "verdict"),
    [
        (2, "beats", Interval(1, 0.5), "holds"),
        (2, "beats", Interval(0.43, 0.83), "confounded"),
        (2, "no_worse", Interval(0.43, 0.83), "holds"),
        (2, "no_worse", Interval(-0.1, 0.83), "confounded"),
        (2, "beats", None, "inconclusive"),
        (-2, "beats", Interval(0.43, 0.83), "fails"),
    ],
)
def test_a_gap_holds_only_with_its_conditions(gap, kind, condition, verdict):
    control = Check("the control", kind, condition, seeds=3, runs=[run()])
    found, note = judge(
        Check("", "beats", Interval(gap, 0.5), seeds=3, runs=[run()], conditions=[control]), 1, "reduced"
    )
    assert found == verdict and ("the control" in note) == (verdict in ("confounded", "inconclusive"))


def test_both_directions_read_alike():
    verdicts = ["holds", "fails", "holds, smaller than published", "confounded"]
    assert [spoken(each, "as published") for each in verdicts] == verdicts
    assert [spoken(each, "reduced") for each in verdicts] == [
        "holds at this scale",
        "fails at this scale",
        "holds at this scale, smaller than published",
        "confounded",
    ]


@pytest.mark.parametrize(("gap", "spread"), [(paired_gap, 0.2 / 2**0.5), (welch_gap, 0.2)])
def test_the_seeds_advised_find_the_margin_four_times_in_five(gap, spread):
    measured = gap([-0.2, 0, 0.2], [0, 0, 0] if gap is paired_gap else [-0.2, 0, 0.2])
    needed = seeds_needed(measured, 3, 0.3)
    for seeds in (needed - 1, needed):
        draws = np.random.default_rng(0).normal([[0.3], [0]], spread, (4000, 2, seeds)).tolist()
        found = np.mean([gap(*pair).low > 0 for pair in draws])
        assert (found >= 0.8) == (seeds == needed) and found == pytest.approx(
            power(measured, 3, 0.3, seeds), abs=0.03
        )


def test_a_claim_needs_every_comparison():
    assert overall(["holds", "not tested"]) == overall(["holds", "inconclusive"]) == "inconclusive"
    assert overall(["holds", "fails", "not tested"]) == "fails"
    assert overall(["holds", "holds"]) == "holds"
    assert overall(["holds", "confounded", "not tested"]) == "confounded"


def test_fidelity_follows_the_settings_and_the_data():
    recipe = Recipe("as published", lambda settings: settings)
    cases = [run()], [run(), run(epochs=1)], [run("unofficial")]
    assert [recipe.fidelity_of(runs) for runs in cases] == ["as published", "reduced", "reduced"]
