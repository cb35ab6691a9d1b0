"""Writes files with the counts and shapes of all of VQA v1 and its word vectors, and with random content."""

import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.workloads import question_texts, random
from skipbench.data import catalog
from skipbench.data.source import Source
from skipbench.studies.highway.features import VIEWS, encoded_size
from skipbench.studies.highway.text import OFFICIAL_COUNTS

WORDS = [f"w{number}" for number in range(12_000)]
TEXT_VECTORS = {"glove.6B.300d.txt": 400_000, "numberbatch-en-19.08.txt": 516_782}
WORD2VEC_WORDS, VECTOR_SIZE, ROWS_AT_ONCE = 3_000_000, 300, 1_000


def write_raw(raw: Path) -> None:
    for split in ("train2014", "val2014"):
        _write_images(raw / "vqa_v1" / split, split)
        _write_questions(raw / "vqa_v1", split)
    _write_vectors(raw / "vectors")


def _write_images(folder: Path, split: str) -> None:
    """Each is one pixel: it is their number that a job's checks feel."""
    folder.mkdir(parents=True)
    Image.new("RGB", (1, 1)).save(picture := io.BytesIO(), "JPEG")
    for number in range(catalog.COCO_IMAGES[split]):
        (folder / f"COCO_{split}_{number:012d}.jpg").write_bytes(picture.getvalue())


def _write_questions(folder: Path, split: str) -> None:
    count = OFFICIAL_COUNTS["vqa_v1"][split]
    texts, ranks = question_texts(count, WORDS), (random.zipf(1.3, (count, 18)) % 100_000).tolist()
    asked = [{"question_id": n, "image_id": n // 3, "question": text} for n, text in enumerate(texts)]
    annotations = (
        {
            "question_id": n,
            "question_type": "what",
            "answer_type": "other",
            "multiple_choice_answer": f"answer {said[0]}",
            "answers": [
                {"answer": f"answer {x}", "answer_confidence": "yes", "answer_id": 1} for x in said[:10]
            ],
        }
        for n, said in enumerate(ranks)
    )
    choices = (
        each | {"multiple_choices": [f"answer {x}" for x in said]}
        for each, said in zip(asked, ranks, strict=True)
    )
    files = [*catalog.questions("vqa_v1", split), catalog.questions("vqa_v1", split, multiple_choice=True)[0]]
    for wanted, entries in zip(files, (asked, annotations, choices), strict=True):
        key = "annotations" if entries is annotations else "questions"
        (folder / wanted.names[0]).write_text(f'{{"{key}": [{",".join(map(json.dumps, entries))}]}}')


def _write_vectors(folder: Path) -> None:
    folder.mkdir()
    vectors = random.normal(size=(ROWS_AT_ONCE, VECTOR_SIZE)).astype("<f4")
    lines = [" ".join(f"{value:.4f}" for value in row) for row in vectors]
    for name, count in TEXT_VECTORS.items():
        with (folder / name).open("w") as file:
            file.writelines(f"w{n} {lines[n % ROWS_AT_ONCE]}\n" for n in range(count))
    with (folder / "GoogleNews-vectors-negative300.bin").open("wb") as file:
        file.write(b"%d %d\n" % (WORD2VEC_WORDS, VECTOR_SIZE))
        file.writelines(b"w%d " % n + vectors[n % ROWS_AT_ONCE].tobytes() for n in range(WORD2VEC_WORDS))


def random_features(out: Path, images: Source, name: str, untrained: bool, crops: str, device: str) -> None:
    """In place of the encoder, whose speed is the main benchmark's to time."""
    shape = len(images.files), VIEWS[crops], encoded_size(name, untrained)
    block = random.random((ROWS_AT_ONCE, *shape[1:]), "f4")
    with (out / "features.npy").open("wb") as store:
        np.lib.format.write_array_header_1_0(store, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for start in range(0, shape[0], ROWS_AT_ONCE):
            store.write(block[: shape[0] - start].tobytes())
