"""CIFAR-10 and CIFAR-100, from the Python pickles."""

import codecs
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from skipbench.data.source import Source
from skipbench.data.splits import cap, save_about
from skipbench.errors import UserError
from skipbench.hashing import hash_file

# Training files, then the test file and the class names. The md5s are those that torchvision lists.
FILES = {
    "cifar10": {
        "data_batch_1": "c99cafc152244af753f735de768cd75f",
        "data_batch_2": "d4bba439e000b95fd0a9bffe97cbabec",
        "data_batch_3": "54ebc095f3ab1f0389bbae665268c751",
        "data_batch_4": "634d18415352ddfa80567beed471001a",
        "data_batch_5": "482c414d41f54cd18b22e5b47cb7c3cb",
        "test_batch": "40351d587109b95175f43aff81a1287e",
        "batches.meta": "5ff9c542aee3614f3951f8cda6e48888",
    },
    "cifar100": {
        "train": "16019d7e3df5f24257cddd939b257f8d",
        "test": "f0ef6b0ae62326f3e7ffdfab6717acfc",
        "meta": "7973b15100ade9c7d40fb424638fde48",
    },
}


class _ArraysOnly(pickle.Unpickler):
    """A pickle may name any function to call; this one allows only what builds an array."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("_codecs", "encode"):
            return codecs.encode
        if module.split(".")[0] == "numpy" and name in {"_reconstruct", "_frombuffer", "ndarray", "dtype"}:
            return super().find_class(module.replace("numpy.core", "numpy._core"), name)
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")


def _text(name: str | bytes) -> str:
    """A copy that Python 3 loaded and saved again has bytes for its names."""
    return name.decode() if isinstance(name, bytes) else name


def _read(path: Path, *fields: str) -> list[Any]:
    """The named fields, which CIFAR-100 prefixes with `fine_`."""
    try:
        with path.open("rb") as file:
            content = _ArraysOnly(file, encoding="latin1").load()
        content = {_text(key): value for key, value in content.items()}
        return [content[field if field in content else f"fine_{field}"] for field in fields]
    except (pickle.UnpicklingError, AttributeError, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not a CIFAR file ({error}). Delete it to get it again") from error


def read_batches(paths: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    """Images as [image, row, column, colour] bytes, and labels."""
    rows, labels = zip(*(_read(path, "data", "labels") for path in paths), strict=True)
    return np.concatenate(rows).reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), np.concatenate(labels)


def cifar_arrays(out: Path, source: Source, train_images: int | None, test_images: int | None) -> None:
    *train, test, meta = source.paths
    counts = {}
    for split, paths, limit in [("train", train, train_images), ("test", [test], test_images)]:
        images, labels = read_batches(paths)
        kept = cap(len(labels), limit)
        np.save(out / f"{split}_images.npy", np.ascontiguousarray(images[kept]))
        np.save(out / f"{split}_labels.npy", labels[kept].astype(np.int64))
        counts[split] = len(kept)
    official = [hash_file(path, "md5") for path in source.paths] == list(FILES[source.name].values())
    save_about(out, official=official, classes=[*map(_text, _read(meta, "label_names")[0])], **counts)
