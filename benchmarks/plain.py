"""What a competent user would write: eager float32, one run on all cores, a DataLoader for images."""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from loky import cpu_count
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot
from torch.utils.data import DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder

from skipbench.studies.highway.features import load_encoder
from skipbench.studies.highway.model import HighwayVQA
from skipbench.studies.highway.questions import Questions
from skipbench.studies.highway.task import design
from skipbench.studies.multipath.images import IMAGENET_COLOURS
from skipbench.studies.multipath.task import build_model
from skipbench.studies.trophic.model import TrophicNetwork
from skipbench.studies.trophic.yamadam import YamAdam

Batches = Iterable[Iterable[Tensor]]
TO_TENSOR = [transforms.ToTensor(), transforms.Normalize(*IMAGENET_COLOURS)]


class Script(NamedTuple):
    model: nn.Module
    optimizer: Any
    loss: Callable[..., Tensor]
    train: Batches
    test: Batches


def epoch(script: Script, bfloat16: bool = False, ready: Callable[[], object] = lambda: None) -> float:
    """The seconds of one epoch and its test, after a few steps that are not timed."""
    model, optimizer, loss, train, test = script
    device = next(model.parameters()).device

    def run(batches: Batches) -> None:
        for batch in batches:
            *inputs, targets = (part.to(device) for part in batch)
            with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
                value = loss(model(*inputs), targets)
            if model.training:
                optimizer.zero_grad()
                value.backward()
                optimizer.step()
        value.item()

    def train_and_test(steps: int | None) -> None:
        model.train()
        run(islice(train, steps))
        model.eval()
        with torch.no_grad():
            run(islice(test, steps))

    # On a card, a whole epoch, so that every shape has been compiled and captured.
    train_and_test(None if device.type == "cuda" else 1)
    ready()
    start = time.perf_counter()
    train_and_test(None)
    return time.perf_counter() - start


def batched(size: int, *tensors: Tensor) -> Batches:
    return list(zip(*(tensor.split(size) for tensor in tensors), strict=True))


def trophic(settings: Any, inputs: dict[str, Path], device: torch.device) -> Script:
    def split(name: str, size: int) -> Batches:
        x, y = (
            torch.from_numpy(np.load(inputs["data"] / f"{name}_{kind}.npy")) for kind in ("inputs", "labels")
        )
        return batched(size, x.to(device), one_hot(y, 47).float().to(device))

    model = TrophicNetwork(settings.widths(47), settings.connectivity).to(device)
    optimizer, loss = YamAdam(model.parameter_groups()), nn.MSELoss(reduction="sum")
    return Script(model, optimizer, loss, split("train", settings.batch_size), split("test", 1024))


class Arrays(torch.utils.data.Dataset):
    """As torchvision's CIFAR10 serves its images."""

    def __init__(self, folder: Path, split: str, transform: Callable) -> None:
        self.images, self.labels = (np.load(folder / f"{split}_{kind}.npy") for kind in ("images", "labels"))
        self.transform = transform

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), self.labels[index]


def loader(images: Any, batch_size: int, shuffle: bool = False) -> DataLoader:
    workers = {
        "num_workers": min(cpu_count(), 8),
        "multiprocessing_context": "fork",
        "persistent_workers": True,
    }
    return DataLoader(images, batch_size, shuffle, **workers)


def multipath(settings: Any, inputs: dict[str, Path], device: torch.device) -> Script:
    folder, flip = inputs["data"], transforms.RandomHorizontalFlip()
    if settings.is_cifar:
        train = Arrays(folder, "train", transforms.Compose([transforms.RandomCrop(32, 4), flip, *TO_TENSOR]))
        test = Arrays(folder, "test", transforms.Compose(TO_TENSOR))
    else:
        train, test = (
            ImageFolder(folder / split, transforms.Compose([transforms.Resize(256), *steps, *TO_TENSOR]))
            for split, steps in [
                ("train", [transforms.RandomCrop(224), flip]),
                ("val", [transforms.CenterCrop(224)]),
            ]
        )
    model = build_model(settings, 10, settings.crop).to(device)
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=1e-4)
    size = settings.batch_size
    return Script(model, optimizer, cross_entropy, loader(train, size, shuffle=True), loader(test, size))


def highway(settings: Any, inputs: dict[str, Path], device: torch.device) -> Script:
    data = Questions(settings, inputs, device)
    model = HighwayVQA(design(settings, 2048, len(data.answers)), data.vectors).to(device)
    train, test = (
        batched(settings.batch_size, side.features[side.rows, 0], side.tokens, side.targets)
        for side in (data.train, data.test)
    )
    return Script(model, torch.optim.RMSprop(model.parameters(), 3e-4), cross_entropy, train, test)


def seconds(study: str, settings: Any, inputs: dict[str, Path], barrier: Any, device: torch.device) -> float:
    script = {"trophic": trophic, "multipath": multipath, "highway": highway}[study]
    return epoch(script(settings, inputs, device), ready=barrier.wait)


@torch.no_grad()
def features(name: str, folder: Path, barrier: Any, device: torch.device) -> float:
    from timm.data import create_transform, resolve_model_data_config

    encoder = load_encoder(name, untrained=False).eval().to(device)
    batches = loader(ImageFolder(folder, create_transform(**resolve_model_data_config(encoder))), 32)
    encoder(next(iter(batches))[0].to(device)).cpu()
    barrier.wait()
    start = time.perf_counter()
    torch.cat([encoder(images.to(device)).cpu() for images, _ in batches])
    return time.perf_counter() - start
