"""The VQA data sets' question and annotation files, v1 and v2."""

import json
import reprlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skipbench.errors import UserError

KINDS = {int: "a whole number", str: "text", list: "a list"}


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
        cause = ". It has one value after another, as JSON Lines does; join them in one list, [a, b]"
        raise UserError(
            f"Could not read {path} as JSON: {error}{cause * ('Extra data' in str(error))}"
        ) from error


def _field(entry: Any, name: str, kind: type) -> Any:
    if type(entry) is not dict or type(value := entry.get(name)) is not kind:
        raise ValueError(f"'{name}' is missing or not {KINDS[kind]} in {reprlib.repr(entry)}")
    return value


def read_annotations(path: Path) -> dict[int, Annotation]:
    try:
        entries = _field(read_json(path), "annotations", list)
        annotations = {
            _field(entry, "question_id", int): Annotation(
                _field(entry, "question_type", str),
                _field(entry, "answer_type", str),
                _field(entry, "multiple_choice_answer", str),
                [_field(human, "answer", str) for human in _field(entry, "answers", list)],
            )
            for entry in entries
        }
    except ValueError as error:
        raise UserError(f"{path} is not a VQA annotation file: {error}") from error
    check_ids(str(path), [entry["question_id"] for entry in entries], annotations)
    return annotations


def read_questions(path: Path, split: str, annotations_path: Path | None = None) -> list[Question]:
    """Questions in order of id, joined to their annotations by id: the two files' orders may differ."""
    annotations = read_annotations(annotations_path) if annotations_path else {}
    try:
        questions = [
            Question(
                _field(entry, "question_id", int),
                f"{split}/COCO_{split}_{_field(entry, 'image_id', int):012d}.jpg",
                _field(entry, "question", str),
                entry.get("multiple_choices"),
                annotations.get(entry["question_id"]),
            )
            for entry in _field(read_json(path), "questions", list)
        ]
    except ValueError as error:
        raise UserError(f"{path} is not a VQA question file: {error}") from error
    ids = [question.id for question in questions]
    check_ids(str(path), ids, annotations if annotations_path else ids)
    return sorted(questions, key=lambda question: question.id)


def read_results(path: Path) -> list[tuple[int, str]]:
    """The challenge's result format."""
    if not isinstance(entries := read_json(path), list):
        raise UserError(f"{path} must be a JSON list of {{question_id, answer}}")
    try:
        return [(_field(entry, "question_id", int), _field(entry, "answer", str)) for entry in entries]
    except ValueError as error:
        raise UserError(f"{path} is not a VQA result file: {error}") from error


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
