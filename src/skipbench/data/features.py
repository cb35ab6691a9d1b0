"""Image features that were made elsewhere: the ready-made VGG ones, or a user's own."""

import zipfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from skipbench.data.source import Source
from skipbench.data.vqa import read_json
from skipbench.errors import UserError

READY_MADE_SIZE = 4096
ROWS_AT_ONCE = 4096
DAMAGE = (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error)


def coco_id(file: str) -> int:
    """As in COCO_val2014_000000391895.jpg."""
    return int(file.removesuffix(".jpg").rpartition("_")[2])


def read_ready_made(matrix: Path, listing: Path) -> tuple[list[int], np.ndarray]:
    """The matrix has a column an image, and the listing says which by its `imgid`, whatever its order."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        by_column = {image["imgid"]: coco_id(image["filename"]) for image in read_json(listing)["images"]}
        rows = loadmat(matrix)["feats"].T
        if sorted(by_column) != list(range(len(rows))):
            raise ValueError(f"{listing.name} lists other columns than its {len(rows):,}")
    except (*DAMAGE, MatReadError) as error:
        raise UserError(
            f"{matrix} is not the ready-made features ({error}). Delete {matrix.parent} to get them again"
        ) from error
    return [by_column[column] for column in range(len(rows))], rows


def read_own(path: Path) -> tuple[list[int], np.ndarray]:
    try:
        with np.load(path) as arrays:
            ids, rows = arrays["ids"], arrays["rows"]
        if ids.ndim != 1 or ids.dtype.kind not in "iu":
            raise ValueError(f"its ids are {ids.dtype}, {list(ids.shape)}")
        if rows.ndim != 2 or len(rows) != len(ids) or rows.dtype.kind not in "fiu" or not rows.size:
            raise ValueError(f"it has {len(ids):,} ids, and its rows are {rows.dtype}, {list(rows.shape)}")
    except DAMAGE as error:
        raise UserError(
            f"{path} must hold `ids`, COCO's whole numbers, and `rows`, [image, feature]: {error}"
        ) from error
    return ids.tolist(), rows


def own_size(path: Path) -> int | None:
    """From the header alone. None if the file is not as it should be, which reading it will explain."""
    try:
        with zipfile.ZipFile(path) as arrays, arrays.open("rows.npy") as rows:
            np.lib.format.read_magic(rows)
            _, size = np.lib.format.read_array_header_1_0(rows)[0]
            return size
    except DAMAGE:
        return None


def stored_features(out: Path, source: Source, images: list[str]) -> None:
    """Writes `features.npy`, [image, one view, feature], for the images in their order."""
    path, *listing = source.paths
    ids, rows = read_ready_made(path, *listing) if listing else read_own(path)
    row_of = {image: row for row, image in enumerate(ids)}
    if len(row_of) < len(ids):
        raise UserError(f"{path} has more than one row for the image {Counter(ids).most_common(1)[0][0]}")
    if absent := [image for image in map(coco_id, images) if image not in row_of]:
        raise UserError(f"{path} lacks {len(absent):,} of the questions' images, such as {absent[0]}")
    wanted = [row_of[coco_id(image)] for image in images]
    # Not through a memory map, which a full disk would answer by killing the process.
    with (out / "features.npy").open("wb") as store:
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(wanted), 1, rows.shape[1])}
        np.lib.format.write_array_header_1_0(store, header)
        for start in range(0, len(wanted), ROWS_AT_ONCE):
            part = rows[wanted[start : start + ROWS_AT_ONCE]].astype("<f4")
            for faulty in np.flatnonzero(~np.isfinite(part).all(1))[:1]:
                raise UserError(
                    f"{path} has values that are not finite for the image {ids[wanted[start + faulty]]}"
                )
            store.write(part.tobytes())
