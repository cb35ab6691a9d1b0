"""What is known of a run that ended, and of a probe: all that the report is built from."""

import math
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel


class Data(BaseModel):
    """`hash` covers every file read. Settings may choose which those are, and `selection` says how.

    `examples` is the hash of the first source alone, which has the training examples.
    """

    name: str
    origin: Literal["official", "unofficial", "generated"]
    train: int
    test: int
    hash: str
    selection: str = ""
    examples: str | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.origin} {self.train}/{self.test} {self.hash[:8]}"

    def rivals(self, other: "Data") -> bool:
        """Whether the two are different copies of one data set."""
        if self.name != other.name or self.hash == other.hash:
            return False
        return self.selection == other.selection or self.origin != other.origin

    def matches(self, other: "Data") -> bool:
        """Whether results on the two may be compared: the same files, or the same examples and test."""
        if self.hash == other.hash:
            return self.test == other.test
        same_examples = self.examples == other.examples or None in (self.examples, other.examples)
        return (self.name, self.test) == (other.name, other.test) and same_examples and not self.rivals(other)


class Run(BaseModel):
    """One seed of one configuration. `key` names its folder in the store, and `ended` orders its repeats.

    `code` is the hash of the study's maths, and `own_code` that of any parts that the user brought.
    """

    config: str
    seed: int
    settings: dict[str, Any]
    status: Literal["finished", "diverged"]
    key: str
    code: str
    data: Data
    inputs: dict[str, str] = {}
    facts: dict[str, Any] = {}
    history: list[dict[str, Any]] = []
    weights_hash: str = ""
    seconds: float = 0
    provenance: dict[str, Any] = {}
    study: str = ""
    ended: str = ""
    own_code: str = ""

    @property
    def weights_id(self) -> list[str]:
        return [self.key, self.weights_hash]


class Probed(BaseModel):
    """What one probe measured on the weights of one run, or of several that it joins under `config`.

    `runs` has each one's `weights_id`, and `sources` the hashes of the files that it read beyond theirs.
    """

    probe: str
    config: str
    seed: int
    key: str
    inputs: dict[str, str] = {}
    weights_hashes: list[str]
    options: dict[str, dict[str, Any]]
    values: dict[str, Any] = {}
    files: list[str] = []
    runs: list[list[str]] = []
    code: str = ""
    sources: dict[str, str] = {}
    study: str = ""
    ended: str = ""


class Failure(BaseModel):
    """A run or probe that did not end. It is reported, and is no record."""

    experiment: str
    config: str
    seed: int
    error: str


def timestamp(seconds: float | None = None) -> str:
    """Now, or the given time, as text that sorts."""
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="microseconds")


def plain(value: Any) -> Any:
    """Floats to float32's seven digits, and None where JSON has no number."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    return value
