"""Image files, and folders of them with one folder a class."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from skipbench.data.source import Source
from skipbench.data.splits import cap, save_about
from skipbench.errors import UserError

SUFFIXES = (".jpg", ".jpeg", ".png")
DECODED_AT_ONCE = 256


def open_rgb(path: Path, upright: bool = False) -> Image.Image:
    """Data sets are read as their pixels lie; a user's photograph is turned `upright` by its EXIF tag."""
    try:
        with Image.open(path) as image:
            return (ImageOps.exif_transpose(image) if upright else image).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(f"{path} is not a readable image ({error}). Replace it or delete it") from error


def read_square(path: Path, size: int, upright: bool = False) -> np.ndarray:
    """The image's central square, `size` pixels a side."""
    return np.asarray(ImageOps.fit(open_rgb(path, upright), (size, size), Image.Resampling.BILINEAR))


def list_images(folder: Path, classes: int | None) -> list[str]:
    """`split/class/file` for the first `classes` classes of `train/`, in `train/` and in `val/`."""
    names = [name for name in _visible(folder / "train") if (folder / "train" / name).is_dir()]
    if len(names) < (classes or 2):
        raise UserError(f"{folder / 'train'} has {len(names)} class folders, and {classes or 2} are needed")
    files = []
    for part in (f"{split}/{name}" for split in ("train", "val") for name in names[:classes]):
        found = [f"{part}/{file}" for file in _visible(folder / part) if file.lower().endswith(SUFFIXES)]
        if not found:
            raise UserError(
                f"{folder / part} has no images. Both train/ and val/ need one folder a class; "
                "ImageNet's flat val/ must first be sorted into folders named by WordNet id"
            )
        files += found
    return files


def _visible(folder: Path) -> list[str]:
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208  (a million Paths are slow)
    return sorted(name for name in names if not name.startswith("."))


def folder_arrays(
    out: Path, source: Source, size: int, train_images: int | None, test_images: int | None
) -> None:
    """Decodes each image once and streams it to disk, so that the set need not fit in memory."""
    classes = sorted({file.split("/")[1] for file in source.files})
    label_of = {name: label for label, name in enumerate(classes)}
    found, counts = {}, {}
    for split, part, limit in [("train", "train/", train_images), ("test", "val/", test_images)]:
        files = [file for file in source.files if file.startswith(part)]
        found[split] = len(files)
        files = [files[index] for index in cap(len(files), limit)]
        counts[split] = len(files)
        np.save(out / f"{split}_labels.npy", np.array([label_of[file.split("/")[1]] for file in files]))
        with (out / f"{split}_images.npy").open("wb") as store, ThreadPoolExecutor() as pool:
            header = {"descr": "|u1", "fortran_order": False, "shape": (len(files), size, size, 3)}
            np.lib.format.write_array_header_1_0(store, header)
            for start in range(0, len(files), DECODED_AT_ONCE):
                paths = [source.folder / file for file in files[start : start + DECODED_AT_ONCE]]
                store.writelines(
                    image.tobytes() for image in pool.map(partial(read_square, size=size), paths)
                )
    save_about(
        out, official=_has_official_counts(source.name, len(classes), **found), classes=classes, **counts
    )


def _has_official_counts(name: str, classes: int, train: int, test: int) -> bool:
    if name == "imagenette":
        return (train, test) == (9_469, 3_925)
    return test == 50 * classes and 732 * classes <= train <= 1_300 * classes
