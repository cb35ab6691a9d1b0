"""The whole job: get the data, train and probe what has no record, and report."""

from pathlib import Path

from skipbench.execution.deadline import NEVER, Deadline
from skipbench.execution.machine import Machine
from skipbench.files import write_text
from skipbench.hashing import hash_value
from skipbench.pipeline.configs import locate
from skipbench.pipeline.housekeeping import trim
from skipbench.pipeline.plan import announce
from skipbench.pipeline.probe import measure
from skipbench.pipeline.project import Project
from skipbench.pipeline.report import raise_failures, report
from skipbench.pipeline.standing import Standing, survey
from skipbench.pipeline.train import train
from skipbench.pipeline.work import Request, find_work
from skipbench.runs.records import Failure, timestamp


def run(project: Project, request: Request, machine: Machine, deadline: Deadline = NEVER) -> None:
    standing, failures = complete(project, request, machine, deadline)
    report(standing, failures)
    raise_failures(failures, project.workspace)


def complete(
    project: Project, request: Request, machine: Machine, deadline: Deadline = NEVER
) -> tuple[Standing, list[Failure]]:
    """Does the work for which there is time, and returns how things then stand."""
    note = _fresh_note(project, request)
    if request.fresh and not note.exists():
        write_text(note, timestamp())
    since = note.read_text() if request.fresh else ""

    def look() -> Standing:
        standing = survey(project, machine, since)
        standing.known.commit()
        return standing

    work = find_work(standing := look(), request)
    announce(standing, work, request)
    if absent := [config for config in work.configs if not config.sources]:
        with deadline.interrupting():
            locate(absent, project.workspace)
        if any(config.sources for config in absent):
            # The new data may not be that of the records.
            work = find_work(standing := look(), request)
            with deadline.interrupting():
                locate([config for config in work.configs if not config.sources], project.workspace)
    failures = []
    if work.runs:
        failures += train(work, standing, deadline)
        work = find_work(standing := look(), request)
    if ready := [plan for plan in work.probes if set(work.runs).isdisjoint(plan.seeds)]:
        failures += measure(ready, standing, deadline)
        work = find_work(standing := look(), request)
    if not work.runs:
        note.unlink(missing_ok=True)
    if deadline.is_due and (work.runs or work.probes):
        left = f"{len(work.runs)} runs and {len(work.probes)} probes"
        print(f"The time is up, with {left} left. The same command goes on.", flush=True)
    for folder in (
        standing.folder(run).folder for shown in standing.shown.values() for run in shown.values()
    ):
        if folder.exists():
            folder.touch()  # Its time says when it was last used, and pruning goes by that.
    trim(standing)
    return standing, failures


def _fresh_note(project: Project, request: Request) -> Path:
    """Holds when a `--fresh` job began, so that the same command goes on with it and does not start over."""
    chosen = project.params.select(request.names)
    asked = {each.name: {name: s.model_dump() for name, s in each.configs.items()} for each in chosen}
    return project.workspace.store / "fresh" / hash_value([asked, request.shard, request.fresh])
