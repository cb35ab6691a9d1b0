"""The two DVC stages. `train` always runs, and the ledger tells it what is done.

DVC skips everything after a failed stage. So `train` notes its failures and succeeds, and `report` fails
once it has written the rest.
"""

import json
from pathlib import Path
from typing import Any

from skipbench.errors import UserError
from skipbench.execution.machine import detect
from skipbench.files import write_json
from skipbench.pipeline import job
from skipbench.pipeline.drawing import fingerprint
from skipbench.pipeline.front import front_fingerprint
from skipbench.pipeline.gathering import gather
from skipbench.pipeline.project import Project, open_project
from skipbench.pipeline.report import raise_failures
from skipbench.pipeline.report import report as write_report
from skipbench.pipeline.standing import Standing, survey
from skipbench.pipeline.work import Request
from skipbench.runs.records import Failure


def train() -> None:
    """Ends by noting what the report is to show, which is all that the next stage depends on."""
    project = open_project()
    standing, failures = job.complete(project, Request(), detect())
    write_json(_note(project), {"shown": _shown(standing), "failures": [f.model_dump() for f in failures]})


def report() -> None:
    project = open_project()
    standing, note = survey(project, detect()), json.loads(_note(project).read_bytes())
    # DVC reads a stage's params once it has ended, and would record an edit against the old result.
    if note["shown"] != _shown(standing):
        raise UserError("The params, code or records changed while the pipeline ran. Run dvc repro again")
    failures = [Failure(**each) for each in note["failures"]]
    write_report(standing, failures)
    raise_failures(failures, project.workspace)


def _note(project: Project) -> Path:
    return project.workspace.stages / "shown.json"


def _shown(standing: Standing) -> dict[str, Any]:
    results, experiments = gather(standing), standing.project.params.experiments
    shown = {name: fingerprint(each.study, results[name]) for name, each in experiments.items()}
    return shown | {"front page": front_fingerprint(standing.project)}
