"""The records in `results/<scale>/runs` and `probes`: all that the report is built from."""

import json
import math
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter

from skipbench.errors import UserError
from skipbench.files import write_text

FORMAT = 1


class Data(BaseModel):
    name: str
    origin: Literal["official", "unofficial", "generated"]
    train: int
    test: int
    hash: str

    def __str__(self) -> str:
        return f"{self.name} {self.origin} {self.train}/{self.test} {self.hash[:8]}"


class Run(BaseModel):
    """One seed of one configuration. A run that failed has an error, and nothing else to show."""

    config: str
    seed: int
    settings: dict[str, Any]
    status: Literal["finished", "diverged", "failed"]
    error: str | None = None
    key: str | None = None
    code: str | None = None
    data: Data | None = None
    inputs: dict[str, str] = {}
    facts: dict[str, Any] = {}
    history: list[dict[str, Any]] = []
    weights_hash: str | None = None
    seconds: float = 0
    provenance: dict[str, Any] = {}

    def answers_to(self, configs: dict[str, Any]) -> bool:
        """Whether these settings, by configuration, still ask for this run."""
        if (settings := configs.get(self.config)) is None or self.seed >= settings.seeds:
            return False
        # Through the settings' class, which fills in any setting that is newer than the record.
        return settings.model_construct(**self.settings).for_training() == settings.for_training()

    def final(self, metric: str = "accuracy") -> float | None:
        """At the last epoch, never the best one."""
        return self.history[-1].get(metric) if self.status == "finished" else None


class Probed(BaseModel):
    """What one probe measured on the weights of one run, or of several that it joins under `config`."""

    probe: str
    config: str
    seed: int
    key: str
    inputs: dict[str, str]
    weights_hashes: list[str | None]
    options: dict[str, dict[str, Any]]
    values: dict[str, Any] = {}
    files: list[str] = []
    error: str | None = None


Record = TypeVar("Record", Run, Probed)


def plain(value: Any) -> Any:
    """Floats to float32's seven digits, and None where JSON has no number."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    return value


def write(path: Path, records: list[Record]) -> None:
    """One record a line, so that a diff shows which runs changed."""
    lines = ",\n".join(record.model_dump_json() for record in records)
    write_text(path, f'{{"format": {FORMAT}, "records": [\n{lines}\n]}}\n')


def read(path: Path, kind: type[Record]) -> list[Record]:
    if not path.exists():
        return []
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(f"{path} has format {content['format']}, which needs a newer skipbench")
        return TypeAdapter(list[kind]).validate_python(content["records"])  # type: ignore[valid-type]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error!s:.200}). Restore it from git, or delete it") from error
