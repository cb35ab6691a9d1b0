"""The front page of `results/`: every claim, from the ledger across all the real scales."""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from skipbench.errors import UserError
from skipbench.execution.machine import Machine
from skipbench.files import write_text
from skipbench.hashing import hash_value
from skipbench.pipeline.drawing import Note, package_hash
from skipbench.pipeline.gathering import gather, judge_all
from skipbench.pipeline.project import Project, open_project
from skipbench.pipeline.standing import survey
from skipbench.report import overview
from skipbench.report.claims import csv_row
from skipbench.report.findings import AtScale, Finding, Poster
from skipbench.report.pages import StudySection, write_front_pages
from skipbench.report.style import save
from skipbench.report.tables import to_csv


def front_fingerprint(project: Project) -> str:
    """The ledger's files are named by their content, so their names will do."""
    workspace = project.workspace
    records = sorted({path.name for folder in workspace.ledgers for path in folder.glob("*/*.json")})
    return hash_value([package_hash(), records, project.source_hash])


def write_front_page(project: Project, machine: Machine) -> None:
    """It is the page that is shared, so it goes by `params.yaml` and the ledger, and not by this machine."""
    folder = project.workspace.root / "results"
    linkable = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/[ft]*/**/*.*"))
    note = Note(project.workspace.stages.parent / "front.json", folder)
    stamp = hash_value([front_fingerprint(project), linkable])
    if note.read(stamp) is not None:
        return
    reports = _reports(project, machine)
    if not reports:
        return
    posters = _posters(project, reports)
    drawings = list(filter(None, [overview.findings(posters), overview.budgets(posters)]))
    for name in ("findings", "budgets"):
        (folder / f"{name}.png").unlink(missing_ok=True)
    for drawing in drawings:
        save(drawing.figure, folder / f"{drawing.name}.png")
    chosen = [(poster.name, finding.chosen) for poster in posters for finding in poster.findings]
    rows = [
        csv_row(name, each.judged) | {"scale": each.scale, "budget": each.budget or None}
        for name, each in chosen
    ]
    write_text(folder / "claims.csv", to_csv(rows))
    scales = [scale for scale in project.params.scales if (folder / scale / "README.md").exists()]
    write_front_pages(folder, posters, {each.name: each.caption for each in drawings}, scales)
    note.write(
        stamp, ["README.md", "report.html", "claims.csv", *(f"{each.name}.png" for each in drawings)], {}
    )


def _reports(project: Project, machine: Machine) -> dict[str, list[StudySection]]:
    """Those of the real scales that have any record."""
    reports = {}
    for scale in project.params.scales:
        try:
            written = open_project([f"scale={scale}"], project.workspace.root, project.workspace.home)
        except UserError as error:
            print(f"The front page leaves out the scale {scale}: {error}", flush=True)
            continue
        if not written.workspace.generated:
            results = gather(survey(replace(written, reuse=True), machine, records_alone=True))
            if any(each.runs for each in results.values()):
                reports[scale] = judge_all(written, results)
    return reports


def _posters(project: Project, reports: dict[str, list[StudySection]]) -> list[Poster]:
    studies, root = project.params.studies, project.workspace.root / "results"
    sections: dict[str, StudySection] = {}
    claims: dict[str, dict[int, list[AtScale]]] = defaultdict(lambda: defaultdict(list))
    for scale, report in reports.items():
        for section in report:
            sections[section.name] = section
            for number, judged in enumerate(section.claims):
                runs = [run for check in judged.checks if not check.context for run in check.runs]
                seen = [studies[run.study].examples_seen(run) for run in runs]
                claims[section.name][number].append(AtScale(scale, judged, round(median(seen or [0]))))

    def ours(pattern: str) -> str | None:
        """At the last real scale that has it, and failing that in the demo."""
        found = (
            path for scale in [*reversed(reports), "demo"] for path in sorted((root / scale).glob(pattern))
        )
        return next((path.relative_to(root).as_posix() for path in found), None)

    posters = []
    for name, section in sections.items():
        exhibits = (
            {what: ours(pattern) for what, pattern in studies[name].exhibits.items()}
            if name in studies
            else {}
        )
        findings = [Finding(each) for each in claims[name].values()]
        posters.append(Poster(name, section.title, section.summary, section.terms, findings, exhibits))
    return posters
