"""The ledger: one small file for each run or probe that ended, never changed once it is written.

A file is named by a hash of its content. So two people's ledgers merge without a conflict, and an edit shows.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from skipbench.errors import UserError
from skipbench.files import write_json
from skipbench.hashing import hash_value
from skipbench.runs.records import Probed, Run

FORMAT = 2
KINDS: dict[str, type[Run] | type[Probed]] = {"run": Run, "probe": Probed}


def enter(folder: Path, record: Run | Probed) -> Path:
    kind = "run" if isinstance(record, Run) else "probe"
    content = {"format": FORMAT, kind: record.model_dump()}
    path = folder / record.study / f"{kind}-{record.key}-{hash_value(content)[:12]}.json"
    if not path.exists():
        write_json(path, content, indent=None)
    return path


@dataclass
class Ledger:
    """The records by file. `altered` are the files whose content is not what their name says."""

    runs: dict[Path, Run] = field(default_factory=dict)
    probes: dict[Path, Probed] = field(default_factory=dict)
    altered: set[Path] = field(default_factory=set)

    def add(self, path: Path, record: Run | Probed) -> None:
        if isinstance(record, Run):
            self.runs[path] = record
        else:
            self.probes[path] = record


def read(*folders: Path, allow_altered: bool = False) -> Ledger:
    ledger = Ledger()
    paths = {path.name: path for folder in folders for path in sorted(folder.glob("*/[!.]*.json"))}
    for path in paths.values():
        content, record = _read_file(path)
        ledger.add(path, record)
        # Anywhere in the name, since file managers add to a copy's.
        if hash_value(content)[:12] not in path.name:
            ledger.altered.add(path)
    if ledger.altered and not allow_altered:
        raise UserError(
            f"{min(ledger.altered)} was edited after it was written. Restore it from git, or delete it"
        )
    return ledger


def _read_file(path: Path) -> tuple[object, Run | Probed]:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(f"{path} has format {content['format']}, which needs a newer skipbench")
        (kind,) = content.keys() & KINDS.keys()
        return content, KINDS[kind].model_validate(content[kind])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error!s:.200}). Restore it from git, or delete it") from error
