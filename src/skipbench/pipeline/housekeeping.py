"""Lists and prunes what jobs leave on disk: runs, probes and prepared data. Never `data/raw`."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from skipbench.errors import UserError, nearest
from skipbench.pipeline.probe import plan_probes
from skipbench.pipeline.project import open_project
from skipbench.pipeline.standing import Standing, survey
from skipbench.runs import listings
from skipbench.runs.records import Probed, Run
from skipbench.runs.store import RunFolder
from skipbench.units import size
from skipbench.workspace import Workspace

MOST_SPARE_BYTES = 50 * 10**9
LEAST_IDLE_DAYS = 14


@dataclass(frozen=True)
class Entry:
    """An entry is `spare` if no report shows it and the selected scale does not ask for it."""

    folder: Path
    kind: str
    lock: Path
    bytes: int
    idle_days: float
    spare: bool


def entries(standing: Standing) -> list[Entry]:
    """Those that have lain idle longest come first."""
    workspace = standing.project.workspace
    needed = {*_listed(workspace), *_asked_for(standing)}
    found = []
    for kind, folder, lock in _folders(workspace):
        files = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        idle_days = (time.time() - folder.stat().st_mtime) / 86_400
        found.append(Entry(folder, kind, lock, files, idle_days, folder.stem not in needed))
    return sorted(found, key=lambda entry: -entry.idle_days)


def _folders(workspace: Workspace) -> Iterator[tuple[str, Path, Path]]:
    for folder in workspace.store.glob("[0-9a-f]" * 16):
        yield "run" if RunFolder(folder).finished else "unfinished run", folder, folder / "lock"
    for folder in workspace.store.glob("probes/*"):
        yield "probe", folder, folder / "lock"
    for folder in workspace.data.glob("prepared/*-*/"):
        yield "prepared data", folder, folder.with_suffix(".lock")


def _listed(workspace: Workspace) -> Iterator[str]:
    for root in {workspace.root, workspace.home}:
        runs = [run for path in root.glob("results/*/runs/*.json") for run in listings.read(path, Run)]
        probes = [
            each for path in root.glob("results/*/probes/*.json") for each in listings.read(path, Probed)
        ]
        yield from _folders_of([*runs, *probes])


def _folders_of(records: Sequence[Run | Probed]) -> Iterator[str]:
    return (name for record in records for name in (record.key, *record.inputs.values()))


def _shown(standing: Standing) -> list[Run | Probed]:
    runs = [run for shown in standing.shown.values() for run in shown.values()]
    return [*runs, *(plan.shown for plan in plan_probes(standing, standing.shown) if plan.shown)]


def _asked_for(standing: Standing) -> Iterator[str]:
    yield from _folders_of(_shown(standing))
    for config in standing.configs:
        with suppress(UserError, OSError):
            if config.sources:
                yield from (config.folder(seed).folder.name for seed in config.settings.seed_numbers)
                yield from config.input_names.values()
                yield from (source.folder.name for source in config.sources.values())
    if not all(config.sources for config in standing.configs):
        # A folder's name comes from its data. With that away, any run without a record may be asked for.
        recorded = {run.key for same in standing.known.runs.values() for run in same}
        yield from {folder.name for folder in standing.project.workspace.store.glob("*")} - recorded


def show(standing: Standing) -> None:
    found = entries(standing)
    for entry in found:
        state, idle = "spare" if entry.spare else "in use", f"idle {entry.idle_days:.0f} days"
        print(f"{size(entry.bytes):>9}  {state:6}  {idle:13}  {entry.kind} {entry.folder.name}{_what(entry)}")
    spare = sum(entry.bytes for entry in found if entry.spare)
    print(f"{size(sum(entry.bytes for entry in found))} in all; `skipbench prune` would free {size(spare)}.")


def _what(entry: Entry) -> str:
    return (
        f" ({json.loads(RunFolder(entry.folder).outcome_file.read_bytes())['label']})"
        if entry.kind == "run"
        else ""
    )


def prune(standing: Standing, idle_days: float = 0) -> None:
    _remove([entry for entry in entries(standing) if entry.spare and entry.idle_days >= idle_days])


def remove_records(standing: Standing, names: Sequence[str], unshown: bool) -> None:
    """The named ledger files, and if asked those that no scale shows. Their folders in the store go too."""
    ledger, project = standing.known.ledger, standing.project
    records: dict[Path, Run | Probed] = {**ledger.runs, **ledger.probes}
    by_name = {path.stem: path for path in records}
    for name in {Path(name).stem for name in names} - by_name.keys():
        raise UserError(f"The ledger has no file '{name}'; {nearest(name, by_name)}")
    doomed = {by_name[Path(name).stem] for name in names}
    if unshown:
        root = project.workspace.root
        scales = [
            open_project([*project.overrides, f"scale={scale}"], root) for scale in project.params.scales
        ]
        real = [each for each in scales if not each.workspace.generated]
        shown = {(r.key, r.ended) for each in real for r in _shown(survey(each, standing.machine))}
        doomed |= {path for path, record in records.items() if (record.key, record.ended) not in shown}
    # A finished folder that stayed would put its record back.
    keys = {records[path].key for path in doomed} - {
        r.key for path, r in records.items() if path not in doomed
    }
    _remove([entry for entry in entries(standing) if entry.folder.name in keys])
    for path in doomed:
        path.unlink()
    print(f"Removed {len(doomed)} files from the ledger")


def trim(standing: Standing) -> None:
    """Keeps spare runs and probes under a size. Their records stay in the ledger."""
    store = standing.project.workspace.store
    if sum(path.stat().st_size for path in store.glob("*/weights.safetensors")) <= MOST_SPARE_BYTES:
        return
    spare = [entry for entry in entries(standing) if entry.spare and entry.kind != "prepared data"]
    excess, oldest = sum(entry.bytes for entry in spare) - MOST_SPARE_BYTES, []
    for entry in spare:
        if excess > 0 and entry.idle_days >= LEAST_IDLE_DAYS:
            oldest.append(entry)
            excess -= entry.bytes
    if oldest:
        _remove(oldest)


def _remove(doomed: list[Entry]) -> None:
    removed = []
    for entry in doomed:
        try:
            with FileLock(entry.lock, timeout=0):
                # Moved away first, so that a kill cannot leave half a folder under a valid name.
                shutil.rmtree(entry.folder.replace(entry.folder.with_suffix(".removing")))
            removed.append(entry)
        except Timeout:
            print(f"Kept {entry.folder.name}: another job is working on it")
    print(
        f"Removed {len(removed)} entries from the store, {size(sum(entry.bytes for entry in removed))}",
        flush=True,
    )
