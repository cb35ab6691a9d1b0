"""The `skipbench` command. Each command imports what it needs, so that `--help` is instant."""

import gc
import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skipbench.errors import plain_errors

if TYPE_CHECKING:
    from skipbench.pipeline.standing import Standing

app = typer.Typer(
    help="Retrains three posters about routes through a network, and says which claims hold.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[EXPERIMENT]...", help="Experiments or studies; all by default."),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Changes a key of params.yaml for this job."),
]
Device = Annotated[
    str | None, typer.Option(help="cpu, cuda, or a list like cuda:0,cuda:1. Also SKIPBENCH_DEVICE.")
]
Workers = Annotated[int | None, typer.Option(help="How many runs go at once. Also SKIPBENCH_WORKERS.")]
Scheduler = Annotated[str | None, typer.Option(help="A Dask scheduler's address. Also SKIPBENCH_SCHEDULER.")]
Threads = Annotated[int | None, typer.Option(help="Each run's threads on a CPU. Also SKIPBENCH_THREADS.")]
Shard = Annotated[str, typer.Option(metavar="N/M", help="Only the Nth of M fixed shares of the runs.")]


def _standing(overrides: list[str] | None, *machine: Any) -> "Standing":
    from skipbench.execution.machine import detect
    from skipbench.pipeline.project import open_project
    from skipbench.pipeline.standing import survey

    return survey(open_project(overrides or ()), detect(*machine))


@app.command()
@plain_errors()
def run(
    names: Names = None,
    overrides: Overrides = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Retrain even the runs that have a record.")] = False,
    shard: Shard = "1/1",
    minutes: Annotated[
        float | None,
        typer.Option(min=0.1, max=10**6, help="Checkpoint, report and end within so many minutes."),
    ] = None,
    device: Device = None,
    workers: Workers = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Train what has no record, and write results/<scale>."""
    start = time.time()
    from skipbench.execution.deadline import NEVER, Deadline
    from skipbench.execution.machine import detect
    from skipbench.pipeline import job
    from skipbench.pipeline.project import open_project
    from skipbench.pipeline.work import Request, parse_shard

    project, request = open_project(overrides or ()), Request(tuple(names or ()), parse_shard(shard), fresh)
    deadline = Deadline.after(minutes, start) if minutes else NEVER
    job.run(project, request, detect(device, workers, scheduler, threads), deadline)


@app.command()
@plain_errors()
def plan(
    names: Names = None,
    overrides: Overrides = None,
    shard: Shard = "1/1",
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Show the runs done and to do, the downloads, and the time to expect."""
    from skipbench.pipeline.plan import plan
    from skipbench.pipeline.work import Request, parse_shard

    request = Request(tuple(names or ()), parse_shard(shard))
    plan(_standing(overrides, device, workers, scheduler), request)


@app.command()
@plain_errors()
def report(overrides: Overrides = None) -> None:
    """Rebuild the tables, figures and pages from the records alone."""
    from skipbench.pipeline.report import report

    report(_standing(overrides))


@app.command()
@plain_errors()
def verify(
    name: Annotated[str | None, typer.Argument(help="A study, an experiment, or EXPERIMENT/CONFIG.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="How many recorded runs to train again.")] = 3,
    overrides: Overrides = None,
    device: Device = None,
    workers: Workers = None,
) -> None:
    """Train recorded runs again, and exit with 1 if one comes out different."""
    from skipbench.execution.machine import detect
    from skipbench.pipeline.project import open_project
    from skipbench.pipeline.verify import verify

    if not verify(open_project(overrides or ()), detect(device, workers), name, runs):
        raise typer.Exit(1)


@app.command()
@plain_errors()
def compare(
    first: Annotated[str, typer.Argument(help="EXPERIMENT/CONFIG, or an earlier commit.")],
    second: Annotated[
        str | None, typer.Argument(help="Its rival; or a later commit, if not the present.")
    ] = None,
    metric: Annotated[
        str, typer.Option(help="accuracy, loss, train_loss, or a key of metrics.json.")
    ] = "accuracy",
    margin: Annotated[
        float | None, typer.Option(min=1e-12, help="The least gap that matters; 0.3 points.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    overrides: Overrides = None,
) -> None:
    """Say whether one configuration beats another, or which changes since a commit are more than noise."""
    from skipbench.pipeline import comparison
    from skipbench.pipeline.gathering import gather
    from skipbench.pipeline.params import OwnClaim

    standing = _standing(overrides)
    project, params = standing.project, standing.project.params
    if second and any(name.partition("/")[0] in params.written for name in (first, second)):
        claim = params.checked(OwnClaim(first=first, second=second, metric=metric, margin=margin))
        print(comparison.describe(comparison.judge_own(claim, params, gather(standing)), as_json))
    else:
        old = comparison.at_commit(project, first)
        new = comparison.at_commit(project, second) if second else gather(standing)
        print(comparison.describe_changes(comparison.changes(params, old, new, metric), as_json))


@app.command()
@plain_errors()
def predict(
    name: Annotated[str, typer.Argument(help="EXPERIMENT/CONFIG.")],
    images: Annotated[list[Path], typer.Argument(help="Image files, IDX files or CIFAR batches.")],
    question: Annotated[str | None, typer.Option(help="What to ask a highway network.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default the first.")] = None,
    overrides: Overrides = None,
) -> None:
    """Print a trained network's likeliest label for each image, as CSV."""
    from skipbench.pipeline.library import load
    from skipbench.pipeline.project import open_project
    from skipbench.report.tables import to_csv

    found = load(open_project(overrides or ()), name, seed).predict(images, question)
    print(to_csv([{str(k): v for k, v in row.items()} for row in found.to_dict("records")]), end="")


@app.command()
@plain_errors()
def store(overrides: Overrides = None) -> None:
    """List the stored runs, probes and prepared data."""
    from skipbench.pipeline.housekeeping import show

    show(_standing(overrides))


@app.command()
@plain_errors()
def prune(
    overrides: Overrides = None,
    idle_days: Annotated[float, typer.Option(min=0, help="Keep what was used in so many days.")] = 0,
    records: Annotated[
        list[str] | None, typer.Option("--record", metavar="FILE", help="Instead, delete this ledger file.")
    ] = None,
    unshown: Annotated[
        bool, typer.Option("--unshown-records", help="Instead, delete the ledger files that no scale shows.")
    ] = False,
) -> None:
    """Delete the weights and prepared data that no report shows and the params do not ask for."""
    from skipbench.pipeline.housekeeping import prune, remove_records

    standing = _standing(overrides)
    standing.known.commit()
    if records or unshown:
        remove_records(standing, records or (), unshown)
    else:
        prune(standing, idle_days)


@app.command()
@plain_errors()
def score_vqa(
    annotations: Annotated[Path, typer.Argument(help="The data set's annotation file.")],
    results: Annotated[Path, typer.Argument(help="A JSON list of {question_id, answer}.")],
    rules: Annotated[int, typer.Option(metavar="2016|2021", help="The official scorer's version.")] = 2021,
) -> None:
    """Score VQA answers as the official scorer does, and print JSON."""
    from skipbench.studies.highway.scoring import score_files

    gc.disable()  # It would walk millions of answers again and again, and none of them is in a cycle.
    print(json.dumps(score_files(annotations, results, rules), indent=2))
