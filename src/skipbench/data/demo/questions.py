"""Questions about the demo's scenes, and vectors for their words, as the real files have them."""

import re
from pathlib import Path

import numpy as np

from skipbench.data.demo.drawing import COLOURS, CORNERS, scene
from skipbench.data.demo.zipping import write_gzip
from skipbench.files import write_json

IMAGES = {"train2014": 240, "val2014": 60, "test2015": 20}
USED_COLOURS = list(COLOURS)[:4]
ANSWERS = ["yes", "no", "1", "2", "3", "4", *USED_COLOURS, *CORNERS]
CHOICES = [*ANSWERS, *list(COLOURS)[4:9]]


def _ask(colour: str, shape: str, count: int, guess: str) -> list[tuple[str, str, str, str]]:
    """Each question's text, type, answer type and answer."""
    return [
        (f"What color is the {shape}?", "what color is the", "other", colour),
        ("What shape is in the picture?", "what", "other", shape),
        ("How many shapes are there?", "how many", "number", str(count)),
        (f"Is the {shape} {guess}?", "is the", "yes/no", "yes" if guess == colour else "no"),
    ]


def write_vqa(folder: Path, random: np.random.Generator, prefix: str) -> None:
    for number, (split, images) in enumerate(IMAGES.items()):
        (folder / split).mkdir(exist_ok=True)
        questions: list[dict] = []
        annotations = []
        for image_id in range(1000 * number, 1000 * number + images):
            colour, other = map(str, random.choice(USED_COLOURS, 2, replace=False))
            shape, count = str(random.choice(list(CORNERS))), int(random.integers(1, 5))
            scene(random, 48, colour, shape, count).save(folder / split / f"COCO_{split}_{image_id:012}.jpg")
            asked = _ask(colour, shape, count, colour if random.random() < 0.6 else other)
            for index, (text, question_type, answer_type, answer) in enumerate(asked):
                ids = {"image_id": image_id, "question_id": 10 * image_id + index}
                said = [answer] * 8 + random.choice(ANSWERS, 2).tolist()
                questions.append({**ids, "question": text})
                annotations.append(
                    {
                        **ids,
                        "question_type": question_type,
                        "answer_type": answer_type,
                        "multiple_choice_answer": answer,
                        "answers": [{"answer": word, "answer_id": n} for n, word in enumerate(said, 1)],
                    }
                )
        with_choices = [{**question, "multiple_choices": CHOICES} for question in questions]
        files = {
            f"OpenEnded_mscoco_{split}_questions": {"questions": questions},
            f"MultipleChoice_mscoco_{split}_questions": {"questions": with_choices},
        }
        if split != "test2015":
            files[f"mscoco_{split}_annotations"] = {"annotations": annotations}
        for name, content in files.items():
            write_json(folder / f"{prefix}{name}.json", {"data_subtype": split, **content}, indent=None)


def write_vectors(folder: Path, random: np.random.Generator) -> None:
    texts = " ".join(text for text, *_ in _ask("", "", 0, ""))
    words = sorted({*re.findall(r"\w+", texts.lower()), *USED_COLOURS, *CORNERS})

    def as_text(size: int) -> str:
        rows = random.normal(0, 0.4, (len(words), size))
        return "".join(
            f"{w} {' '.join(f'{x:.4f}' for x in row)}\n" for w, row in zip(words, rows, strict=True)
        )

    header = f"{len(words)} 300\n"
    binary = b"".join(f"{w} ".encode() + random.normal(0, 0.4, 300).astype("<f4").tobytes() for w in words)
    for size in (50, 300):
        (folder / f"glove.6B.{size}d.txt").write_bytes(as_text(size).encode())
    write_gzip(folder / "numberbatch-en-19.08.txt.gz", (header + as_text(300)).encode())
    write_gzip(folder / "word2vec-google-news-300.gz", header.encode() + binary)
