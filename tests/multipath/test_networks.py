import pytest
import torch
import torchvision
from torch.utils.flop_counter import FlopCounterMode

from skipbench.pipeline.project import open_project
from skipbench.studies.multipath.cost import cost
from skipbench.studies.multipath.layers import convolution
from skipbench.studies.multipath.model import Connection
from skipbench.studies.multipath.networks import build
from skipbench.studies.multipath.size import measure
from skipbench.training.task import count_parameters


@pytest.mark.parametrize(
    ("network", "classes", "options", "count"),
    [
        ("basecnn", 10, {}, 551_466),
        ("basecnn", 10, {"width": 2}, 1_672_906),
        ("deepcnn", 10, {}, 2_045_098),
        ("basecnn", 10, {"paths": 2}, 1_111_622),
        ("basecnn", 10, {"paths": 3}, 1_667_605),
        ("basecnn", 10, {"paths": 4}, 2_223_724),
        ("resnet20", 10, {"paths": 2}, 546_526),
        ("resnet20", 10, {"paths": 3}, 819_523),
        ("resnet20", 10, {"paths": 4}, 1_092_588),
        ("resnet32", 10, {"paths": 2}, 935_390),
        ("resnet32", 10, {"paths": 3}, 1_402_819),
        ("resnet32", 10, {"paths": 4}, 1_870_316),
        ("resnet18", 1000, {"paths": 2}, 23_385_198),
        ("resnet50", 100, {"paths": 2}, 47_475_046),
    ],
)
def test_parameter_counts(network, classes, options, count):
    with torch.device("meta"):
        assert count_parameters(build(network, classes, **options)) == count


@pytest.mark.parametrize("name", ["resnet18", "resnet34", "resnet50"])
def test_one_path_is_torchvisions_resnet(name):
    theirs, ours = torchvision.models.get_model(name, num_classes=7), build(name, 7)
    ours.load_state_dict(dict(zip(ours.state_dict(), theirs.state_dict().values(), strict=True)))
    images = torch.randn(4, 3, 64, 64)
    torch.testing.assert_close(ours(images), theirs(images), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["basecnn", "deepcnn", "vgg13", "resnet20"])
def test_one_path_is_the_plain_network(name):
    network, images = build(name, 10, width=0.25), torch.randn(2, 3, 32, 32)
    plain = torch.nn.Sequential(network.stem, *(copies[0] for copies in network.stages))
    assert not any(isinstance(module, Connection) for module in network.modules())
    assert count_parameters(network) == count_parameters(plain)
    assert torch.equal(network(images), plain(images))


@pytest.mark.parametrize(
    ("connection", "crosses"),
    [("gated", True), ("cross_stitch", True), ("uniform", True), ("none", False), ("ensemble", False)],
)
def test_only_connected_paths_reach_each_other(connection, crosses):
    network = build("resnet20", 10, 2, connection, width=0.25)
    network.path_outputs(torch.randn(2, 3, 32, 32))[0].square().sum().backward()
    assert bool(next(network.stages[0][1].parameters()).grad.any()) == crosses


@pytest.mark.parametrize(
    ("name", "paths", "depth"), [("resnet20", 2, 20), ("resnet50", 1, 50), ("vgg13", 2, 13)]
)
def test_multiply_adds_agree_with_torchs_counter(name, paths, depth):
    network, image = build(name, 10, paths, width=0.25).eval(), torch.randn(1, 3, 32, 32)
    with FlopCounterMode(display=False) as counter:
        network(image)
    assert measure(network, image) == {"multiply_adds": counter.get_total_flops() // 2, "depth": depth}


@pytest.mark.parametrize(
    ("experiment", "ours", "rival"),
    [
        ("cifar10", "resnet20_2", "resnet20_wide2"),
        ("cifar10", "resnet20_2", "resnet20_wide2_se"),
        ("cifar10", "resnet20_4", "resnet20_wide4"),
        ("cifar10", "resnet20_3", "resnet56"),
        ("cnn", "basecnn_2", "basecnn_wide2_se"),
        ("imagenet", "resnet18_2", "resnet18_wide2"),
    ],
)
def test_rivals_have_the_size_that_they_are_named_for(repository, experiment, ours, rival):
    configs = open_project(["scale=paper"], repository).params.experiments[f"multipath_{experiment}"].configs
    assert 0.95 <= cost(configs[rival], None).parameters / cost(configs[ours], None).parameters <= 1.1


@pytest.mark.parametrize("channels", [2, 4, 8, 12, 16, 23])
def test_a_narrow_shortcut_has_the_gradients_of_a_float64_one(channels):
    torch.manual_seed(0)
    layer, _ = convolution(channels, 2 * channels, 1, 2)
    images = torch.randn(16, channels, 32, 32).contiguous(memory_format=torch.channels_last)
    layer.to(memory_format=torch.channels_last)(images).sin().mean().backward()
    weight = layer.weight.detach().double().requires_grad_()
    torch.conv2d(images.double(), weight, stride=2).sin().mean().backward()
    torch.testing.assert_close(layer.weight.grad, weight.grad.float())
