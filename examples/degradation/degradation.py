"""A fourth paper: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (2016), section 4.2.

It borrows the multi-path study's data and training, and brings its own networks and claims.
"""

from typing import Literal

from torch import Tensor, nn

from skipbench.report.checks import Check, Claim, beats
from skipbench.report.results import AllResults, Sample, combine
from skipbench.studies.multipath import inputs, settings
from skipbench.studies.multipath.acceleration import accelerate
from skipbench.studies.multipath.layers import GlobalAverage, Residual, convolution
from skipbench.studies.multipath.model import MultiPath, Stage
from skipbench.studies.multipath.task import MultiPathTask
from skipbench.study import Study


class Settings(settings.Settings):
    depth: Literal[20, 32, 44, 56] = 20
    shortcuts: bool = True


class Plain(Residual):
    """The same block, without its shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(inputs, outputs, stride, bottleneck=None, excite=False)
        del self.shortcut

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features).relu()


def network(depth: int, shortcuts: bool, width: int, classes: int) -> nn.Module:
    layers, channels = [*convolution(3, width, 3), nn.ReLU()], width
    for stage in range(3):
        for block in range((depth - 2) // 6):
            shape = channels, width << stage, 2 if stage and not block else 1
            layers.append(Residual(*shape, bottleneck=None, excite=False) if shortcuts else Plain(*shape))
            channels = width << stage
    return nn.Sequential(*layers, GlobalAverage(), nn.Linear(channels, classes))


class Task(MultiPathTask):
    settings: Settings

    def build(self) -> MultiPath:
        own, classes = self.settings, len(self.images.classes)
        shape = own.depth, own.shortcuts, round(16 * own.width_scale), classes
        return MultiPath(Stage(nn.Identity, 3), [Stage(lambda: network(*shape), classes)], paths=1)


def lost_to_depth(results: AllResults, kind: str) -> Sample:
    finals = [results["degradation"].final(f"{kind}{depth}") for depth in (20, 56)]
    return combine(finals, lambda pair: pair[0] - pair[1])


def deeper_is_worse(results: AllResults) -> list[Check]:
    shallow, deep = (results["degradation"].final(name) for name in ("plain20", "plain56"))
    return [beats("plain20 - plain56", shallow, deep, paired=False)]


def shortcuts_cure_it(results: AllResults) -> list[Check]:
    """That they lose less to depth is not enough: the deeper network must now be the better one."""
    shallow, deep = (results["degradation"].final(name) for name in ("residual20", "residual56"))
    plain, residual = (lost_to_depth(results, kind) for kind in ("plain", "residual"))
    return [
        beats("lost to depth: plain - residual", plain, residual, paired=False),
        beats("residual56 - residual20", deep, shallow, paired=False),
    ]


STUDY = Study(
    name="degradation",
    title="Deep residual learning",
    settings=Settings,
    inputs=inputs,
    task=Task,
    claims=[
        Claim(
            "A plain 56-layer network ends worse than a 20-layer one", "Test accuracy.", 1, deeper_is_worse
        ),
        Claim("Shortcuts remove that", "Test accuracy.", 0.5, shortcuts_cure_it),
    ],
    architecture={"depth", "shortcuts"},
    accelerate=accelerate,
)
