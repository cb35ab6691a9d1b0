"""Builds `results/<scale>`: a view of the records through `params.yaml`."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_json, write_text
from skipbench.pipeline.drawing import draw
from skipbench.pipeline.front import write_front_page
from skipbench.pipeline.gathering import gather, judge_all, stored_name
from skipbench.pipeline.standing import Standing
from skipbench.report import metrics, sweeps
from skipbench.report.claims import csv_row
from skipbench.report.pages import ExperimentSection, write_pages
from skipbench.report.results import AllResults, Results
from skipbench.report.tables import to_csv
from skipbench.runs import listings
from skipbench.runs.records import Failure
from skipbench.study import Study
from skipbench.workspace import Workspace

VIEWS = ("runs", "probes", "curves", "tables", "figures", "examples", "predictions")


def report(standing: Standing, failures: Sequence[Failure] = ()) -> AllResults:
    project = standing.project
    workspace, folder = project.workspace, project.workspace.results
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
    with FileLock(workspace.stages.parent / "front.lock"):
        write_front_page(project, standing.machine)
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
                / stored_name(file, probed)
            )
            if stored.exists():
                paths[-1].parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(stored, paths[-1])
            elif not file.startswith("figures/"):  # A clone has those from git.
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
