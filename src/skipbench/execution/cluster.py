"""Sends jobs to a Dask cluster whose workers see the same folder and the same skipbench."""

import multiprocessing
from contextlib import AbstractContextManager
from typing import Any

from skipbench.errors import UserError
from skipbench.execution.deadline import Deadline
from skipbench.execution.processes import Job, outcome, run_jobs
from skipbench.progress import Progress

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 3600


def connect(scheduler: str) -> AbstractContextManager[Any]:
    try:
        from distributed import Client

        return Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ImportError as error:
        raise UserError("A scheduler needs the cluster extra: pip install '.[cluster]'") from error
    except (OSError, ValueError) as error:
        raise UserError(f"Could not reach the Dask scheduler at {scheduler}: {error}") from error


def survey(scheduler: str) -> tuple[list[int], bool]:
    """How many runs each worker takes at once, and whether every one has a GPU."""
    with connect(scheduler) as client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {scheduler}", flush=True)
            client.wait_for_workers(1, SECONDS_FOR_A_WORKER)
        return list(client.nthreads().values()), all(client.run(_has_gpu).values())


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def run_on_cluster(
    jobs: list[Job], scheduler: str, device: str, progress: Progress, deadline: Deadline
) -> dict[Job, str]:
    """Dask gives the job of a lost worker to another, where it goes on from its checkpoint."""
    from distributed import as_completed

    errors = {}
    with connect(scheduler) as client:
        futures = {client.submit(_run, job, device, deadline, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            job = futures[future]
            if error := future.result() if future.status == "finished" else _why_lost(future):
                errors[job] = error
            progress.finish(job.label, outcome(errors.get(job)))
    return errors


def _why_lost(future: Any) -> str:
    return f"The cluster lost it: {'cancelled' if future.cancelled() else repr(future.exception())}"


def _run(job: Job, device: str, deadline: Deadline) -> str | None:
    """In a new process, as on one machine: a long-lived worker would keep code that has since been edited."""
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may start none.
    return run_jobs([job], [device], None, deadline).get(job)
