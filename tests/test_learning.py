"""Each study's network learns the generated data, far past guessing."""

import pytest

from skipbench.studies.registry import STUDIES
from skipbench.training.loop import train

TROPHIC = {"width": 50, "components": 60, "steps_per_epoch": 100}
IMAGES = {"train_images": 480, "test_images": None, "schedule": "linear", "width_scale": 0.5, "epochs": 4}
QUESTIONS = {"epochs": 10, "batch_size": 32, "lstm_width": 32, "dropout": 0, "learning_rate": 0.003}


@pytest.mark.parametrize(
    ("study", "changes", "least"),
    [("trophic", TROPHIC, 80), ("trophic", TROPHIC | {"backward": "author"}, 80), ("multipath", IMAGES, 60)],
)
def test_a_classifier_learns(make_task, study, changes, least):
    STUDIES[study].accelerate(task := make_task(study, **changes), "float32")
    assert list(train(task))[-1][0]["accuracy"] > least


def test_a_highway_network_learns_from_the_image(make_task):
    both, blind = (make_task("highway", sees=sees, **QUESTIONS) for sees in ("both", "question"))
    seeing, guessing = (list(train(task))[-1][0]["accuracy"] for task in (both, blind))
    assert seeing > max(guessing, both.facts()["baselines"]["type_prior"]) + 10
