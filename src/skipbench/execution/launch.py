"""Spreads jobs over this machine, or over a cluster."""

from skipbench.execution.cluster import run_on_cluster
from skipbench.execution.deadline import NEVER, Deadline
from skipbench.execution.machine import Machine
from skipbench.execution.processes import PAUSED, Job, run_jobs
from skipbench.progress import Progress


def launch(title: str, jobs: list[Job], machine: Machine, deadline: Deadline = NEVER) -> dict[Job, str]:
    """Runs the jobs for which there is time, and returns the errors of those that failed."""
    if not jobs:
        return {}
    with Progress(f"{title}: {len(jobs)} to do", len(jobs)) as progress:
        if machine.scheduler:
            errors = run_on_cluster(jobs, machine.scheduler, machine.slots[0], progress, deadline)
        else:
            errors = run_jobs(jobs, machine.slots, progress, deadline)
    return {job: error for job, error in errors.items() if error != PAUSED}
