"""What is timed, and random data of the real shapes to time it on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from skipbench.data.images import folder_arrays, list_images
from skipbench.data.source import Source
from skipbench.data.splits import save_about
from skipbench.data.vqa import Annotation, Question
from skipbench.files import write_json
from skipbench.studies.highway.text import save_questions
from skipbench.studies.registry import STUDIES

random = np.random.default_rng(0)


@dataclass(frozen=True)
class Workload:
    """`make(folder, count)` writes so many training samples and some to test, and returns a task's inputs."""

    study: str
    values: dict[str, Any]
    samples: int
    make: Callable[[Path, int], dict[str, Path]]

    @property
    def settings(self) -> Any:
        return STUDIES[self.study].settings(**self.values)


def arrays(folder: Path, count: int, name: str, draw: Callable[[int], np.ndarray], classes: int) -> None:
    for split, size in [("train", count), ("test", count // 5)]:
        np.save(folder / f"{split}_{name}.npy", draw(size))
        np.save(folder / f"{split}_labels.npy", random.integers(classes, size=size))


def components(folder: Path, count: int) -> dict[str, Path]:
    arrays(folder, count, "inputs", lambda size: random.normal(0, 0.5, (size, 200)).astype("f4"), 47)
    save_about(folder, official=False, train=count, test=count // 5, classes=47, pixels=784)
    return {"data": folder}


def small_images(folder: Path, count: int) -> dict[str, Path]:
    arrays(folder, count, "images", lambda size: random.integers(256, size=(size, 32, 32, 3), dtype="u1"), 10)
    save_about(folder, official=False, train=count, test=count // 5, classes=list("0123456789"))
    return {"data": folder}


def photographs(folder: Path, count: int) -> Source:
    """JPEG files of ImageNet's usual 500 by 375 pixels, and about its usual 110 kB."""
    for split, size in [("train", count), ("val", count // 5)]:
        for number in range(size):
            path = folder / split / str(number % 10) / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            coarse = Image.fromarray(random.integers(256, size=(125, 167, 3), dtype="u1"))
            coarse.resize((500, 375)).save(path, quality=90)
    return Source("imagenet", folder, tuple(list_images(folder, None)), "")


def large_images(folder: Path, count: int) -> dict[str, Path]:
    folder_arrays(folder, photographs(folder, count), 256, None, None)
    return {"data": folder}


def question_texts(count: int, words: list[str]) -> list[str]:
    """As in VQA v1, of about six words, and the longest of 22."""
    lengths = [22, *(3 + random.poisson(3.2, count - 1))]
    return [" ".join(words[n] for n in random.integers(len(words), size=length)) for length in lengths]


def questions(folder: Path, count: int) -> dict[str, Path]:
    """With 1,000 answers and 12,000 words."""
    words, images, inputs = [f"w{n}" for n in range(12_000)], {}, {"data": folder, "vectors": folder}
    for side, split, size in [("train", "train2014", count), ("test", "val2014", count // 5)]:
        images[split], inputs[split] = [f"{split}/{n}" for n in range(size)], folder / split
        answers = [Annotation("what", "other", str(n % 1000), []) for n in range(size)]
        texts = question_texts(size, words)
        asked = map(Question, range(size), images[split], texts, [None] * size, answers)
        save_questions(folder / f"{side}.json", list(asked))
        inputs[split].mkdir()
        np.save(inputs[split] / "features.npy", random.random((size, 1, 2048), "f4"))
    np.save(folder / "vectors.npy", random.normal(size=(len(words) + 2, 300)).astype("f4"))
    files = {"holdout": [], "images": images, "vocabulary": ["<pad>", "<unknown>", *words]}
    for name, content in files.items():
        write_json(folder / f"{name}.json", content)
    return inputs


IMAGENET = {"dataset": "imagenet", "network": "resnet18", "batch_size": 64}
MAXDIST2 = {"connectivity": "maxdist2", "seeds": 10, "steps_per_epoch": 600}
DEEP = {"fusion": "once", "layers": 50, "width_scale": 0.25, "batch_size": 128}
WORKLOADS = {
    "resnet20": Workload("multipath", {}, 1_920, small_images),
    "highway": Workload("highway", {"layers": 10}, 1_500, questions),
    "resnet20_2": Workload("multipath", {"paths": 2}, 1_280, small_images),
    "trophic": Workload("trophic", MAXDIST2, 38_400, components),
    "trophic_author": Workload("trophic", MAXDIST2 | {"backward": "author"}, 38_400, components),
    "resnet18": Workload("multipath", IMAGENET, 128, large_images),
    # Sizes that nothing was tuned to.
    "basecnn": Workload("multipath", {"network": "basecnn"}, 1_920, small_images),
    "resnet110": Workload("multipath", {"network": "resnet110"}, 384, small_images),
    "highway_50": Workload("highway", DEEP, 1_280, questions),
    "highway_4096": Workload("highway", {"layers": 3, "width": 2}, 1_500, questions),
}
