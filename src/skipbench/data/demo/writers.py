"""Writes each generated data set in its publisher's layout, so that the real readers read it."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from skipbench.data.demo.drawing import COLOURS, class_scene, glyph
from skipbench.data.demo.questions import write_vectors, write_vqa
from skipbench.data.demo.zipping import write_gzip


def write_emnist(folder: Path, random: np.random.Generator) -> None:
    for split, copies in [("train", 40), ("test", 10)]:
        labels = random.permutation(np.repeat(np.arange(47, dtype=np.uint8), copies))
        images = np.stack([glyph(random, label).T for label in labels])
        for kind, array in [("images-idx3", images), ("labels-idx1", labels)]:
            content = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
            write_gzip(folder / f"emnist-balanced-{split}-{kind}-ubyte.gz", content)


def write_cifar(folder: Path, random: np.random.Generator, classes: int) -> None:
    batches = {f"data_batch_{n}": 100 for n in range(1, 6)} | {"test_batch": 100}
    prefix, meta = "", "batches.meta"
    if classes == 100:
        batches, prefix, meta = {"train": 500, "test": 100}, "fine_", "meta"
    for name, count in batches.items():
        # Ten of the classes, since the demo's few steps could not learn a hundred.
        labels = (random.permutation(count) % 10 * (classes - 1) // 9).tolist()
        images = np.stack([np.asarray(class_scene(random, 32, label)) for label in labels])
        rows = images.transpose(0, 3, 1, 2).reshape(count, -1)
        (folder / name).write_bytes(pickle.dumps({"data": rows, f"{prefix}labels": labels}, protocol=4))
    names = list(COLOURS) if classes == 10 else [f"class {label}" for label in range(classes)]
    (folder / meta).write_bytes(pickle.dumps({f"{prefix}label_names": names}, protocol=4))


def write_image_folder(folder: Path, random: np.random.Generator) -> None:
    for split, copies in [("train", 32), ("val", 8)]:
        for label, name in enumerate(COLOURS):
            (folder / split / name).mkdir(parents=True, exist_ok=True)
            for copy in range(copies):
                class_scene(random, 48, label).save(folder / split / name / f"{copy}.JPEG")


WRITERS: dict[str, Callable[[Path, np.random.Generator], None]] = {
    "emnist": write_emnist,
    "cifar10": partial(write_cifar, classes=10),
    "cifar100": partial(write_cifar, classes=100),
    "imagenette": write_image_folder,
    "imagenet": write_image_folder,
    "vqa_v1": partial(write_vqa, prefix=""),
    "vqa_v2": partial(write_vqa, prefix="v2_"),
    "vectors": write_vectors,
}


def generate(folder: Path, name: str) -> None:
    WRITERS[name](folder, np.random.default_rng(0))
