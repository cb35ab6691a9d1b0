"""The parts that the network families share."""

import torch
from torch import Tensor, nn

from skipbench.studies.multipath.model import pool

LEAST_STRIDED_CHANNELS = 16


class Subsampling(nn.Conv2d):
    """A strided 1 by 1 convolution, as an unstrided one of the pixels that it reads.

    With few input channels, oneDNN's own crashes or gives wrong gradients (uxlfoundation/oneDNN 6035).
    """

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = self.stride
        return nn.functional.conv2d(features[:, :, ::rows, ::columns], self.weight, self.bias)


def convolution(
    inputs: int, outputs: int, kernel: int, stride: int = 1, bias: bool = False
) -> list[nn.Module]:
    """With its batch norm, and He's first weights as torchvision draws them."""
    kind = Subsampling if kernel == 1 < stride and inputs < LEAST_STRIDED_CHANNELS else nn.Conv2d
    layer = kind(inputs, outputs, kernel, stride, kernel // 2, bias=bias)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return [layer, nn.BatchNorm2d(outputs)]


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


class GlobalAverage(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return pool(features)


class SqueezeExcitation(nn.Module):
    """Scales each channel by a gate computed from all channels' averages (Hu et al., 2018)."""

    def __init__(self, channels: int, reduction: int = 4) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        self.gate = nn.Sequential(
            nn.Linear(channels, hidden), relu(), nn.Linear(hidden, channels), nn.Sigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(pool(features))[:, :, None, None]


class Residual(nn.Module):
    """A basic block; or, given a narrower `bottleneck`, a bottleneck block."""

    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: int | None, excite: bool) -> None:
        super().__init__()
        if bottleneck:
            body = [
                *convolution(inputs, bottleneck, 1),
                relu(),
                *convolution(bottleneck, bottleneck, 3, stride),
            ]
            body += [relu(), *convolution(bottleneck, outputs, 1)]
        else:
            body = [*convolution(inputs, outputs, 3, stride), relu(), *convolution(outputs, outputs, 3)]
        self.body = nn.Sequential(*body, *([SqueezeExcitation(outputs)] if excite else []))
        same_shape = stride == 1 and inputs == outputs
        self.shortcut = nn.Sequential(*([] if same_shape else convolution(inputs, outputs, 1, stride)))

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu_(self.body(features) + self.shortcut(features))
