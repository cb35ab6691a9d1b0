"""Lists and prunes what jobs leave on disk: runs, probes and prepared data. Never `data/raw`."""

import json
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from skipbench.pipeline.configs import resolve
from skipbench.pipeline.project import Project
from skipbench.runs import records
from skipbench.runs.machine import Machine
from skipbench.runs.records import Probed, Run
from skipbench.runs.store import Slot
from skipbench.units import size
from skipbench.workspace import Workspace

MOST_SPARE_BYTES = 50 * 10**9
LEAST_IDLE_DAYS = 14


@dataclass(frozen=True)
class Entry:
    """An entry is `spare` if no record under `results/` and no present configuration refers to it."""

    folder: Path
    kind: str
    lock: Path
    bytes: int
    idle_days: float
    spare: bool


def entries(workspace: Workspace, needed: frozenset[str] = frozenset()) -> list[Entry]:
    """Those that have lain idle longest come first."""
    needed |= set(_recorded(workspace))
    found = []
    for kind, folder, lock in _folders(workspace):
        files = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        idle_days = (time.time() - folder.stat().st_mtime) / 86_400
        found.append(Entry(folder, kind, lock, files, idle_days, folder.stem not in needed))
    return sorted(found, key=lambda entry: -entry.idle_days)


def _folders(workspace: Workspace) -> Iterator[tuple[str, Path, Path]]:
    for folder in workspace.store.glob("[0-9a-f]" * 16):
        yield "run" if Slot(folder).finished else "unfinished run", folder, folder / "lock"
    for folder in workspace.store.glob("probes/*"):
        yield "probe", folder, folder / "lock"
    for folder in workspace.data.glob("prepared/*-*/"):
        yield "prepared data", folder, folder.with_suffix(".lock")


def _recorded(workspace: Workspace) -> Iterator[str]:
    for root in {workspace.root, workspace.home}:
        runs = [run for path in root.glob("results/*/runs/*.json") for run in records.read(path, Run)]
        probes = [
            each for path in root.glob("results/*/probes/*.json") for each in records.read(path, Probed)
        ]
        for record in (*runs, *probes):
            yield from [record.key or "", *record.inputs.values()]  # type: ignore[attr-defined]


def needed_now(project: Project, machine: Machine) -> frozenset[str]:
    """What the params ask for, which an interrupted job has not yet recorded."""
    configs = resolve(project.params.select([]), replace(project.workspace, offline=True), machine)
    folders = [slot.folder for config in configs for slot in config.slots.values()]
    folders += [folder for config in configs for folder in config.inputs.values()]
    folders += [source.folder for config in configs for source in config.sources.values()]
    return frozenset(folder.name for folder in folders)


def show(project: Project, machine: Machine) -> None:
    found = entries(project.workspace, needed_now(project, machine))
    for entry in found:
        state, idle = "spare" if entry.spare else "in use", f"idle {entry.idle_days:.0f} days"
        print(f"{size(entry.bytes):>9}  {state:6}  {idle:13}  {entry.kind} {entry.folder.name}{_what(entry)}")
    spare = sum(entry.bytes for entry in found if entry.spare)
    print(f"{size(sum(entry.bytes for entry in found))} in all; `skipbench prune` would free {size(spare)}.")


def _what(entry: Entry) -> str:
    return f" ({json.loads(Slot(entry.folder).ending.read_bytes())['label']})" if entry.kind == "run" else ""


def prune(project: Project, machine: Machine, idle_days: float = 0) -> None:
    found = entries(project.workspace, needed_now(project, machine))
    _remove([entry for entry in found if entry.spare and entry.idle_days >= idle_days])


def trim(workspace: Workspace) -> None:
    """Keeps spare runs and probes under a size, so that going back to an old setting is usually free."""
    spare = [entry for entry in entries(workspace) if entry.spare and entry.kind != "prepared data"]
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
    print(f"Removed {len(removed)} spare entries, {size(sum(entry.bytes for entry in removed))}", flush=True)
