"""The shipped params."""

import math

import pytest
import torch

from skipbench.pipeline.configs import resolve
from skipbench.pipeline.project import open_project
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment

EXPERIMENTS = list(open_project().params.experiments)


@pytest.mark.parametrize("scale", ["demo", "paper"])
def test_the_demo_and_the_paper_scale_leave_no_configuration_out(repository, scale):
    experiments = open_project([f"scale={scale}"], repository).params.experiments
    assert [len(each.configs) for name, each in experiments.items() if name != "highway_search"] == [
        5, 4, 17, 10, 16, 16, 6, 1, 8, 16, 5,
    ]  # fmt: skip


def test_the_medium_scale_trains_the_cifar10_networks_of_the_small_one_and_no_other(repository):
    small, medium = (open_project([f"scale={s}"], repository).params.experiments for s in ("small", "medium"))
    trained = {name: list(each.configs) for name, each in medium.items() if each.configs}
    assert trained == {"multipath_cifar10": list(small["multipath_cifar10"].configs)}


def test_the_paper_scale_departs_from_no_recipe_but_in_its_controls(repository):
    for name, experiment in open_project(["scale=paper"], repository).params.experiments.items():
        departures = experiment.study.room("claims").RECIPE.departures
        found = {key for each in experiment.configs.values() for key in departures(each.for_training())}
        if name in ("multipath_imagenet", "multipath_gates"):
            assert found == {"dataset", "classes"}
        elif not name.endswith(("controls", "search")):
            assert not found, name


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_paper_configuration_takes_a_step_at_full_size(repository, demo, name):
    """With a batch of four generated samples; of the search, one trial for each depth and activation."""
    experiment = open_project(["scale=paper"], repository).params.experiments[name]
    study, configs = experiment.study, experiment.configs
    if name == "highway_search":
        configs = dict(
            {(each.layers, each.activation): (trial, each) for trial, each in configs.items()}.values()
        )
    stand_ins = {
        c: study.room("cost").stand_in(s).model_copy(update={"batch_size": 4}) for c, s in configs.items()
    }
    for config in resolve([Experiment(name, study, stand_ins)], demo, Machine(("cpu",))):
        config.prepare()
        task = study.room("task").StudyTask(config.settings, [0], config.inputs, torch.device("cpu"))
        assert math.isfinite(task.step(*next(task.batches(1))).item()), config.name
        if study.name == "highway":
            assert task.model.design.size == (4096 if "vgg" in config.name else 2048)
        del task
