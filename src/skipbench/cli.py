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


@app.command()
def run(
    names: Names = None,
    overrides: Overrides = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Retrain even the runs that are stored.")] = False,
    device: Device = None,
    workers: Workers = None,
) -> None:
    """Train what is not yet stored, and write results/<scale>."""
    with plain_errors():
        from skipbench.pipeline.project import open_project

        project = open_project(overrides or ())
        experiments = project.params.select(names or ())

        from skipbench.pipeline.probe import probe
        from skipbench.pipeline.report import raise_failures, report
        from skipbench.pipeline.train import train
        from skipbench.runs.machine import detect

        machine = detect(device, workers)
        train(project, experiments, machine, fresh)
        probe(project, experiments, machine)
        results = report(project)
        raise_failures([results[experiment.name] for experiment in experiments])


@app.command("report")
def rebuild_report(overrides: Overrides = None) -> None:
    """Rebuild the tables, figures and pages from the records, without data or weights."""
    with plain_errors():
        from skipbench.pipeline.project import open_project
        from skipbench.pipeline.report import report

        report(open_project(overrides or ()))


@app.command()
def score_vqa(
    annotations: Annotated[Path, typer.Argument(help="The data set's annotation file.")],
    results: Annotated[Path, typer.Argument(help="A JSON list of {question_id, answer}.")],
    rules: Annotated[int, typer.Option(metavar="2016|2021", help="The official scorer's version.")] = 2021,
) -> None:
    """Score VQA answers as the official scorer does, and print JSON."""
    with plain_errors():
        from skipbench.studies.highway.scoring import score_files

        print(json.dumps(score_files(annotations, results, rules), indent=2))
