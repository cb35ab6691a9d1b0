"""Times all that is not training, at a usual size and at ten times it: `python -m benchmarks.chores`.

Give words to time only the chores whose names hold them.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.workloads import photographs, random
from skipbench.data.images import folder_arrays
from skipbench.data.source import Source
from skipbench.data.vectors import read_vectors
from skipbench.report.tables import Table
from skipbench.studies.highway.text import question_splits
from skipbench.studies.trophic.projection import emnist_components

Timed = Callable[[], object]


def command(folder: Path, *arguments: str) -> Timed:
    return partial(subprocess.run, ["skipbench", *arguments], cwd=folder, check=True, capture_output=True)


def emnist(folder: Path, count: int) -> Timed:
    for name, shape in [("images", (count, 28, 28)), ("labels", (count,))]:
        header = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()
        (folder / name).write_bytes(header + random.integers(47, size=shape, dtype="u1").tobytes())
    return partial(emnist_components, folder, Source("emnist", folder, ("images", "labels") * 2, ""), 200, 0)


def images(folder: Path, count: int) -> Timed:
    files = photographs(folder, 50).files
    source = Source("imagenet", folder, files * (count // len(files)), "")
    return partial(folder_arrays, folder, source, 256, None, None)


def write_vqa(folder: Path, count: int) -> None:
    """As in the real files, ten answers a question, most of them common and some rare."""

    def write(name: str, start: str, end: str, entry: Callable[[int], dict]) -> None:
        entries = (json.dumps({"question_id": number, **entry(number)}) for number in range(count))
        (folder / name).write_text(f"{start}{','.join(entries)}{end}")

    def annotation(number: int) -> dict:
        said = [f"answer {rank}" for rank in random.zipf(1.2, 10) % 200_000]
        answers = [{"answer": a, "answer_confidence": "yes", "answer_id": n} for n, a in enumerate(said, 1)]
        kinds = {"question_type": "what", "answer_type": "other", "multiple_choice_answer": said[0]}
        return {"image_id": number // 3, **kinds, "answers": answers}

    write("annotations", '{"annotations": [', "]}", annotation)
    write(
        "questions",
        '{"questions": [',
        "]}",
        lambda n: {"image_id": n // 3, "question": f"What is {n % 9999}?"},
    )
    write("results", "[", "]", lambda n: {"answer": f"answer {n % 3000}"})


def questions(folder: Path, count: int) -> Timed:
    write_vqa(folder, count // 2)
    source = Source("vqa_v1", folder, ("questions", "annotations"), "")
    return partial(question_splits, folder, ["train2014", "val2014"], [None, None], 0, source, source)


def scoring(folder: Path, count: int) -> Timed:
    write_vqa(folder, count)
    return command(folder, "score-vqa", "annotations", "results")


def vectors(folder: Path, count: int) -> Timed:
    values = " ".join(f"{value:.5f}" for value in random.normal(size=300))
    with (folder / "vectors.txt").open("w") as file:
        file.writelines(f"w{number} {values}\n" for number in range(count))
    return partial(read_vectors, folder / "vectors.txt", [f"w{number}" for number in range(12_000)])


def report(folder: Path, count: int) -> Timed:
    """Of the published `small` scale, after an edit to one experiment."""
    shutil.copytree("results/ledger", folder / "results" / "ledger")
    command(folder, "report", "--set", "scale=small")()
    return command(
        folder, "report", "--set", "scale=small", "--set", "scales.small.multipath_cifar10.seeds=2"
    )


def start_up(folder: Path, count: int) -> Timed:
    """Twenty ResNets of different widths that take one step each, with their report."""
    tiny = {"seeds": 1, "epochs": 1, "batch_size": 8, "train_images": 8, "test_images": 8}
    configs = {f"width_{n}": {"width": 1 + n / 16} for n in range(20)}
    params = {"experiments": {"multipath_a": {"configs": configs}}, "scales": {"demo": {"multipath_a": tiny}}}
    (folder / "params.yaml").write_text(json.dumps(params | {"scale": "demo"}))
    return command(folder, "run")


CHORES: dict[str, tuple[Callable[[Path, int], Timed], int]] = {
    "Filter and project EMNIST images (a side)": (emnist, 40_000),
    "Decode JPEG images": (images, 3_000),
    "Split VQA questions": (questions, 30_000),
    "Read 300-d word vectors": (vectors, 40_000),
    "skipbench score-vqa, answers": (scoring, 100_000),
    "skipbench report, after one edit": (report, 0),
    "skipbench run, 20 networks of one step": (start_up, 0),
    "skipbench --help": (lambda folder, count: command(folder, "--help"), 0),
}


def seconds(prepare: Callable[[Path, int], Timed], count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        timed, start = prepare(Path(folder), count), time.perf_counter()
        timed()
        return time.perf_counter() - start


if __name__ == "__main__":
    chosen = {
        name: chore for name, chore in CHORES.items() if any(word in name for word in sys.argv[1:] or [""])
    }
    rows = [
        {
            "Work": name,
            "Usual size": count or None,
            "Seconds": seconds(prepare, count),
            "At ten times": seconds(prepare, 10 * count) if count else None,
        }
        for name, (prepare, count) in chosen.items()
    ]
    print(Table("", "", rows).markdown())
