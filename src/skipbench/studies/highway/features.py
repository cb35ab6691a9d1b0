"""Image features from any timm encoder, under that encoder's own preprocessing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from loky import cpu_count
from PIL import Image
from torch import Tensor, nn

from skipbench.data.images import open_rgb
from skipbench.data.source import Source
from skipbench.errors import UserError
from skipbench.files import write_text
from skipbench.training.process import configure
from skipbench.training.seeds import seeded

STAND_IN = "test_resnet"
IMAGES_BETWEEN_SAVES = 256


def load_encoder(name: str, untrained: bool) -> nn.Module:
    """The encoder without its classifier; or, for the demo, a tiny random one seeded by its name."""
    import timm  # Takes seconds, and is not needed once the features are stored.

    if untrained:
        with seeded(0, name):
            small = {"input_size": (3, 32, 32)}
            return timm.create_model(
                STAND_IN, num_classes=0, pretrained_cfg_overlay=small, zero_init_last=False
            )
    try:
        return timm.create_model(name, pretrained=True, num_classes=0)
    except Exception as error:  # The hub's client has many kinds, and they change with its version.
        raise UserError(f"Could not load the encoder '{name}' through timm: {error}") from error


def preprocessing(encoder: nn.Module, crops: str) -> Callable[[Image.Image], Tensor]:
    """From an image to its views. The first view is always the centre crop."""
    from timm.data import create_transform, resolve_model_data_config
    from torchvision.transforms import CenterCrop, Compose
    from torchvision.transforms.functional import five_crop

    config = resolve_model_data_config(encoder)
    whole = create_transform(**config)
    uncropped = Compose([step for step in whole.transforms if not isinstance(step, CenterCrop)])

    def views(image: Image.Image) -> Tensor:
        if crops == "centre":
            return whole(image)[None]
        corners = five_crop(uncropped(image), list(config["input_size"][1:]))[:4] if crops == "ten" else ()
        upright = torch.stack([whole(image), *corners])
        return torch.cat([upright, upright.flip(-1)])

    return views


def image_features(
    out: Path, images: Source, name: str, untrained: bool, crops: str, device_type: str
) -> None:
    """Writes `features.npy`, [image, view, feature], going on from where an earlier try stopped."""
    device = torch.device(device_type, 0) if device_type == "cuda" else torch.device(device_type)
    configure(device)
    encoder = load_encoder(name, untrained).eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    views = preprocessing(encoder, crops)

    @torch.inference_mode()
    def encode(paths: list[Path]) -> np.ndarray:
        batch = torch.stack([views(open_rgb(path)) for path in paths]).to(device)
        features = encoder(batch.flatten(0, 1).contiguous(memory_format=torch.channels_last))
        return features.unflatten(0, batch.shape[:2]).cpu().numpy()

    paths, counter = images.paths, out / "done"
    done = int(counter.read_text()) if counter.exists() else 0
    shape = (len(paths), *encode(paths[:1]).shape[1:])
    store = np.lib.format.open_memmap(out / "features.npy", "r+" if done else "w+", np.float32, shape)
    batch_size = max(1, (64 if device.type == "cuda" else 8) // shape[1])
    # One single-threaded batch a core: faster than sharing each batch, and the same at any core count.
    with ThreadPoolExecutor(min(cpu_count(), 8) if device.type == "cuda" else cpu_count()) as pool:
        for start in range(done, len(paths), IMAGES_BETWEEN_SAVES):
            chunk = paths[start : start + IMAGES_BETWEEN_SAVES]
            batches = [chunk[first : first + batch_size] for first in range(0, len(chunk), batch_size)]
            store[start : start + len(chunk)] = np.concatenate(list(pool.map(encode, batches)))
            store.flush()
            write_text(counter, str(start + len(chunk)))
            if not untrained:
                print(f"Features from {name}: {start + len(chunk):,} of {len(paths):,} images", flush=True)
