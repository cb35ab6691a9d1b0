"""Spreads jobs over this machine, or over a cluster."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from skipbench.execution.cluster import run_on_cluster
from skipbench.execution.deadline import NEVER, Deadline, OutOfTime
from skipbench.execution.machine import Machine
from skipbench.execution.processes import PAUSED, Job, run_jobs
from skipbench.progress import Progress

MOST_JOBS_A_PROCESS = 16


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


def launch_short(title: str, jobs: list[Job], machine: Machine, deadline: Deadline) -> dict[Job, str]:
    """For jobs that may take less than the seconds in which a process gets going on a card.

    There, one process does several. If it fails they go again alone, so each must skip what it has done.
    """
    size = min(MOST_JOBS_A_PROCESS, math.ceil(len(jobs) / len(machine.slots)))
    if machine.device_type == "cpu" or size < 2:
        return launch(title, jobs, machine, deadline)
    rows = {
        Job(f"{row[0].label}, and {len(row) - 1} more", partial(_in_a_row, row, deadline)): row
        for row in (jobs[first : first + size] for first in range(0, len(jobs), size))
    }
    failed = launch(title, list(rows), machine, deadline)
    return launch(
        f"{title} again, one by one", [job for row in failed for job in rows[row]], machine, deadline
    )


def _in_a_row(
    jobs: list[Job], deadline: Deadline, device: Any, on_progress: Callable[[float, str], None]
) -> None:
    for number, job in enumerate(jobs):
        if deadline.is_due:
            raise OutOfTime
        job.work(device, lambda share, note, done=number: on_progress((done + share) / len(jobs), note))
