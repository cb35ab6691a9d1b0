"""Builds `results/<scale>`: a view of the records through `params.yaml`."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_json, write_text
from skipbench.pipeline.comparison import judge_own
from skipbench.pipeline.drawing import draw
from skipbench.pipeline.probe import plan_probes
from skipbench.pipeline.project import Project
from skipbench.pipeline.standing import Standing
from skipbench.report import metrics, sweeps
from skipbench.report.claims import csv_row, judge_claim
from skipbench.report.pages import ExperimentSection, StudySection, write_pages
from skipbench.report.results import AllResults, Results
from skipbench.report.tables import to_csv
from skipbench.runs import listings
from skipbench.runs.records import Failure, Probed
from skipbench.study import Study
from skipbench.workspace import Workspace

VIEWS = ("runs", "probes", "curves", "tables", "figures", "examples", "predictions")


def gather(standing: Standing, failures: Sequence[Failure] = ()) -> AllResults:
    """Each record under the name that the params give it. A failure shows only where no record does."""
    results = standing.project.params.no_results()
    plans = plan_probes(standing, standing.shown)
    for name, experiment in standing.project.params.experiments.items():
        runs = [
            run.model_copy(update={"config": config.name})
            for config in standing.of(name)
            for run in standing.shown[config].values()
        ]
        own = [plan for plan in plans if plan.experiment == name]
        probes = [_named(plan.shown, plan.begun, name) for plan in own if plan.shown]
        whole = {(run.config, run.seed) for run in runs} - {
            (p.probe.config, p.probe.seed) for p in own if not p.shown
        }
        failed = [
            each.model_copy(update={"error": standing.project.workspace.relative(each.error)})
            for each in failures
            if each.experiment == name and (each.config, each.seed) not in whole
        ]
        results[name] = Results(
            name,
            experiment.configs,
            runs,
            probes,
            failed,
            experiment.study.compared.get(name, ()),
            experiment.grid,
            experiment.bases,
        )
    return results


def _named(record: Probed, asked: Probed, experiment: str) -> Probed:
    """Its files are named as they lie in the results."""
    names = [(Path(file).parts[0], _own_name(file, record)) for file in record.files]
    files = [f"{kind}/{experiment}/{asked.config}_seed{asked.seed}_{name}" for kind, name in names]
    return record.model_copy(update={"config": asked.config, "options": asked.options, "files": files})


def _own_name(file: str, record: Probed) -> str:
    return Path(file).name.removeprefix(f"{record.config}_seed{record.seed}_")


def report(standing: Standing, failures: Sequence[Failure] = ()) -> AllResults:
    project, workspace, folder = (
        standing.project,
        standing.project.workspace,
        standing.project.workspace.results,
    )
    workspace.stages.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.stages / "report.lock"):
        results = gather(standing, failures)
        standing.known.commit()
        shown = [(each.study, results[name]) for name, each in project.params.experiments.items()]
        found = {each.name: metrics.metrics(each, results, study.measures) for study, each in shown}
        write_json(folder / "metrics.json", {name: rows for name, rows in found.items() if rows})
        captions = draw([(study, each) for study, each in shown if each.runs], workspace)
        sections = [_section(study, each, results, captions.get(each.name, {})) for study, each in shown]
        _remove_all_but({path for each in sections for path in _write_views(each, workspace)}, folder)
        studies = judge_all(project, results)
        for judged in studies:
            pairs = zip(sections, shown, strict=True)
            judged.experiments.extend(section for section, (own, _) in pairs if own.name == judged.name)
        write_text(
            folder / "claims.csv", to_csv([csv_row(s.name, claim) for s in studies for claim in s.claims])
        )
        changes = [each for each in project.overrides if each.partition("=")[0].strip() != "scale"]
        write_pages(folder, workspace.scale, workspace.generated, changes, studies)
    print(f"Wrote {workspace.relative(str(folder))}/README.md and report.html", flush=True)
    return results


def _section(
    study: Study, results: Results, everything: AllResults, figures: dict[str, str]
) -> ExperimentSection:
    tables = [*study.tables(results, everything)] if results.runs and not results.grid else []
    if results.runs and (swept := study.swept(results)):
        tables.append(sweeps.table(results, swept))
    named = [replace(table, name=f"{results.name}_{table.name}".rstrip("_")) for table in tables]
    return ExperimentSection(results, study.recipe, named, figures)


def judge_all(project: Project, results: AllResults) -> list[StudySection]:
    """The user's own claims, then those of each study that the scale has an experiment of."""
    params = project.params
    own = [judge_own(claim, params, results) for claim in params.claims.values()]
    sections = (
        [StudySection("yours", "Your claims", "These come from params.yaml.", own, [], [])] if own else []
    )
    for study in params.studies.values():
        if any(each.study is study for each in params.experiments.values()):
            claims, questions = (
                [judge_claim(c, study.recipe, results) for c in each]
                for each in (study.claims, study.questions)
            )
            sections.append(StudySection(study.name, study.title, study.summary, claims, questions, []))
    return sections


def _write_views(section: ExperimentSection, workspace: Workspace) -> list[Path]:
    """Returns every file that belongs to the experiment."""
    results, folder = section.results, workspace.results
    paths = [folder / kind / f"{results.name}.json" for kind in ("runs", "probes")]
    listings.write(paths[0], results.runs)
    listings.write(paths[1], results.probes)
    if results.runs:
        paths.append(folder / "curves" / f"{results.name}.csv")
        write_text(paths[-1], metrics.curves(results))
    for probed in results.probes:
        for file in probed.files:
            paths.append(folder / file)
            stored = (
                workspace.store
                / "probes"
                / probed.key
                / "files"
                / Path(file).parts[0]
                / _own_name(file, probed)
            )
            if stored.exists():
                paths[-1].parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(stored, paths[-1])
            else:
                paths.pop()
    paths += [path for table in section.tables for path in table.save(folder / "tables")]
    return paths + [
        folder / "figures" / f"{stem}.{kind}" for stem in section.figures for kind in ("png", "pdf")
    ]


def _remove_all_but(kept: set[Path], folder: Path) -> None:
    for name in VIEWS:
        (folder / name).mkdir(exist_ok=True)
        for path in sorted((folder / name).rglob("*"), reverse=True):
            if path.is_file() and path not in kept:
                path.unlink()


def raise_failures(failures: Sequence[Failure], workspace: Workspace) -> None:
    """Each error once, with what it stopped."""
    stopped: dict[str, dict[str, None]] = {}
    for failure in failures:
        stopped.setdefault(workspace.relative(failure.error), {})[
            f"{failure.experiment}/{failure.config}"
        ] = None
    lines = [
        f"{error}\n  (stopped {', '.join(list(names)[:3])}{f' and {len(names) - 3} more' * (len(names) > 3)})"
        for error, names in stopped.items()
    ]
    if lines:
        raise UserError("\n".join([*lines, "The report has the rest. The same command tries these again."]))
