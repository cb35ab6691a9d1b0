"""The studies' claims, on made-up records whose verdicts are known."""

import pytest

from skipbench.pipeline.project import open_project
from skipbench.report.claims import judge_claim
from skipbench.report.results import AllResults, Results
from skipbench.runs.records import Data, Run
from skipbench.studies.highway.published import BY_CONFIG
from skipbench.studies.registry import STUDIES
from skipbench.studies.trophic.convergence import epochs_to_reach
from skipbench.studies.trophic.published import POSTER, poster_curve

OFFICIAL = Data(name="set", origin="official", train=1, test=1, hash="")


@pytest.fixture
def verdicts(repository):
    def judged(study, accuracies, *overrides, parameters=lambda config: 100):
        results = AllResults()
        for name, experiment in open_project(
            ["scale=paper", *overrides], repository
        ).params.experiments.items():
            runs = [
                Run(
                    config=config,
                    seed=seed,
                    settings=settings.for_training(),
                    status="finished",
                    key="",
                    code="",
                    data=OFFICIAL,
                    facts={"parameters": parameters(config)},
                    history=[
                        {"accuracy": value + seed / 100, "gradient_norms": [1, 1]}
                        for value in accuracies[config]
                    ],
                )
                for config, settings in experiment.configs.items()
                if experiment.study.name == study and config in accuracies
                for seed in range(3)
            ]
            results[name] = Results(name, experiment.configs, runs)
        return [judge_claim(claim, STUDIES[study].recipe, results) for claim in STUDIES[study].claims]

    return judged


def test_the_posters_own_curves_give_its_published_gaps(verdicts):
    claims = verdicts("trophic", {config: poster_curve(config, "accuracy").values() for config in POSTER})
    assert [claim.verdict for claim in claims] == ["holds"] * 4 + ["fails", "holds"]
    for claim in claims[:3]:
        assert claim.deciding.measured.mean == pytest.approx(claim.deciding.published, abs=0.2)
    assert {claim.fidelity for claim in claims} == {"as published"}


@pytest.mark.parametrize(
    ("config", "epochs"), [("plain", 16.3), ("coherent_start", 4.5), ("identity_start", 3.6)]
)
def test_the_posters_epochs_to_74_percent(config, epochs):
    assert epochs_to_reach(list(poster_curve(config, "accuracy").values()), 74) == pytest.approx(
        epochs, abs=0.05
    )


def test_the_slides_own_table_holds_and_only_at_full_size(verdicts):
    table = {config: [accuracy] for config, (_, accuracy) in BY_CONFIG.items()}
    assert [claim.verdict for claim in verdicts("highway", table)] == ["holds"] * 4 + ["not tested"] * 4
    reduced = verdicts("highway", table, "scales.paper.highway_depth.epochs=3")[2]
    assert (reduced.verdict, reduced.fidelity) == ("not tested", "reduced")


def test_paths_must_beat_every_rival_and_no_rival_may_be_smaller(verdicts):
    table = {name: [90] for name in ("resnet20_2", "resnet20_4", "basecnn_3")}
    table |= {name: [89] for name in ("resnet20_wide2", "resnet20_wide4", "widecnn")}
    assert verdicts("multipath", table)[0].verdict == "holds"
    assert verdicts("multipath", table | {"widecnn": [91]})[0].verdict == "fails"
    unfair = verdicts("multipath", table, parameters=lambda config: 94 if config == "widecnn" else 100)
    assert (unfair[0].verdict, unfair[0].reason) == ("inconclusive", "2 of 3 comparisons tested")
