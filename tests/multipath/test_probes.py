"""Each probe on a network built by hand, whose answer is known."""

import numpy as np
import pytest
import torch
from torch import nn

from skipbench.data.splits import save_about
from skipbench.studies.multipath import probes
from skipbench.studies.multipath.images import Images
from skipbench.studies.multipath.layers import GlobalAverage
from skipbench.studies.multipath.model import MultiPath, Stage
from skipbench.studies.multipath.settings import Settings

CPU = torch.device("cpu")


@pytest.fixture
def measure(tmp_path, monkeypatch):
    """On 40 plain images whose red says their class. Their green is noise, balanced within each class."""
    labels = np.arange(40) % 2
    pixels = np.full((40, 32, 32, 3), 114, np.uint8)
    pixels[..., 0], pixels[..., 1] = (
        (255 * labels)[:, None, None],
        (255 * (np.arange(40) // 2 % 2))[:, None, None],
    )
    for split in ("train", "test"):
        np.save(tmp_path / f"{split}_images.npy", pixels)
        np.save(tmp_path / f"{split}_labels.npy", labels)
    save_about(tmp_path, official=False, train=40, test=40, classes=["dark", "red"])

    def run(probe, model):
        loaded = model.eval().requires_grad_(False), Images(Settings(paths=2), tmp_path, CPU)
        monkeypatch.setattr(probes, "_load", lambda *_: loaded)
        return probe(None, tmp_path, CPU)

    return run


def network():
    """Three connections and a classifier, with every weight at zero: all gates are a half."""
    stages = [Stage(GlobalAverage, 3), Stage(nn.Identity, 3), Stage(lambda: nn.Linear(3, 2), 2)]
    model = MultiPath(Stage(nn.Identity, 3), stages, 2).requires_grad_(False)
    for weight in model.parameters():
        weight.zero_()
    return model


def follow(connection, channel):
    """Its gates send an image to path 1 if that colour is high, else to path 0."""
    for first, _, second in connection.gate_networks:
        first.weight[0, channel], second.weight[1, 0], second.bias[1] = 1, 100, -20


def test_routing_that_decides_the_class_is_lost_when_frozen(measure):
    model = network()
    follow(model.connections[1], 1)
    follow(model.connections[2], 0)
    for weight in model.connections[1].gate_networks[1][2].parameters():
        weight.neg_()  # The other way round, so that each path still gets half of every image.
    for path, classifier in enumerate(model.stages[2]):
        classifier.weight[path, 2] = 1  # Blue is the same in every image, so a path votes by its share alone.
    found = measure(probes.gate_statistics, model)
    images = probes._load()[1]
    assert model(next(images.test_batches())).argmax(1).tolist() == images.labels["test"].tolist()
    assert found["frozen_accuracy"] == 50
    assert found["class_share"] == pytest.approx([0, 0, 1], abs=1e-3)
    assert found["spread"] == pytest.approx([0, 0.5, 0.5], abs=0.01)


@pytest.mark.parametrize(("channels", "cka"), [((0, 0), 1), ((0, 1), 0)])
def test_paths_that_read_the_same_colour_are_alike_and_others_are_not(measure, channels, cka):
    stages = [
        Stage(lambda: nn.Conv2d(3, 1, 1), 1),
        Stage(lambda: nn.Sequential(GlobalAverage(), nn.Linear(1, 2)), 2),
    ]
    model = MultiPath(Stage(nn.Identity, 3), stages, 2).requires_grad_(False)
    for weight in model.parameters():
        weight.zero_()
    for layer, channel in zip(model.stages[0], channels, strict=True):
        layer.weight[0, channel] = 1 + channel
    assert measure(probes.path_similarity, model)["cka"] == pytest.approx([cka], abs=1e-6)
