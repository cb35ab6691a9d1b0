"""Filtering and the ensemble, on probabilities made by hand."""

from types import SimpleNamespace

import pytest
import torch

from skipbench.data.vqa import Annotation, Question
from skipbench.studies.highway import probes
from skipbench.studies.highway.predictor import Predictor
from skipbench.studies.highway.settings import Settings

COUNT, COLOUR = ("How many cats?", "how many", "number"), ("What color is it?", "what color", "other")


def asked(*pairs):
    return [
        Question(n, "", kind[0], None, Annotation(*kind[1:], answer, []))
        for n, (kind, answer) in enumerate(pairs)
    ]


class Given(Predictor):
    """Trained on counts that are all 2, and colours that are all red."""

    def __init__(self, given, *_):
        answers, self.given = given
        self.settings, self.device, self.ten_crops = Settings(filter_share=0.98), torch.device("cpu"), None
        train, test = (
            asked((COUNT, "2"), (COLOUR, "red")),
            asked((COUNT, "2"), (COLOUR, "red"), (COLOUR, "blue")),
        )
        sides = {"train": SimpleNamespace(questions=train), "test": SimpleNamespace(questions=test)}
        self.data = SimpleNamespace(answers=answers, **sides)

    def probabilities(self, ten_crops=False):
        return torch.tensor(self.given)


def test_the_ensemble_averages_by_answer_and_the_filter_masks_what_training_never_saw(tmp_path, monkeypatch):
    first = ["2", "red", "blue"], [[0.9, 0.1, 0], [0.6, 0.4, 0], [0, 0.1, 0.9]]
    second = ["blue", "red", "2"], [[0, 0.6, 0.4], [0, 0.9, 0.1], [0.4, 0.6, 0]]
    monkeypatch.setattr(probes, "Predictor", Given)
    found = probes.ensemble(SimpleNamespace(runs=[first, second], inputs={}), tmp_path, torch.device("cpu"))
    # Each member alone misses at least one of the three.
    assert found["plain"] == {"all": 100, "number": 100, "other": 100}
    assert found["filtered"] == {"all": pytest.approx(200 / 3), "number": 100, "other": 50}


def test_an_ensembles_members_share_their_test_features_and_never_load_the_training_ones(make_task):
    first, second = (make_task("highway", member=n, holdout=0.1) for n in (1, 2))
    for member in (first, second):
        member.finish_epoch(1)
    assert first.data.test.features.held is second.data.test.features.held is not None
    assert first.data.test.questions is second.data.test.questions
    assert "held" not in vars(make_task("highway").data.train.features)
