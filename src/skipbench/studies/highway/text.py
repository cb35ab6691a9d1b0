"""Questions as token ids, with the vocabulary and the word vectors that go with them."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from skipbench.data.source import Source
from skipbench.data.splits import cap, save_about
from skipbench.data.vectors import read_vectors
from skipbench.data.vqa import Annotation, Question, read_questions
from skipbench.errors import UserError
from skipbench.files import write_json

PADDING, UNKNOWN = "<pad>", "<unknown>"
OFFICIAL_COUNTS = {
    "vqa_v1": {"train2014": 248_349, "val2014": 121_512, "test2015": 244_302},
    "vqa_v2": {"train2014": 443_757, "val2014": 214_354, "test2015": 447_793},
}


def tokenise(text: str) -> list[str]:
    typed = unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return re.findall(r"'?\w+", typed.lower())


def most_frequent(items: Iterable[str]) -> list[tuple[str, int]]:
    """Ties go by spelling, so that the order of a file decides nothing."""
    return sorted(Counter(items).items(), key=lambda pair: (-pair[1], pair[0]))


def images_of(questions: Iterable[Question]) -> list[str]:
    return sorted({question.image for question in questions})


def read_split(source: Source, split: str, most_images: int | None) -> tuple[list[Question], bool]:
    """The questions about at most so many images, and whether the file has the official count."""
    questions = read_questions(source.paths[0], split, *source.paths[1:])
    if not questions:
        raise UserError(f"{source.paths[0]} holds no questions")
    images = images_of(questions)
    kept = {images[index] for index in cap(len(images), most_images)}
    return [q for q in questions if q.image in kept], len(questions) == OFFICIAL_COUNTS[source.name][split]


def question_splits(
    out: Path, splits: list[str], limits: list[int | None], holdout: float, *sources: Source
) -> None:
    """The last split is the one tested; the others train, less the images held out of them."""
    parts, official = zip(*map(read_split, sources, splits, limits), strict=True)
    pool = [question for part in parts[:-1] for question in part]
    images = images_of(pool)
    held = {images[index] for index in cap(len(images), round(holdout * len(images)))}
    content = {
        "train": [question for question in pool if question.image not in held],
        "holdout": [question for question in pool if question.image in held],
        "test": parts[-1],
    }
    if holdout and not held:
        raise UserError(f"holdout: {holdout} of {len(images)} training images is none")
    for name, questions in content.items():
        save_questions(out / f"{name}.json", questions)
    words = sorted({word for question in content["train"] for word in tokenise(question.text)})
    write_json(out / "vocabulary.json", [PADDING, UNKNOWN, *words], indent=None)
    write_json(out / "images.json", dict(zip(splits, map(images_of, parts), strict=True)), indent=None)
    save_about(out, official=all(official), train=len(content["train"]), test=len(content["test"]))


def save_questions(path: Path, questions: list[Question]) -> None:
    rows = [
        [q.id, q.image, q.text, q.choices, q.annotation and [*vars(q.annotation).values()]] for q in questions
    ]
    write_json(path, rows, indent=None)


def load_questions(path: Path) -> list[Question]:
    """An ensemble's members share one list, which at full size takes half a gigabyte."""
    return _questions_in(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _questions_in(path: Path, modified: int) -> list[Question]:
    rows = json.loads(path.read_bytes())
    return [Question(row[0], row[1], row[2], row[3], row[4] and Annotation(*row[4])) for row in rows]


def word_vectors(out: Path, source: Source, vocabulary: list[str]) -> None:
    """A row a word, zero where the file has none. Scaled to a common size, since the files' sizes differ."""
    found = read_vectors(source.paths[0], vocabulary[2:])
    stacked = np.stack(list(found.values()))
    if not np.isfinite(stacked).all() or not stacked.any():
        raise UserError(f"The vectors in {source.paths[0]} are all zero, or not finite")
    rows = np.stack([found.get(word, np.zeros_like(stacked[0])) for word in vocabulary])
    np.save(out / "vectors.npy", rows / np.sqrt(np.mean(stacked**2)))
    write_json(out / "about.json", {"coverage": 100 * len(found) / (len(vocabulary) - 2)})
