"""The official VQA accuracy, under the rules of 2016 and of 2021.

The rules, and the spellings in `contractions.csv`, are those of github.com/GT-Vision-Lab/VQA (BSD licence).
"""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from skipbench.data.vqa import Annotation, check_ids, read_annotations, read_results
from skipbench.errors import UserError

RULES = (2016, 2021)
PUNCTUATION = ';/[]"{}()=+\\_-><@`,?!'
ARTICLES = {"a", "an", "the"}
NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
DIGITS = {"none": "0"} | {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
_rows = csv.DictReader(Path(__file__).with_name("contractions.csv").read_text(encoding="utf-8").splitlines())
CONTRACTIONS = {row["typed"]: row["becomes"] for row in _rows}
_remembered = lru_cache(maxsize=2**20)


def _clean(answer: str) -> str:
    return answer.replace("\n", " ").replace("\t", " ").strip()


@_remembered
def _punctuation(answer: str) -> str:
    in_number, result = re.search(r"\d,\d", answer), answer
    for mark in PUNCTUATION:
        if mark in answer:
            result = result.replace(
                mark, "" if in_number or f"{mark} " in answer or f" {mark}" in answer else " "
            )
    return re.sub(r"\.(?!\d)", "", result)


@_remembered
def _normalise(answer: str) -> str:
    words = (DIGITS.get(word, word) for word in _punctuation(_clean(answer)).lower().split())
    return " ".join(CONTRACTIONS.get(word, word) for word in words if word not in ARTICLES)


def consensus(prediction: str, humans: Sequence[str], rules: int) -> float:
    """min(1, matches / 3), averaged over leaving out each human answer in turn."""
    if rules == 2016:
        prediction = _normalise(prediction)
        humans = list(map(_punctuation, humans)) if len(set(humans)) > 1 else humans
    else:
        prediction, humans = _clean(prediction), list(map(_clean, humans))
        if len(set(humans)) > 1:
            prediction, humans = _normalise(prediction), list(map(_normalise, humans))
    matches, count = humans.count(prediction), len(humans)
    return (matches * min(3, matches - 1) + (count - matches) * min(3, matches)) / (3 * count)


def metric_name(annotations: Sequence[Annotation]) -> str:
    return "VQA accuracy" if any(len(each.human_answers) > 1 for each in annotations) else "exact match"


def score(predictions: Sequence[str], annotations: Sequence[Annotation], rules: int = 2016) -> dict[str, Any]:
    """In percent. A question with a single answer has no consensus, and is scored by exact match."""
    scores = [
        consensus(said, each.human_answers, rules)
        if len(each.human_answers) > 1
        else float(said == each.answer)
        for said, each in zip(predictions, annotations, strict=True)
    ]

    def by(field: str) -> dict[str, float]:
        groups = defaultdict(list)
        for each, value in zip(annotations, scores, strict=True):
            groups[getattr(each, field)].append(value)
        return {name: 100 * fmean(values) for name, values in sorted(groups.items())}

    return {
        "metric": metric_name(annotations),
        "overall": 100 * fmean(scores),
        "by_answer_type": by("answer_type"),
        "by_question_type": by("question_type"),
    }


def score_files(annotations_path: Path, results_path: Path, rules: int = 2021) -> dict[str, Any]:
    """Scores a file in the challenge's format, to two decimals as the official scorer does."""
    if rules not in RULES:
        raise UserError(f"The rules are those of 2016 or 2021, not {rules}")
    annotations, results = read_annotations(annotations_path), read_results(results_path)
    if not annotations:
        raise UserError(f"{annotations_path} holds no annotations")
    check_ids(str(results_path), [question for question, _ in results], annotations)
    scored = score([said for _, said in results], [annotations[question] for question, _ in results], rules)
    rounded = {
        key: {k: round(v, 2) for k, v in scored[key].items()} for key in scored if key.startswith("by_")
    }
    return scored | rounded | {"overall": round(scored["overall"], 2)}
