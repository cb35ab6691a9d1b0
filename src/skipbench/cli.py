"""The `skipbench` command. Each command imports what it needs, so that `--help` is instant."""

import json
from pathlib import Path
from typing import Annotated

import typer

from skipbench.errors import plain_errors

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


@app.command()
@plain_errors()
def run(
    names: Names = None,
    overrides: Overrides = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Retrain even the runs that are stored.")] = False,
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Train what is not yet stored, and write results/<scale>."""
    from skipbench.pipeline.project import open_project
    from skipbench.runs.machine import detect

    project = open_project(overrides or ())
    experiments = project.params.select(names or ())
    machine = detect(device, workers, scheduler)

    from skipbench.pipeline.job import run

    run(project, experiments, machine, fresh)


@app.command()
@plain_errors()
def plan(
    names: Names = None,
    overrides: Overrides = None,
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Show the runs done and to do, the downloads, and the time to expect."""
    from skipbench.pipeline.plan import plan
    from skipbench.pipeline.project import open_project
    from skipbench.runs.machine import detect

    project = open_project(overrides or ())
    plan(project, project.params.select(names or ()), detect(device, workers, scheduler))


@app.command()
@plain_errors()
def report(overrides: Overrides = None) -> None:
    """Rebuild the tables, figures and pages from the records alone."""
    from skipbench.pipeline.project import open_project
    from skipbench.pipeline.report import report

    report(open_project(overrides or ()))


@app.command()
@plain_errors()
def store(overrides: Overrides = None) -> None:
    """List the stored runs, probes and prepared data."""
    from skipbench.pipeline.housekeeping import show
    from skipbench.pipeline.project import open_project
    from skipbench.runs.machine import detect

    show(open_project(overrides or ()), detect())


@app.command()
@plain_errors()
def prune(
    overrides: Overrides = None,
    idle_days: Annotated[float, typer.Option(min=0, help="Keep what was used in so many days.")] = 0,
) -> None:
    """Delete what no result and no present configuration refers to."""
    from skipbench.pipeline.housekeeping import prune
    from skipbench.pipeline.project import open_project
    from skipbench.runs.machine import detect

    prune(open_project(overrides or ()), detect(), idle_days)


@app.command()
@plain_errors()
def score_vqa(
    annotations: Annotated[Path, typer.Argument(help="The data set's annotation file.")],
    results: Annotated[Path, typer.Argument(help="A JSON list of {question_id, answer}.")],
    rules: Annotated[int, typer.Option(metavar="2016|2021", help="The official scorer's version.")] = 2021,
) -> None:
    """Score VQA answers as the official scorer does, and print JSON."""
    from skipbench.studies.highway.scoring import score_files

    print(json.dumps(score_files(annotations, results, rules), indent=2))
