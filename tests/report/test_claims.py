"""The studies' claims, on made-up records whose verdicts are known."""

import pytest

from skipbench.pipeline.project import open_project
from skipbench.report import plots
from skipbench.report.claims import judge_claim
from skipbench.report.metrics import metrics
from skipbench.report.rates import UNTUNED
from skipbench.report.results import AllResults, Results
from skipbench.runs.records import Data, Probed, Run
from skipbench.studies.highway.figures import qualifier
from skipbench.studies.highway.published import BY_CONFIG
from skipbench.studies.registry import STUDIES
from skipbench.studies.trophic.convergence import epochs_to_reach
from skipbench.studies.trophic.published import POSTER, poster_curve

OFFICIAL = Data(name="set", origin="official", train=1, test=1, hash="")
OTHER = {"data": OFFICIAL.model_copy(update={"hash": "other"})}
FACTS = {"parameters": 100, "size": 8, "baselines": {"type_prior": 32}}
CURVES = {config: list(poster_curve(config, "accuracy").values()) for config in POSTER}
CURVES |= {"maxdist2_active": CURVES["maxdist2"], "all_to_all_active": CURVES["all_to_all"]}
SLIDES = {config: accuracy for config, (_, accuracy) in BY_CONFIG.items()}
WIDTHS = dict.fromkeys(["resnet20_2", "resnet20_4", "basecnn_3"], 90) | dict.fromkeys(
    ["resnet20", "basecnn"], 88
)
WIDTHS |= dict.fromkeys(["resnet20_wide2", "resnet20_wide4", "widecnn"], 89)


@pytest.fixture
def made_up(repository):
    """Records at the paper scale. `accuracies` go by a configuration's name, or experiment/name."""

    def make(accuracies, *overrides, changes=(), norms=(), probes=()):
        results = AllResults()
        for name, experiment in open_project(
            ["scale=paper", *overrides], repository
        ).params.experiments.items():
            runs, probed = [], []
            for config, settings in experiment.configs.items():
                curve = accuracies.get(f"{name}/{config}", accuracies.get(config))
                for seed in settings.seed_numbers[:3] if curve else ():
                    history = [
                        dict.fromkeys(["accuracy", "holdout_accuracy"], value + seed % 10 / 100)
                        | {"epoch": epoch, "gradient_norms": [dict(norms).get(config, 1), 1]}
                        for epoch, value in enumerate(curve if isinstance(curve, list) else [curve], 1)
                    ]
                    stored = {
                        "settings": settings.for_training(),
                        "data": OFFICIAL,
                        "facts": FACTS,
                        "code": "",
                    }
                    stored |= dict(changes).get(config, {})
                    runs.append(
                        Run(config=config, seed=seed, status="finished", key="", history=history, **stored)
                    )
            for config, probe, values in probes:
                probed += [
                    Probed.model_construct(config=config, probe=probe, seed=n, values=values)
                    for n in range(3)
                ]
            results[name] = Results(name, experiment.configs, runs, probed)
        return results

    return make


def judged(study, results):
    return [judge_claim(claim, STUDIES[study].recipe, results) for claim in STUDIES[study].claims]


def test_the_posters_own_curves_give_its_published_gaps(made_up):
    claims = judged("trophic", made_up(CURVES))
    assert [claim.verdict for claim in claims] == ["holds"] * 4 + ["fails", "holds"]
    for claim in claims[:3]:
        assert claim.deciding.measured.mean == pytest.approx(claim.deciding.published, abs=0.2)
    assert {claim.fidelity for claim in claims} == {"as published"}


def test_only_the_authors_backward_pass_is_as_published(made_up):
    exact = (
        "scales.paper.trophic_connectivity.configs={plain: {backward: exact}, maxdist1: {backward: exact}}"
    )
    assert judged("trophic", made_up(CURVES, exact))[0].spoken == "holds at this scale"


def test_the_trophic_controls_count(made_up):
    churn = judged("trophic", made_up(CURVES | {"all_to_all_active": CURVES["maxdist2"]}))[2]
    assert churn.verdict == "confounded" and "equally many weights" in churn.reason
    for plain, verdict in [(0.01, "holds"), (1.5, "confounded")]:
        assert judged("trophic", made_up(CURVES, norms={"plain": plain, "maxdist2": 9}))[4].verdict == verdict


@pytest.mark.parametrize(
    ("config", "epochs"), [("plain", 16.3), ("coherent_start", 4.5), ("identity_start", 3.6)]
)
def test_the_posters_epochs_to_74_percent(config, epochs):
    assert epochs_to_reach(CURVES[config], 74) == pytest.approx(epochs, abs=0.05)


def test_the_slides_own_table_holds_and_only_at_full_size(made_up):
    assert [claim.verdict for claim in judged("highway", made_up(SLIDES))] == ["holds"] * 4 + [
        "not tested"
    ] * 4
    reduced = judged("highway", made_up(SLIDES, "scales.paper.highway_depth.epochs=3"))[2]
    assert (reduced.verdict, reduced.fidelity) == ("not tested", "reduced")


@pytest.mark.parametrize(("narrow", "verdict"), [(60, "confounded"), (None, "inconclusive")])
def test_resnet_must_beat_vgg_at_equal_width_too(made_up, narrow, verdict):
    claim = judged("highway", made_up(SLIDES | {f"highway_width/vgg_{n}": narrow for n in (3, 5, 10)}))[3]
    assert claim.verdict == verdict and "equal width" in claim.reason


def grid(base, best):
    rates = ["1em05", "3em05", "0p0001", "0p0003", "0p001", "0p003"]
    return {f"{base}_learning_rate_{rate}": 40 + (rate == best) for rate in rates}


@pytest.mark.parametrize(
    ("best", "given", "overrides", "verdict"),
    [
        ("3em05", 3e-5, [], "holds"),
        ("3em05", 3e-4, [], "confounded"),
        ("1em05", 1e-5, [], "confounded"),
        ("3em05", 3e-5, ["experiments.highway_rates.defaults.first_seed=0"], "confounded"),
        ("3em05", 3e-5, ["scales.paper.highway_rates.epochs=10"], "confounded"),
    ],
    ids=["fair", "not its best", "at the edge", "a verdict's seed", "another budget"],
)
def test_a_stack_without_gates_gets_its_own_rate(made_up, best, given, overrides, verdict):
    table = {"once_50": 42, "perceptron_50": 26, "perceptron_10": 26}
    table |= grid("once_50", "0p0003") | grid("perceptron_50", best)
    rate = f"scales.paper.highway_controls.configs={{perceptron_50: {{learning_rate: {given}}}}}"
    claim = judged("highway", made_up(table, rate, *overrides))[4]
    assert (claim.spoken, UNTUNED in claim.reason) == (verdict, verdict != "holds")


@pytest.mark.parametrize(("data", "verdict"), [({"test": 7}, "holds"), ({"hash": "other"}, "confounded")])
def test_a_grid_may_have_fewer_test_images_but_not_other_data(made_up, data, verdict):
    swept = grid("once_50", "0p0003") | grid("perceptron_50", "0p0003")
    results = made_up(
        {"once_50": 42, "perceptron_50": 26, "perceptron_10": 26} | swept,
        "scales.paper.highway_rates.test_images=7",
        changes={config: {"data": OFFICIAL.model_copy(update=data)} for config in swept},
    )
    assert judged("highway", results)[4].spoken == verdict


@pytest.mark.parametrize("tuned", ["perceptron_50", "once_50"])
def test_one_tuned_stack_does_not_spare_the_control(made_up, tuned):
    table = {"once_50": 42, "perceptron_50": 26, "perceptron_10": 26} | grid(tuned, "0p0003")
    claim = judged("highway", made_up(table))[4]
    assert claim.verdict == "confounded" and UNTUNED in claim.reason


def test_a_network_with_a_rate_of_its_own_is_marked_in_the_table_and_the_figure(made_up):
    table = {"perceptron_3": 38, "perceptron_10": 26, "perceptron_50": 28}
    rate = "scales.paper.highway_controls.configs={perceptron_50: {learning_rate: 0.001}}"
    shared, own = (made_up(table, *overrides)["highway_controls"] for overrides in ([], [rate]))
    assert not shared.rates and list(own.rates.values()) == ["0.0003", "0.0003", "0.001"]
    assert [qualifier(own, config) for config in table] == ["", "", ", learning_rate=0.001"]
    legend = plots.convergence(own, dict.fromkeys(table, "black"), "Loss").figure.axes[1].get_legend()
    assert [text.get_text() for text in legend.texts][1:] == [
        "perceptron_10",
        "perceptron_50, learning_rate=0.001",
    ]


def test_the_claim_on_gates_can_fail(made_up):
    assert judged("highway", made_up({"once_50": 42, "perceptron_50": 42}))[4].spoken == "fails"


def test_paths_must_beat_every_rival_and_no_rival_may_be_smaller_or_worse_for_growing(made_up):
    def width(table, **more):
        return judged("multipath", made_up(table, **more))[0]

    assert (width(WIDTHS).verdict, width(WIDTHS).reason) == ("holds", UNTUNED)
    assert width(WIDTHS | {"widecnn": 91}).verdict == "fails"
    assert width(WIDTHS | {"basecnn": 89.5}).verdict == "confounded"
    unfair = width(WIDTHS, changes={"widecnn": {"facts": {"parameters": 94}}})
    assert unfair.verdict == "inconclusive" and unfair.reason.startswith("2 of 3 comparisons tested")


@pytest.mark.parametrize(("rival", "gap", "is_shared"), [(89, 1, False), (None, 5, True)])
def test_a_comparison_leaves_the_shared_rate_only_with_all_its_sides(made_up, rival, gap, is_shared):
    shared = {"resnet20": 70, "resnet56": 75, "resnet20_3": 80}
    table = {f"multipath_shared_rate/{config}": accuracy for config, accuracy in shared.items()}
    table |= {"resnet20": 88, "resnet56": rival, "resnet20_3": 90}
    depth = judged("multipath", made_up(table, "scales.paper.multipath_shared_rate={seeds: 3}"))[2]
    assert depth.deciding.measured.mean == pytest.approx(gap)
    assert depth.deciding.conditions[0].measured.mean == pytest.approx(gap)
    assert ("from multipath_shared_rate" in depth.reason) == is_shared


def test_sides_with_unequal_seeds_stay_at_their_own_rates(made_up):
    table = WIDTHS | {"multipath_shared_rate/resnet20_2": 95}
    fewer = "scales.paper.multipath_cifar10.configs={resnet20: {seeds: 2}}"
    width = judged("multipath", made_up(table, "scales.paper.multipath_shared_rate={seeds: 3}", fewer))[0]
    assert width.checks[0].measured.mean == pytest.approx(1)


def test_networks_that_differ_in_their_connections_alone_are_paired(made_up):
    table = dict.fromkeys(["resnet20_2", "resnet20_wide2_se", "resnet20_2_stitch"], 90)
    rows = judged("multipath", made_up(table))[1].table.rows
    assert [row["Interval"] for row in rows[:2]] == ["Welch's", "paired"]


def test_an_inconclusive_claim_says_how_many_seeds_would_settle_it(made_up):
    results = made_up(CURVES)
    for run in results["trophic_connectivity"].of("maxdist1"):
        run.history = [epoch | {"accuracy": epoch["accuracy"] + 4 * (run.seed - 1)} for epoch in run.history]
    noisy = results["trophic_connectivity"]
    results[noisy.name] = Results(noisy.name, noisy.configs, noisy.runs)
    claim = judged("trophic", results)[0]
    assert (claim.verdict, claim.reason) == ("inconclusive", "about 41 seeds would settle it")


MEMBERS = {"vgg_a": 41, "vgg_b": 42, "resnet_a": 43, "resnet_b": 44, "resnet_c": 40}
PROBES = [
    ("resnet20_2", "gate_statistics", {"frozen_accuracy": 88, "class_share": [0.9, 0.2, 0.5]}),
    ("resnet20_2", "path_similarity", {"cka": [0.2, 0.4]}),
    ("resnet20_2_unconnected", "path_similarity", {"cka": [0.6, 0.8]}),
    *(
        (name, "predictions", {"plain": {"all": x}, "filtered": {"all": x - 1}})
        for name, x in MEMBERS.items()
    ),
    ("ensemble", "ensemble", {"plain": {"all": 46}}),
]


def test_the_claims_on_probes_give_the_known_values(made_up):
    results = made_up(MEMBERS | {"resnet20_2": 90, "resnet20_2_unconnected": 90}, probes=PROBES)
    claims = judged("multipath", results)[3:] + judged("highway", results)[5:7]
    assert [claim.deciding.measured.mean for claim in claims] == pytest.approx([2.01, 0.3, 0.4, -1, 1.99])
    assert [claim.verdict for claim in claims] == ["holds", "holds", "holds", "fails", "holds"]


@pytest.mark.parametrize("change", [OTHER, {"code": "edited"}], ids=["data", "maths"])
def test_unlike_runs_give_no_gap_threshold_control_ensemble_or_mean(made_up, change):
    results = made_up(CURVES | MEMBERS, changes={"plain": change, "vgg_a": change}, probes=PROBES)
    trophic, highway = judged("trophic", results), judged("highway", results)
    for claim in (trophic[0], trophic[1], trophic[3], trophic[4], highway[5], highway[6]):
        assert claim.verdict == "not tested" and claim.deciding.measured is None and claim.reason != "not run"
    controls = dict.fromkeys(["maxdist2_active", "all_to_all_active"], change)
    assert judged("trophic", made_up(CURVES, changes=controls))[2].verdict == "inconclusive"

    start = results["trophic_start"]
    mixed = Results(start.name, start.configs, [start.runs[0].model_copy(update=change), *start.runs[1:]])
    row = metrics(mixed, results, STUDIES["trophic"].measures)["coherent_start"]
    assert row["accuracy"] is None and not any(key.startswith(("early", "epochs")) for key in row)
    assert mixed.by_epoch("coherent_start").empty
