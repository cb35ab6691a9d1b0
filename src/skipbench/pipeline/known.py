"""Every record within reach, found by what makes two runs, or two probes, the same."""

from collections import defaultdict
from typing import Any

from skipbench.hashing import hash_value
from skipbench.maths.versions import version
from skipbench.pipeline import format1
from skipbench.runs import ledger, listings
from skipbench.runs.records import Probed, Run
from skipbench.runs.store import RunFolder
from skipbench.study import Study
from skipbench.workspace import Workspace


def run_identity(study: Study, settings: dict[str, Any], seed: int, code: str, own_code: str) -> str:
    """All but the data and the precision, between which a configuration chooses."""
    maths = {
        key: value for key, value in study.settings.as_first_stored(settings).items() if key != "precision"
    }
    return hash_value([study.name, maths, seed, version(code), own_code])


def probe_identity(probed: Probed) -> str:
    return hash_value([probed.probe, version(probed.code), probed.runs, list(probed.options.values())])


class Known:
    """The ledger, with the records that belong in it and are not there yet.

    Records on generated data never enter the ledger. Those that the demo's committed report lists are
    `only_shown`: they let a clone rebuild that report, and do not count as done.
    """

    def __init__(self, workspace: Workspace, studies: dict[str, Study], allow_altered: bool = False) -> None:
        self.workspace, self.studies = workspace, studies
        self.ledger = ledger.read(*workspace.ledgers, allow_altered=allow_altered)
        self.runs: dict[str, list[Run]] = defaultdict(list)
        self.probes: dict[str, list[Probed]] = defaultdict(list)
        self.only_shown: set[int] = set()
        self._held: set[tuple[str, ...]] = set()
        self._pending: list[Run | Probed] = []
        entered: list[Run | Probed] = [*self.ledger.runs.values(), *self.ledger.probes.values()]
        for record in entered:
            self._index(record)
            self._held.add(_name(record))
        for record in format1.records(workspace.root / "results"):
            self.adopt(record)
        if workspace.generated:
            self._show_listed()

    def _show_listed(self) -> None:
        for path in filter(listings.is_from_ledger, self.workspace.results.glob("*/*.json")):
            is_run = path.parent.name == "runs"
            for record in listings.read(path, Run) if is_run else listings.read(path, Probed):
                self._index(record)
                self.only_shown.add(id(record))

    def has(self, folder: RunFolder) -> bool:
        return (folder.folder.name, folder.outcome()["weights_hash"]) in self._held

    def adopt(self, record: Run | Probed) -> None:
        """For a record from the store or from format 1, which the ledger may have already."""
        if _name(record) not in self._held:
            self._held.add(_name(record))
            self._index(record)
            self._pending.append(record)

    def commit(self) -> None:
        for record in self._pending:
            is_generated = (
                record.data.origin == "generated" if isinstance(record, Run) else self._on_demo(record)
            )
            if not is_generated:
                self.ledger.add(ledger.enter(self.workspace.ledgers[0], record), record)
        self._pending.clear()

    def _on_demo(self, probed: Probed) -> bool:
        generated = (run for same in self.runs.values() for run in same if run.data.origin == "generated")
        return any(run.weights_id == probed.runs[0] for run in generated)

    def _index(self, record: Run | Probed) -> None:
        if isinstance(record, Probed):
            self.probes[probe_identity(record)].append(record)
        elif study := self.studies.get(record.study):
            self.runs[run_identity(study, record.settings, record.seed, record.code, record.own_code)].append(
                record
            )


def _name(record: Run | Probed) -> tuple[str, ...]:
    return tuple(record.weights_id) if isinstance(record, Run) else (record.key,)
