"""The files in `results/<scale>/runs` and `probes`, which list the records that a scale shows.

In format 1 they were the records themselves. Those that list the ledger say so.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from skipbench.errors import UserError
from skipbench.files import write_text
from skipbench.runs.records import Probed, Run


def write(path: Path, records: Sequence[Run | Probed]) -> None:
    """One record a line, so that a diff shows which runs changed."""
    lines = ",\n".join(f'{record.model_dump_json()[:-1]},"error":null}}' for record in records)
    write_text(path, f'{{"format": 1, "from_ledger": true, "records": [\n{lines}\n]}}\n')


def read[Record: (Run, Probed)](path: Path, kind: type[Record]) -> list[Record]:
    """Without the failures, which format 1 kept among its records."""
    try:
        content = json.loads(path.read_bytes())
        return [kind.model_validate(each) for each in content["records"] if not each.get("error")]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error!s:.200}). Restore it from git, or delete it") from error


def is_from_ledger(path: Path) -> bool:
    """Without parsing it, as it may be the leftover of a merge that the next report replaces."""
    return b'"from_ledger": true' in path.read_bytes()[:200]
