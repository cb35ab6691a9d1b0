"""What the DVC stages add to the steps: files that tell DVC what changed, and what to try again.

DVC skips everything after a failed stage. So `train` and `probe` record failures and succeed, `report`
fails once it has written the rest, and `prepare` deletes the receipt of whatever must run again. Receipts
are not committed, which is also why a fresh clone trains although its lock file is up to date.
"""

import json
from typing import Any

from skipbench.errors import UserError
from skipbench.files import write_json, write_text
from skipbench.hashing import PACKAGE, hash_code, hash_file, hash_value
from skipbench.pipeline.project import Project, open_project
from skipbench.runs.params import Experiment

COMPLETE, INCOMPLETE = "complete\n", "incomplete\n"


def prepare() -> None:
    """Checks the params, gets the data, and writes one manifest of inputs for each later stage."""
    project = open_project()
    folder, experiments = project.workspace.stages, project.params.experiments
    located: dict[str, Any] = {}
    for name, experiment in experiments.items():
        write_json(folder / "inputs" / f"{name}.json", _manifest(project, experiment))
        if experiment.study.probed:
            located[name] = _source_hashes(project, experiment, "locate_for_probes")
    files = sorted(
        path for path in PACKAGE.rglob("*.*") if path.suffix in {".py", ".csv", ".md", ".html", ".txt"}
    )
    everything = {
        "package": hash_value([hash_file(path) for path in files]),
        "settings": {
            name: {c: s.model_dump() for c, s in e.configs.items()} for name, e in experiments.items()
        },
        "data": located,
    }
    write_json(folder / "inputs" / "everything.json", everything)
    for receipt in (folder / "receipts").glob("*/*"):
        if receipt.read_text() != COMPLETE:
            receipt.unlink()


def train(name: str) -> None:
    from skipbench.pipeline.train import train
    from skipbench.runs.machine import detect

    project = open_project()
    (experiment,) = project.params.select([name])
    before = _manifest(project, experiment)
    complete = train(project, [experiment], detect())
    # DVC reads a stage's params once it has ended, and would record an edit against the old result.
    after = open_project()
    if name not in after.params.experiments or before != _manifest(after, after.params.experiments[name]):
        raise UserError(f"The params, code or data of {name} changed while it trained. Run dvc repro again")
    complete &= before == json.loads((project.workspace.stages / "inputs" / f"{name}.json").read_bytes())
    write_text(project.workspace.stages / "receipts" / "train" / name, COMPLETE if complete else INCOMPLETE)


def probe() -> None:
    from skipbench.pipeline.probe import probe
    from skipbench.runs.machine import detect

    project = open_project()
    complete = probe(project, project.params.select([]), detect())
    write_text(project.workspace.stages / "receipts" / "probe" / "all", COMPLETE if complete else INCOMPLETE)


def report() -> None:
    from skipbench.pipeline.report import raise_failures, report

    raise_failures(list(report(open_project()).values()))


def _manifest(project: Project, experiment: Experiment) -> dict[str, Any]:
    study = experiment.study
    return {
        "scale": project.params.scale,
        "code": [study.training_code(), hash_code(study.module("inputs"))],
        "settings": {name: [each.seeds, each.for_training()] for name, each in experiment.configs.items()},
        "data": _source_hashes(project, experiment, "locate"),
    }


def _source_hashes(project: Project, experiment: Experiment, locate: str) -> dict[str, Any]:
    hashes: dict[str, Any] = {}
    for name, settings in experiment.configs.items():
        try:
            sources = getattr(experiment.study.room("inputs"), locate)(settings, project.workspace)
            hashes[name] = {role: source.hash for role, source in sources.items()}
        except UserError:
            hashes[name] = None  # The stage that needs them meets the same error, and records it.
    return hashes
