"""Image files, and folders of them with one folder a class."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from skipbench.data.source import Source
from skipbench.data.splits import cap, save_about
from skipbench.errors import UserError

DECODED_AT_ONCE = 256


def open_rgb(path: Path, upright: bool = False) -> Image.Image:
    """Data sets are read as their pixels lie; a user's photograph is turned `upright` by its EXIF tag."""
    try:
        with Image.open(path) as image:
            return _in_eight_bits(ImageOps.exif_transpose(image) if upright else image).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"{path} is not a readable image ({error}). Replace it or delete it") from error


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion of deeper greys cuts them off at 255, and does not scale them."""
    if not image.mode.startswith(("I", "F")):
        return image
    values, top = np.asarray(image), 1 if image.mode == "F" else 65_535
    if not 0 <= values.min() <= values.max() <= top:
        raise ValueError(f"its values go from {values.min()} to {values.max()}, and must lie from 0 to {top}")
    return Image.fromarray(np.rint(values * (255 / top)).astype(np.uint8))


def central_square(image: Image.Image, size: int) -> np.ndarray:
    return np.asarray(ImageOps.fit(image, (size, size), Image.Resampling.BILINEAR))


def read_square(path: Path, size: int, upright: bool = False) -> np.ndarray:
    return central_square(open_rgb(path, upright), size)


def list_images(folder: Path, classes: int | None) -> list[str]:
    """`split/class/file` for the first `classes` classes of `train/`, there and in `val/` or else `test/`."""
    tested = "test" if (folder / "test").is_dir() and not (folder / "val").is_dir() else "val"
    names, tested_names = (_class_folders(folder / split) for split in ("train", tested))
    if len(names) < (classes or 2):
        raise UserError(f"{folder / 'train'} has {len(names)} class folders, and {classes or 2} are needed")
    for name in sorted(set(tested_names) - set(names))[: classes is None]:
        raise UserError(f"{folder / tested / name} is a class that train/ lacks")
    files = []
    for part in (f"{split}/{name}" for split in ("train", tested) for name in names[:classes]):
        if not (found := [f"{part}/{file}" for file in _images_below(folder / part)]):
            raise UserError(
                f"{folder / part} has no images. Both train/ and {tested}/ need one folder a class; "
                "ImageNet's flat val/ needs Kaggle's LOC_val_solution.csv beside it, or must be sorted into "
                "folders named by WordNet id"
            )
        files += found
    return files


def _class_folders(folder: Path) -> list[str]:
    names = sorted(path.name for path in folder.glob("[!.]*/") if path.is_dir() and path.name != "__MACOSX")
    for name in names:
        if (spelled := name.encode(errors="replace").decode()) != name:
            raise UserError(f"The name of {folder / spelled} is not UTF-8. Rename it")
    return names


def _images_below(folder: Path) -> list[str]:
    """By `os.walk`, since a million Paths are slow."""
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        below = f"{parent}/"[len(str(folder)) + 1 :]
        found += [below + file for file in files if file[0] != "." and file.lower().endswith(_suffixes())]
    return sorted(found)


@cache
def _suffixes() -> tuple[str, ...]:
    """Those of the pictures that Pillow reads, and not of the films and arrays that it only names."""
    suffixes = Image.registered_extensions()
    pictures = Image.OPEN.keys() - {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
    return tuple(suffix for suffix, kind in suffixes.items() if kind in pictures)


def folder_arrays(
    out: Path,
    source: Source,
    size: int,
    train_images: int | None,
    test_images: int | None,
    upright: bool = False,
) -> None:
    """Decodes each image once and streams it to disk, so that the set need not fit in memory."""
    classes = sorted({file.split("/")[1] for file in source.files})
    label_of = {name: label for label, name in enumerate(classes)}
    found, counts = {}, {}
    for split, limit in [("train", train_images), ("test", test_images)]:
        files = [file for file in source.files if file.startswith("train/") == (split == "train")]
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
                    image.tobytes()
                    for image in pool.map(partial(read_square, size=size, upright=upright), paths)
                )
    save_about(
        out, official=_has_official_counts(source.name, len(classes), **found), classes=classes, **counts
    )


def _has_official_counts(name: str, classes: int, train: int, test: int) -> bool:
    if name == "imagenette":
        return (train, test) == (9_469, 3_925)
    return test == 50 * classes and 732 * classes <= train <= 1_300 * classes
