"""Builds everything that is read in `results/<scale>` from its records alone."""

import shutil
from dataclasses import replace

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_json, write_text
from skipbench.pipeline.project import Project
from skipbench.report import metrics
from skipbench.report.claims import csv_row, judge_claim
from skipbench.report.pages import ExperimentSection, StudySection, write_pages
from skipbench.report.results import AllResults, Results
from skipbench.report.style import save
from skipbench.report.tables import to_csv
from skipbench.runs import records
from skipbench.runs.records import Probed, Run
from skipbench.runs.study import Study
from skipbench.studies import STUDIES


def load_results(project: Project) -> AllResults:
    results = AllResults()
    for name, experiment in project.params.experiments.items():
        runs = records.read(project.records(name), Run)
        results[name] = Results(
            name, experiment.configs, runs, records.read(project.records(name, "probes"), Probed)
        )
    return results


def report(project: Project) -> AllResults:
    workspace, folder = project.workspace, project.workspace.results
    workspace.stages.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.stages / "report.lock"):
        results = load_results(project)
        for name in ("curves", "tables", "figures"):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir(parents=True)
        write_json(
            folder / "metrics.json",
            {n: found for n, each in results.items() if (found := metrics.metrics(each))},
        )
        for name, each in results.items():
            if each.runs:
                write_text(folder / "curves" / f"{name}.csv", metrics.curves(each))
        studies = [_study_section(project, study, results) for study in STUDIES.values()]
        write_text(
            folder / "claims.csv", to_csv([csv_row(s.name, claim) for s in studies for claim in s.claims])
        )
        write_pages(folder, workspace.scale, workspace.generated, studies)
    print(f"Wrote {workspace.relative(str(folder))}/README.md and report.html", flush=True)
    return results


def _study_section(project: Project, study: Study, results: AllResults) -> StudySection:
    room, folder, sections = study.room("claims"), project.workspace.results, []
    for name in (name for name, each in project.params.experiments.items() if each.study == study):
        section = ExperimentSection(results[name], room.RECIPE, study.training_code())
        if results[name].runs:
            for table in study.room("tables").tables(results[name], results):
                section.tables.append(replace(table, name=f"{name}_{table.name}".rstrip("_")))
                section.tables[-1].save(folder / "tables")
            for drawing in study.room("figures").figures(results[name]):
                section.figures[f"{name}_{drawing.name}"] = drawing.caption
                for suffix in ("png", "pdf"):
                    save(drawing.figure, folder / "figures" / f"{name}_{drawing.name}.{suffix}")
        sections.append(section)
    claims, questions = (
        [judge_claim(c, room.RECIPE, results) for c in each] for each in (room.CLAIMS, room.QUESTIONS)
    )
    return StudySection(study.name, study.title, room.SUMMARY, claims, questions, sections)


def raise_failures(results: list[Results]) -> None:
    """Each error once, with what it stopped."""
    stopped: dict[str, dict[str, None]] = {}
    for each in results:
        for failure in each.failures:
            stopped.setdefault(str(failure.error), {})[f"{each.name}/{failure.config}"] = None
    lines = [
        f"{error}\n  (stopped {', '.join(list(names)[:3])}{f' and {len(names) - 3} more' * (len(names) > 3)})"
        for error, names in stopped.items()
    ]
    if lines:
        raise UserError("\n".join([*lines, "The report has the rest. The same command tries these again."]))
