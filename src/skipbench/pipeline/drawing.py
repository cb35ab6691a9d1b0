"""Draws the figures that are out of date, on every core. They take most of a report's time."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path

from loky import cpu_count

from skipbench.errors import UserError
from skipbench.execution.processes import Job, run_jobs
from skipbench.files import write_json
from skipbench.hashing import hash_file, hash_value
from skipbench.maths.code import PACKAGE
from skipbench.report import sweeps
from skipbench.report.results import Results
from skipbench.report.style import Drawing, save
from skipbench.study import Study
from skipbench.workspace import Workspace

Figures = Callable[[Results], Iterable[Drawing]]
# Starting a process costs about as much as drawing one experiment.
LEAST_EXPERIMENTS_A_PROCESS = 3


@dataclass(frozen=True)
class Note:
    """Says from what some files in a folder were made, and what they then held."""

    path: Path
    folder: Path

    def write(self, stamp: str, files: list[str], captions: dict[str, str]) -> None:
        write_json(self.path, {"of": stamp, "files": self._hashes(files), "captions": captions})

    def read(self, stamp: str) -> dict[str, str] | None:
        """The captions, if the files are up to date. A checkout or a merge may have changed them."""
        try:
            note = json.loads(self.path.read_bytes())
            return (
                note["captions"]
                if (note["of"], note["files"]) == (stamp, self._hashes(note["files"]))
                else None
            )
        except (OSError, ValueError):
            return None

    def _hashes(self, files: Iterable[str]) -> dict[str, str]:
        return {name: hash_file(self.folder / name) for name in files}


def fingerprint(study: Study, results: Results) -> str:
    """A hash of all that an experiment's tables and figures are made from."""
    settings = [[name, each.model_dump()] for name, each in results.configs.items()]
    records = [each.model_dump_json() for each in (*results.runs, *results.probes)]
    parts = study.task, study.figures, study.tables, *(claim.checks for claim in study.claims)
    modules = {part.__module__ for part in parts} & sys.modules.keys()
    code = [hash_file(Path(str(sys.modules[module].__file__))) for module in sorted(modules)]
    return hash_value([package_hash(), code, results.name, results.grid, settings, records])


@cache
def package_hash() -> str:
    kinds = {".py", ".csv", ".md", ".html", ".txt"}
    return hash_value([hash_file(path) for path in sorted(PACKAGE.rglob("*.*")) if path.suffix in kinds])


def draw(shown: list[tuple[Study, Results]], workspace: Workspace) -> dict[str, dict[str, str]]:
    """Returns each experiment's captions, by the stem of the figure's files."""
    stamps = {each.name: fingerprint(study, each) for study, each in shown}
    stale = [
        (study.figures, study.swept(each), each, stamps[each.name])
        for study, each in shown
        if _note(each, workspace).read(stamps[each.name]) is None
    ]
    if (processes := min(cpu_count(), len(stale) // LEAST_EXPERIMENTS_A_PROCESS)) > 1:
        jobs = [Job("", partial(_draw, stale[first::processes], workspace)) for first in range(processes)]
        for error in run_jobs(jobs, ["cpu"] * processes).values():
            raise UserError(f"Could not draw the figures: {error}")
    else:
        _draw(stale, workspace)
    return {each.name: _note(each, workspace).read(stamps[each.name]) or {} for _, each in shown}


def _draw(
    experiments: list[tuple[Figures, list[str], Results, str]], workspace: Workspace, *worker: object
) -> None:
    for figures, swept, results, stamp in experiments:
        captions, files = {}, []
        own = () if results.grid else figures(results)
        for drawing in chain(own, [sweeps.figure(results, swept)] if swept else ()):
            stem = f"{results.name}_{drawing.name}"
            captions[stem] = drawing.caption
            for name in (f"{stem}.png", f"{stem}.pdf"):
                save(drawing.figure, workspace.results / "figures" / name)
                files.append(name)
        _note(results, workspace).write(stamp, files, captions)


def _note(results: Results, workspace: Workspace) -> Note:
    return Note(workspace.stages / "drawn" / f"{results.name}.json", workspace.results / "figures")
