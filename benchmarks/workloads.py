"""What is timed, and random data of the real shapes to time it on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks import baselines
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
    baseline: Callable[..., float]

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


def questions(folder: Path, count: int) -> dict[str, Path]:
    """Questions of 22 words, the longest in VQA v1, with 1,000 answers and 12,000 words."""
    words, images, inputs = [f"w{n}" for n in range(12_000)], {}, {"data": folder, "vectors": folder}
    for side, split, size in [("train", "train2014", count), ("test", "val2014", count // 5)]:
        images[split], inputs[split] = [f"{split}/{n}" for n in range(size)], folder / split
        answers = [Annotation("what", "other", str(n % 1000), []) for n in range(size)]
        texts = [" ".join(words[n] for n in random.integers(len(words), size=22)) for _ in range(size)]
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
WORKLOADS = {
    "trophic": Workload(
        "trophic", {"connectivity": "maxdist2", "seeds": 10}, 112_768, components, baselines.trophic
    ),
    "trophic_author": Workload(
        "trophic",
        {"connectivity": "maxdist2", "seeds": 10, "backward": "author"},
        112_768,
        components,
        baselines.trophic,
    ),
    "resnet20": Workload("multipath", {}, 3_840, small_images, baselines.multipath),
    "resnet20_2": Workload("multipath", {"paths": 2}, 2_560, small_images, baselines.multipath),
    "resnet18": Workload("multipath", IMAGENET, 256, large_images, baselines.multipath),
    "highway": Workload("highway", {"layers": 10, "tokens": 22}, 2_000, questions, baselines.highway),
}
