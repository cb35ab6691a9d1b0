"""Each scale's report and the front page, each as Markdown and as HTML from one outline."""

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from skipbench.files import write_text
from skipbench.report.claims import Judged, summary_row
from skipbench.report.findings import Poster
from skipbench.report.results import Results
from skipbench.report.tables import Table, escape_markdown
from skipbench.report.verdicts import Recipe
from skipbench.units import duration

# A page holds its pictures, so that it can be sent alone. Past this size it links to them.
MOST_BYTES_EMBEDDED = 1_900_000
PROBE_CAPTIONS = {
    "routing": "The route of each image through the gates. White boxes are the layers between connections.",
    "gate_images": "The images that open a shallow and a deep gate most and least, and one made to open it.",
}


@dataclass(frozen=True)
class ExperimentSection:
    """`figures` maps each file's stem to its caption."""

    results: Results
    recipe: Recipe
    tables: list[Table] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)

    @property
    def extent(self) -> str:
        runs, configs = len(self.results.runs), len(self.results.trained)
        return (
            f"{runs} run{'s' * (runs > 1)} of {configs} configuration{'s' * (configs > 1)}"
            if runs
            else "not run"
        )

    @property
    def pictures(self) -> dict[str, str]:
        """Each one's file and caption: those drawn from the records, then those that probes drew."""
        pictures = {f"figures/{stem}.png": caption for stem, caption in self.figures.items()}
        for probed in self.results.probes:
            for file in (file for file in probed.files if file.startswith("figures/")):
                caption = next((text for name, text in PROBE_CAPTIONS.items() if name in file), "")
                pictures[file] = f"{probed.config}: {caption}"
        return pictures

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
        files = [file for probed in self.results.probes for file in probed.files]
        return [
            f
            for f in files
            if f.startswith("examples/") and f.replace("examples/", "figures/", 1) not in files
        ]


@dataclass(frozen=True)
class StudySection:
    name: str
    title: str
    summary: str
    claims: list[Judged]
    questions: list[Judged]
    experiments: list[ExperimentSection]
    terms: str = ""

    @property
    def verdicts(self) -> Table:
        return Table("", "", [summary_row(judged) for judged in self.claims])


def write_pages(
    folder: Path, scale: str, generated: bool, overrides: list[str], studies: list[StudySection]
) -> None:
    experiments = [section for study in studies for section in study.experiments]
    data = [run.data for section in experiments for run in section.results.runs]
    outline: dict[str, Any] = {
        "scale": scale,
        "overrides": overrides,
        "studies": studies,
        "experiments": experiments,
    }
    outline["has_front"] = bool(data) and not generated and not overrides
    unofficial = sorted({each.name for each in data if each.origin == "unofficial"})
    _render(folder, "README.md", "report.html", outline | {"generated": generated, "unofficial": unofficial})


def write_front_pages(
    folder: Path, posters: list[Poster], figures: dict[str, str], scales: list[str]
) -> None:
    _render(folder, "front.md", "front.html", {"posters": posters, "figures": figures, "scales": scales})


def _render(folder: Path, markdown: str, html: str, outline: dict[str, Any]) -> None:
    def embedded(file: str) -> str:
        if not (folder / file).exists():
            return file
        return f"data:image/png;base64,{base64.b64encode((folder / file).read_bytes()).decode()}"

    pages = Environment(
        loader=PackageLoader("skipbench.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {"text": escape_markdown, "source": embedded}
    write_text(folder / "README.md", pages.get_template(markdown).render(outline))
    if len((page := pages.get_template(html).render(outline)).encode()) > MOST_BYTES_EMBEDDED:
        pages.filters["source"] = str
        page = pages.get_template(html).render(outline)
    write_text(folder / "report.html", page.lstrip())
