"""What the DVC stages add to the steps: files that tell DVC what changed, and what to try again.

DVC skips everything after a failed stage. So `train` and `probe` record failures and succeed, `report`
fails once it has written the rest, and `prepare` deletes the receipt of whatever must run again. Receipts
are not committed, which is also why a fresh clone trains although its lock file is up to date.
"""

import json
from pathlib import Path
from typing import Any

from skipbench.errors import UserError
from skipbench.files import write_json, write_text
from skipbench.hashing import PACKAGE, hash_code, hash_file, hash_value
from skipbench.pipeline.project import Project, open_project
from skipbench.runs import records
from skipbench.runs.params import Experiment
from skipbench.runs.store import Slot

INCOMPLETE = "incomplete"


def prepare() -> None:
    """Checks the params, gets the data, and writes one manifest of inputs for each later stage."""
    project = open_project()
    experiments = project.params.select([])
    stale = [experiment for experiment in experiments if not _is_trained(project, experiment)]
    for experiment in stale:
        _receipt(project, experiment.name).unlink(missing_ok=True)
    if not _says(_receipt(project, "probes"), "complete"):
        _receipt(project, "probes").unlink(missing_ok=True)
    if stale and not project.workspace.generated:
        from skipbench.pipeline.plan import announce
        from skipbench.runs.machine import detect

        announce(project, stale, detect())
    for experiment in experiments:
        write_json(_manifest_path(project, experiment.name), _manifest(project, experiment))
    write_json(_manifest_path(project, "everything"), _everything(project))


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
    complete &= before == json.loads(_manifest_path(project, name).read_bytes())
    write_text(_receipt(project, name), hash_value(_request(project, experiment)) if complete else INCOMPLETE)


def probe() -> None:
    from skipbench.pipeline.housekeeping import trim
    from skipbench.pipeline.probe import probe
    from skipbench.runs.machine import detect

    project = open_project()
    complete = probe(project, project.params.select([]), detect())
    complete &= _everything(project) == json.loads(_manifest_path(project, "everything").read_bytes())
    write_text(_receipt(project, "probes"), "complete" if complete else INCOMPLETE)
    trim(project.workspace)


def report() -> None:
    from skipbench.pipeline.report import raise_failures, report

    project = open_project()
    if _everything(project) != json.loads(_manifest_path(project, "everything").read_bytes()):
        raise UserError("The params or the code changed while the pipeline ran. Run dvc repro again")
    raise_failures(list(report(project).values()))


def _receipt(project: Project, name: str) -> Path:
    return project.workspace.stages / "receipts" / name


def _manifest_path(project: Project, name: str) -> Path:
    return project.workspace.stages / "inputs" / f"{name}.json"


def _says(receipt: Path, text: str) -> bool:
    return receipt.exists() and receipt.read_text() == text


def _is_trained(project: Project, experiment: Experiment) -> bool:
    """Whether it ended under these params and this code, and what its probes read is still on disk."""
    workspace = project.workspace
    return _says(_receipt(project, experiment.name), hash_value(_request(project, experiment))) and all(
        Slot(workspace.store / str(run.key)).finished
        and all((workspace.data / "prepared" / folder).exists() for folder in run.inputs.values())
        for run in records.read(project.records(experiment.name), records.Run)
    )


def _request(project: Project, experiment: Experiment) -> dict[str, Any]:
    return {
        "scale": project.params.scale,
        "code": [experiment.study.training_code(), hash_code(experiment.study.module("inputs"))],
        "settings": {name: [each.seeds, each.for_training()] for name, each in experiment.configs.items()},
    }


def _manifest(project: Project, experiment: Experiment) -> dict[str, Any]:
    return _request(project, experiment) | {"data": _source_hashes(project, experiment, "locate")}


def _everything(project: Project) -> dict[str, Any]:
    """What probes and the report depend on beyond the records."""
    experiments = project.params.experiments
    files = sorted(
        path for path in PACKAGE.rglob("*.*") if path.suffix in {".py", ".csv", ".md", ".html", ".txt"}
    )
    return {
        "package": hash_value([hash_file(path) for path in files]),
        "settings": {n: {c: s.model_dump() for c, s in e.configs.items()} for n, e in experiments.items()},
        "data": {
            n: _source_hashes(project, e, "locate_for_probes")
            for n, e in experiments.items()
            if e.study.probed
        },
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
