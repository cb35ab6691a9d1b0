"""Spreads jobs over this machine, or over a cluster."""

from skipbench.progress import Progress
from skipbench.runs.cluster import run_on_cluster
from skipbench.runs.machine import Machine
from skipbench.runs.processes import Job, run_jobs


def launch(title: str, jobs: list[Job], machine: Machine) -> dict[Job, str]:
    """Runs every job, and returns the errors of those that failed."""
    if not jobs:
        return {}
    with Progress(f"{title}: {len(jobs)} to do", len(jobs)) as progress:
        if machine.scheduler:
            return run_on_cluster(jobs, machine.scheduler, machine.slots[0], progress)
        return run_jobs(jobs, machine.slots, progress)
