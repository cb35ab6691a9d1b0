"""Each network of the study, as a stem and a list of stages."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import nn

from skipbench.errors import UserError
from skipbench.studies.multipath.layers import GlobalAverage, Residual, SqueezeExcitation, convolution, relu
from skipbench.studies.multipath.model import CrossConnection, Ensemble, Mixing, MultiPath, Stage

Layout = tuple[Stage, list[Stage]]


@dataclass(frozen=True)
class Options:
    classes: int
    image_size: int
    width: float
    excite: bool

    def wide(self, channels: int) -> int:
        return max(1, round(channels * self.width))


def plain_cnn(
    groups: list[list[int]], pools: int, dense: int, connect_after_dense: int, options: Options
) -> Layout:
    """A stage for each group of convolutions, the first `pools` of them pooled; then three dense layers."""

    def convolutions(inputs: int, filters: list[int], pooled: bool) -> nn.Module:
        layers: list[nn.Module] = []
        for before, after in zip([inputs, *filters], filters, strict=False):
            layers += [*convolution(before, after, 3, bias=True), relu()]
            layers += [SqueezeExcitation(after)] if options.excite else []
        return nn.Sequential(*layers, *([nn.MaxPool2d(2)] if pooled else []))

    def dense_layers(numbers: range) -> nn.Module:
        layers: list[nn.Module] = [nn.Flatten()]
        for number in numbers:
            layers += [nn.Linear(sizes[number], sizes[number + 1]), *([relu()] if number < 2 else [])]
        return nn.Sequential(*layers)

    if not options.image_size >> pools:
        raise UserError(f"This network needs images of at least {2**pools} pixels a side")
    stages, channels = [], 3
    for number, group in enumerate(groups):
        filters = [options.wide(count) for count in group]
        stages.append(Stage(partial(convolutions, channels, filters, number < pools), filters[-1]))
        channels = filters[-1]
    sizes = [channels * (options.image_size >> pools) ** 2, dense, dense, options.classes]
    stages.append(Stage(partial(dense_layers, range(connect_after_dense)), dense))
    stages.append(Stage(partial(dense_layers, range(connect_after_dense, 3)), options.classes))
    return Stage(nn.Identity, 3), stages


def resnet(first: int, depths: list[int], expansion: int, options: Options) -> Layout:
    """Three stages make a CIFAR ResNet, and four an ImageNet one, with its larger stem."""

    def stem() -> nn.Module:
        if len(depths) == 3:
            return nn.Sequential(*convolution(3, options.wide(first), 3), relu())
        return nn.Sequential(*convolution(3, options.wide(first), 7, 2), relu(), nn.MaxPool2d(3, 2, 1))

    def stage(number: int) -> nn.Module:
        inputs, outputs = channels[number : number + 2]
        block = partial(
            Residual, bottleneck=outputs // expansion if expansion > 1 else None, excite=options.excite
        )
        layers: list[nn.Module] = [block(inputs, outputs, 2 if number else 1)]
        layers += [block(outputs, outputs, 1) for _ in range(depths[number] - 1)]
        if number == len(depths) - 1:
            layers += [GlobalAverage(), nn.Linear(outputs, options.classes)]
        return nn.Sequential(*layers)

    channels = [options.wide(first), *(options.wide(first << n) * expansion for n in range(len(depths)))]
    return Stage(stem, channels[0]), [Stage(partial(stage, n), channels[n + 1]) for n in range(len(depths))]


NETWORKS: dict[str, Callable[[Options], Layout]] = {
    "basecnn": partial(plain_cnn, [[32] * 2, [64] * 2, [128] * 2], 2, 32, 2),
    "deepcnn": partial(plain_cnn, [[32] * 2, [64] * 2, [128] * 3, [256] * 3], 3, 32, 2),
    "vgg13": partial(plain_cnn, [[32] * 2, [64] * 2, [128] * 2, [256] * 2, [256] * 2], 5, 256, 1),
    **{f"resnet{6 * n + 2}": partial(resnet, 16, [n] * 3, 1) for n in (3, 5, 9, 18)},
    "resnet18": partial(resnet, 64, [2, 2, 2, 2], 1),
    "resnet34": partial(resnet, 64, [3, 4, 6, 3], 1),
    "resnet50": partial(resnet, 64, [3, 4, 6, 3], 4),
}


def unconnected(channels: int, inputs: int, outputs: int) -> nn.Module:
    """Every path gets the stem's whole output, and from there keeps to itself."""
    return Mixing(torch.ones(1, outputs)) if inputs == 1 else nn.Identity()


def cross_stitch(channels: int, inputs: int, outputs: int) -> nn.Module:
    """Starts at 0.9 for the path itself, and shares the rest among the others."""
    if inputs == 1:
        return unconnected(channels, inputs, outputs)
    return Mixing(torch.full((inputs, outputs), 0.1 / (inputs - 1)).fill_diagonal_(0.9), learned=True)


def uniform(channels: int, inputs: int, outputs: int) -> nn.Module:
    return Mixing(torch.full((inputs, outputs), 1 / outputs))


CONNECTIONS: dict[str, Callable[[int, int, int], nn.Module]] = {
    "gated": CrossConnection,
    "cross_stitch": cross_stitch,
    "uniform": uniform,
    "none": unconnected,
    "ensemble": unconnected,
}


def build(
    network: str,
    classes: int,
    paths: int = 1,
    connection: str | Callable[[int, int, int], nn.Module] = "gated",
    width: float = 1.0,
    squeeze_excitation: bool = False,
    image_size: int = 32,
    expander: str = "copy",
) -> MultiPath:
    """`build("resnet20", 10, paths=2)` is the poster's ResNet20-2. Only plain CNNs read `image_size`.

    With the `split` expander the paths share the stem's output equally, as they do under gates.
    """
    if network not in NETWORKS or not (callable(connection) or connection in CONNECTIONS):
        raise ValueError(f"the networks are {', '.join(NETWORKS)}; the connections {', '.join(CONNECTIONS)}")
    stem, stages = NETWORKS[network](Options(classes, image_size, width, squeeze_excitation))

    def connect(channels: int, inputs: int, outputs: int) -> nn.Module:
        splits = inputs == 1 and expander == "split"
        return (uniform if splits else connection if callable(connection) else CONNECTIONS[connection])(
            channels, inputs, outputs
        )

    if connection != "ensemble":
        return MultiPath(stem, stages, paths, connect)
    # An ensemble's members share nothing, not even the stem.
    member = Stage(lambda: nn.Sequential(stem.build(), *(stage.build() for stage in stages)), classes)
    return Ensemble(Stage(nn.Identity, 3), [member], paths, unconnected)
