"""Image features from any timm encoder, under that encoder's own preprocessing."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from skipbench.data.images import open_rgb
from skipbench.data.source import Source
from skipbench.errors import UserError
from skipbench.execution.encoding import Encoder
from skipbench.execution.processes import run_apart
from skipbench.files import write_text
from skipbench.training.seeds import seeded

STAND_IN = "test_resnet"
IMAGES_BETWEEN_SAVES = 512
VIEWS = {"centre": 1, "flipped": 2, "ten": 10}


def load_encoder(name: str, untrained: bool, weights: bool = True) -> nn.Module:
    """The encoder without its classifier; or, for the demo, a tiny random one seeded by its name."""
    import timm  # Takes seconds, and is not needed once the features are stored.

    if untrained:
        with seeded(0, name):
            small = {"input_size": (3, 32, 32)}
            return timm.create_model(
                STAND_IN, num_classes=0, pretrained_cfg_overlay=small, zero_init_last=False
            )
    try:
        return timm.create_model(name, pretrained=weights, num_classes=0)
    except Exception as error:  # The hub's client has many kinds, and they change with its version.
        raise UserError(f"Could not load the encoder '{name}' through timm: {error}") from error


@cache
def encoded_size(name: str, untrained: bool) -> int:
    with torch.device("meta"):
        network: Any = load_encoder(name, untrained, weights=False)
    return network.head_hidden_size


def preprocessing(network: nn.Module, crops: str) -> Callable[[Image.Image], Tensor]:
    """From an image to its views. The first view is always the centre crop."""
    from timm.data import create_transform, resolve_model_data_config
    from torchvision.transforms import CenterCrop, Compose
    from torchvision.transforms.functional import five_crop

    config = resolve_model_data_config(network)
    whole = create_transform(**config)
    uncropped = Compose([step for step in whole.transforms if not isinstance(step, CenterCrop)])

    def views(image: Image.Image) -> Tensor:
        if crops == "centre":
            return whole(image)[None]
        corners = five_crop(uncropped(image), list(config["input_size"][1:]))[:4] if crops == "ten" else ()
        upright = torch.stack([whole(image), *corners])
        return torch.cat([upright, upright.flip(-1)])

    return views


def encoder(name: str, untrained: bool, crops: str, device: torch.device, images: int) -> Encoder:
    network = load_encoder(name, untrained).eval()
    return Encoder(network, preprocessing(network, crops), open_rgb, VIEWS[crops], images, device)


def image_features(out: Path, images: Source, name: str, untrained: bool, crops: str, device: str) -> None:
    """In a process of its own, which gives its memory back; unless it is the demo's work of a moment."""
    work = partial(extract, out, images, name, untrained, crops)
    if untrained and device == "cpu":
        work(torch.device(device))
    else:
        run_apart(work, device)


def extract(out: Path, images: Source, name: str, untrained: bool, crops: str, device: torch.device) -> None:
    """Writes `features.npy`, [image, view, feature], going on from where an earlier try stopped."""
    paths, counter = images.paths, out / "done"
    encode = encoder(name, untrained, crops, device, len(paths))
    done = int(counter.read_text()) if counter.exists() else 0
    shape = (len(paths), *encode(paths[:1]).shape[1:])
    with (out / "features.npy").open("r+b" if done else "wb") as store:
        np.lib.format.write_array_header_1_0(store, {"descr": "<f4", "fortran_order": False, "shape": shape})
        store.seek(4 * done * shape[1] * shape[2], os.SEEK_CUR)
        for start in range(done, len(paths), IMAGES_BETWEEN_SAVES):
            chunk = paths[start : start + IMAGES_BETWEEN_SAVES]
            store.write(encode(chunk).tobytes())
            store.flush()
            os.fsync(store.fileno())
            write_text(counter, str(start + len(chunk)))
            if not untrained:
                print(f"Features from {name}: {start + len(chunk):,} of {len(paths):,} images", flush=True)
