"""The shipped params."""

import math
import shutil

import pytest
import torch

from skipbench.execution.machine import Machine
from skipbench.pipeline.configs import resolve
from skipbench.pipeline.params import Experiment
from skipbench.pipeline.project import open_project
from skipbench.pipeline.report import report
from skipbench.pipeline.standing import survey
from skipbench.pipeline.work import Request, find_work
from skipbench.report.intervals import seeds_needed, welch_gap
from skipbench.studies.multipath.claims import rate_family
from skipbench.studies.registry import STUDIES

EXPERIMENTS = list(open_project(["scale=paper"]).params.experiments)


@pytest.mark.parametrize("scale", ["demo", "paper"])
def test_the_demo_and_the_paper_scale_have_every_configuration_that_a_claim_names(repository, scale):
    experiments = open_project([f"scale={scale}"], repository).params.experiments
    assert all(each.only is None or each.grid for each in experiments.values())
    for study in STUDIES.values():
        assert all(experiments[name].configs.keys() >= set(names) for name, names in study.compared.items())


@pytest.mark.parametrize("scale", ["small", "medium"])
def test_the_published_scales_have_nothing_to_train_and_agree_with_the_ledger(
    repository, tmp_path, monkeypatch, scale
):
    shutil.copy(repository / "params.yaml", tmp_path)
    shutil.copytree(repository / "results" / "ledger", tmp_path / "results" / "ledger")
    standing = survey(open_project([f"scale={scale}"], tmp_path), Machine(("cpu",)))
    work = find_work(standing, Request())
    assert work.asked and not work.runs and not work.probes
    monkeypatch.setattr("skipbench.pipeline.report.draw", lambda *_: {})
    report(standing)
    for name in ("metrics.json", "claims.csv", "../claims.csv"):
        assert (tmp_path / "results" / scale / name).read_text() == (
            repository / "results" / scale / name
        ).read_text()


def test_the_paper_scale_has_the_seeds_to_decide_its_claims(repository):
    """At a spread of 0.2 points between seeds."""
    experiments = open_project(["scale=paper"], repository).params.experiments
    measured = welch_gap([-0.2, 0, 0.2], [-0.2, 0, 0.2])
    for name, margin in [
        ("multipath_cnn", 0.3),
        ("multipath_cifar10", 0.3),
        ("highway_depth", 0.7),
        ("highway_ensemble", 0.5),
    ]:
        assert all(
            each.seeds >= seeds_needed(measured, 3, margin) for each in experiments[name].configs.values()
        )


def test_every_family_of_cifar10_networks_has_a_line_in_the_grid_of_rates(repository):
    experiments = open_project(["scale=paper"], repository).params.experiments
    swept, *compared = (
        set(map(rate_family, experiments[f"multipath_{name}"].configs.values()))
        for name in ("rates", "cnn", "cifar10")
    )
    assert swept == set.union(*compared)


def test_the_paper_scale_departs_from_no_recipe_but_in_its_controls(repository):
    for name, experiment in open_project(["scale=paper"], repository).params.experiments.items():
        departures = experiment.study.recipe.departures
        found = {key for each in experiment.configs.values() for key in departures(each.for_training())}
        if name in ("multipath_imagenet", "multipath_gates"):
            assert found == {"dataset", "classes"}
        elif not name.endswith(("controls", "search", "rewiring", "exact", "rates", "width")):
            assert not found, name


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_paper_configuration_takes_a_step_at_full_size(repository, demo, name):
    """With a batch of four generated samples; of the search, one trial for each depth and activation."""
    experiment = open_project(["scale=paper"], repository).params.experiments[name]
    study, configs = experiment.study, experiment.configs
    if experiment.grid:
        configs = dict({experiment.bases[name]: (name, each) for name, each in configs.items()}.values())
    if name == "highway_search":
        configs = dict(
            {(each.layers, each.activation): (trial, each) for trial, each in configs.items()}.values()
        )
    stand_ins = {c: study.stand_in(s).model_copy(update={"batch_size": 4}) for c, s in configs.items()}
    for config in resolve([Experiment(name, study, stand_ins)], demo, Machine(("cpu",))):
        config.prepare()
        task = study.task(config.settings, [0], config.inputs, torch.device("cpu"))
        assert math.isfinite(task.step(*next(task.batches(1))).item()), config.name
        if study.name == "highway":
            assert task.model.design.size == (
                4096 if "vgg" in config.name and name != "highway_width" else 2048
            )
        del task
