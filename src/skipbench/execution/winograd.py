"""Speeds up a trained VGG on a processor with AVX2, by convolutions that take fewer multiplications."""

import torch
from torch import Tensor, nn

# Narrower layers see large images, and are fastest on one at a time. The rest gain from a large batch.
LEAST_CHANNELS_BATCHED = 512
BATCH_SIZE = 32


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


class OneByOne(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return torch.cat([nn.Sequential.forward(self, image) for image in input.split(1)])


def use_winograd(network: nn.Module) -> bool:
    """Only where every convolution suits it, and oneDNN has no wider instructions than NNPACK."""
    layers = getattr(network, "features", None)
    if not isinstance(layers, nn.Sequential) or torch.backends.cpu.get_cpu_capability() != "AVX2":
        return False
    convolutions = [each for each in layers.modules() if isinstance(each, nn.Conv2d)]
    shapes = {(c.kernel_size, c.stride, c.padding, c.dilation, c.groups) for c in convolutions}
    if shapes != {((3, 3), (1, 1), (1, 1), (1, 1), 1)} or not torch.backends.nnpack.is_available():
        return False
    widths = [getattr(layer, "out_channels", 0) for layer in layers]
    cut = next((index for index, width in enumerate(widths) if width >= LEAST_CHANNELS_BATCHED), len(layers))
    # On the image's three channels, the transforms cost more than they save.
    faster = [layers[0], *map(_faster, layers[1:])]
    network.features = nn.Sequential(OneByOne(*faster[:cut]), *faster[cut:])
    return True


def _faster(layer: nn.Module) -> nn.Module:
    if type(layer) is nn.Conv2d:
        return WinogradConv(layer)
    return HalvingPool() if repr(layer) == repr(nn.MaxPool2d(2)) else layer
