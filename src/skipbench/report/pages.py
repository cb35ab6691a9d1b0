"""The report's two pages, from one outline."""

import base64
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from skipbench.files import write_text
from skipbench.report.claims import Judged
from skipbench.report.results import Results
from skipbench.report.tables import Table, escape_markdown
from skipbench.report.verdicts import Recipe
from skipbench.units import duration


@dataclass(frozen=True)
class ExperimentSection:
    """`figures` maps each file's stem to its caption."""

    results: Results
    recipe: Recipe
    tables: list[Table] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> dict[str, str]:
        """The data, the departures from the poster, and the cost."""
        runs = self.results.runs
        if not runs:
            return {}
        sets = {(run.data.name, run.data.origin, run.data.train, run.data.test) for run in runs}
        departures = [self.recipe.departures(run.settings) for run in runs]
        shared = {
            key: value for key, value in departures[0].items() if all(key in each for each in departures)
        }
        for key in shared:
            values = list(dict.fromkeys(str(each[key]) for each in departures))
            shared[key] = " or ".join(values) if len(values) < 4 else "varies"
        hardware = {f"{run.provenance['hardware']}, {run.provenance['precision']}" for run in runs}
        seconds = sum({run.key: run.seconds for run in runs}.values())
        return {
            "Data": "; ".join(
                f"{n}, {o}, {train:,} to train and {test:,} to test" for n, o, train, test in sorted(sets)
            ),
            "Fidelity": self.recipe.fidelity_of(runs)
            + (f" ({', '.join(f'{key}: {value}' for key, value in shared.items())})" if shared else ""),
            "Cost": f"{duration(seconds)} of one worker for {len(runs)} "
            f"run{'s' * (len(runs) > 1)}, on {'; '.join(sorted(hardware))}",
        }

    @property
    def failures(self) -> dict[str, str]:
        """Each error once, with the configurations that met it."""
        errors = dict.fromkeys(str(each.error) for each in self.results.failures)
        return {
            e: ", ".join(dict.fromkeys(f.config for f in self.results.failures if f.error == e))
            for e in errors
        }

    @property
    def examples(self) -> list[str]:
        return [
            file for probed in self.results.probes for file in probed.files if file.startswith("examples/")
        ]


@dataclass(frozen=True)
class StudySection:
    name: str
    title: str
    summary: str
    claims: list[Judged]
    questions: list[Judged]
    experiments: list[ExperimentSection]

    @property
    def verdicts(self) -> Table:
        rows = [
            {
                "Claim": judged.claim.statement,
                "Verdict": judged.spoken,
                "Ours": judged.deciding and judged.deciding.measured,
                "Published": judged.deciding and judged.deciding.published,
                "Unit": judged.claim.unit,
                "Comparison": judged.deciding and judged.deciding.label,
                "Fidelity": judged.fidelity or None,
                "Note": judged.reason or None,
            }
            for judged in self.claims
        ]
        return Table("", "", rows)


def write_pages(
    folder: Path, scale: str, generated: bool, overrides: list[str], studies: list[StudySection]
) -> None:
    def embedded(stem: str) -> str:
        return base64.b64encode((folder / "figures" / f"{stem}.png").read_bytes()).decode()

    pages = Environment(
        loader=PackageLoader("skipbench.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {"text": escape_markdown, "embedded": embedded}
    tally = Counter(judged.spoken for study in studies for judged in study.claims)
    runs = [run for study in studies for section in study.experiments for run in section.results.runs]
    unofficial = sorted({run.data.name for run in runs if run.data.origin == "unofficial"})
    outline = {"scale": scale, "generated": generated, "unofficial": unofficial, "studies": studies}
    for name in ("README.md", "report.html"):
        write_text(
            folder / name, pages.get_template(name).render(tally=tally, overrides=overrides, **outline)
        )
