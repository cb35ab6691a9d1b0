"""The VQA data sets' question and annotation files, v1 and v2."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skipbench.errors import UserError


@dataclass(frozen=True)
class Annotation:
    question_type: str
    answer_type: str
    answer: str
    human_answers: list[str]


@dataclass(frozen=True)
class Question:
    id: int
    image: str
    text: str
    choices: list[str] | None
    annotation: Annotation | None


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"Could not read {path} as JSON: {error}") from error


def read_annotations(path: Path) -> dict[int, Annotation]:
    try:
        entries = read_json(path)["annotations"]
        annotations = {
            entry["question_id"]: Annotation(
                entry["question_type"],
                entry["answer_type"],
                entry["multiple_choice_answer"],
                [human["answer"] for human in entry["answers"]],
            )
            for entry in entries
        }
    except (KeyError, TypeError) as error:
        raise UserError(f"{path} is not a VQA annotation file: no field {error}") from error
    check_ids(str(path), [entry["question_id"] for entry in entries], annotations)
    return annotations


def read_questions(path: Path, split: str, annotations_path: Path | None = None) -> list[Question]:
    """Questions in order of id, joined to their annotations by id: the two files' orders may differ."""
    annotations = read_annotations(annotations_path) if annotations_path else {}
    try:
        questions = [
            Question(
                entry["question_id"],
                f"{split}/COCO_{split}_{entry['image_id']:012d}.jpg",
                entry["question"],
                entry.get("multiple_choices"),
                annotations.get(entry["question_id"]),
            )
            for entry in read_json(path)["questions"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not a VQA question file: bad or missing field {error}") from error
    ids = [question.id for question in questions]
    check_ids(str(path), ids, annotations if annotations_path else ids)
    return sorted(questions, key=lambda question: question.id)


def check_ids(what: str, given: Iterable[int], expected: Iterable[int]) -> None:
    counts, wanted = Counter(given), set(expected)
    faults = {
        "missing": wanted - counts.keys(),
        "extra": counts.keys() - wanted,
        "repeated": {question_id for question_id, count in counts.items() if count > 1},
    }
    lines = [
        f"  {len(ids):,} {fault}: {str(sorted(ids, key=str)[:10])[1:-1]}{', ...' * (len(ids) > 10)}"
        for fault, ids in faults.items()
        if ids
    ]
    if lines:
        raise UserError("\n".join([f"The question ids of {what} do not match the annotations':", *lines]))
