"""Word vectors: GloVe's and Numberbatch's text, and word2vec's binary. Only the wanted words are kept."""

import gzip
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from skipbench.errors import UserError

Vectors = Iterator[tuple[bytes, np.ndarray]]


def read_vectors(path: Path, words: Collection[str]) -> dict[str, np.ndarray]:
    wanted = {word.encode() for word in words}
    reader = _binary if "word2vec" in path.name or ".bin" in path.suffixes else _text
    found: dict[str, np.ndarray] = {}
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for word, vector in reader(file, wanted):  # type: ignore[arg-type]
                found.setdefault(word.decode(), vector)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise UserError(f"{path} is not a whole file of word vectors: {error}") from error
    if not found:
        raise UserError(f"{path} has a vector for none of the questions' words")
    return found


def _text(file: IO[bytes], wanted: set[bytes]) -> Vectors:
    size = 0
    for number, line in enumerate(file, 1):
        line = line.removeprefix(b"\xef\xbb\xbf").rstrip().removeprefix(b"/c/en/")
        if not size and line:
            fields = line.split()
            is_header = len(fields) == 2 and fields[0].isdigit()
            size = int(fields[1]) if is_header else len(fields) - 1
            if is_header:
                continue
        if line.partition(b" ")[0] in wanted:
            # From the right, because some GloVe tokens hold spaces.
            word, *values = line.rsplit(b" ", size)
            if len(values) != size:
                raise ValueError(f"line {number} has {len(values)} values, and the first has {size}")
            if word in wanted:
                yield word, np.array([float(value) for value in values], np.float32)


def _binary(file: IO[bytes], wanted: set[bytes]) -> Vectors:
    count, size = map(int, file.readline().split())
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        values = file.read(4 * size)
        if len(values) < 4 * size:
            raise ValueError(f"it ends before its {count:,} words do")
        if (name := bytes(word).lstrip(b"\n")) in wanted:
            yield name, np.frombuffer(values, "<f4")
