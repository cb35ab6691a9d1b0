"""Speeds up a trained VGG on a processor with AVX2, by convolutions that take fewer multiplications."""

import torch
from torch import Tensor, nn


class WinogradConv(nn.Module):
    """A 3 by 3 convolution with a padding of 1, on channels-first images."""

    def __init__(self, plain: nn.Conv2d) -> None:
        super().__init__()
        self.plain = plain

    def forward(self, images: Tensor) -> Tensor:
        return torch._nnpack_spatial_convolution(images, self.plain.weight, self.plain.bias, (1, 1))


class HalvingPool(nn.Module):
    """torch's own 2 by 2 max pooling takes nine times as long on channels-first images."""

    def forward(self, images: Tensor) -> Tensor:
        rows = torch.maximum(images[:, :, :-1:2], images[:, :, 1::2])
        return torch.maximum(rows[..., :-1:2], rows[..., 1::2])


def use_winograd(network: nn.Module) -> bool:
    """Only where every convolution suits it, and oneDNN has no wider instructions than NNPACK."""
    layers = getattr(network, "features", None)
    if not isinstance(layers, nn.Sequential) or torch.backends.cpu.get_cpu_capability() != "AVX2":
        return False
    convolutions = [each for each in layers.modules() if isinstance(each, nn.Conv2d)]
    shapes = {(c.kernel_size, c.stride, c.padding, c.dilation, c.groups) for c in convolutions}
    if shapes != {((3, 3), (1, 1), (1, 1), (1, 1), 1)} or not torch.backends.nnpack.is_available():
        return False
    for index, layer in enumerate(layers):
        # On the image's three channels, the transforms cost more than they save.
        if type(layer) is nn.Conv2d and layer is not convolutions[0]:
            layers[index] = WinogradConv(layer)
        elif repr(layer) == repr(nn.MaxPool2d(2)):
            layers[index] = HalvingPool()
    return True
