"""Tables, and their CSV, Markdown and LaTeX. A cell's text stays text in each."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skipbench.files import write_text
from skipbench.report.intervals import Interval
from skipbench.report.results import Results

LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class Table:
    """A cell is text, a number, an `Interval` or None. A column with nothing in it is left out."""

    name: str
    caption: str
    rows: list[dict[str, Any]]

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) is not None for row in self.rows)]

    @property
    def cells(self) -> list[list[str]]:
        columns = self.columns
        return [[show(row.get(column)) for column in columns] for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        return [not any(isinstance(row.get(column), str) for row in self.rows) for column in self.columns]

    def markdown(self) -> str:
        head, *body = ([escape_markdown(cell) for cell in row] for row in [self.columns, *self.cells])
        rule = ["---:" if numeric else "---" for numeric in self.numeric]
        return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])

    def latex(self) -> str:
        head, *body = (" & ".join(map(escape_latex, row)) + r" \\" for row in [self.columns, *self.cells])
        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    @property
    def flat(self) -> list[dict[str, Any]]:
        """An interval takes three columns, so that every cell is one number."""
        rows: list[dict[str, Any]] = [{} for _ in self.rows]
        for column in self.columns:
            has_intervals = any(isinstance(row.get(column), Interval) for row in self.rows)
            for flat, cell in zip(rows, (row.get(column) for row in self.rows), strict=True):
                flat[column] = getattr(cell, "mean", cell)
                if has_intervals:
                    flat |= {f"{column} {end}": getattr(cell, end, None) for end in ("low", "high")}
        return rows

    def csv(self) -> str:
        return to_csv(self.flat)

    def save(self, folder: Path) -> list[Path]:
        texts = {"csv": self.csv(), "md": self.markdown(), "tex": self.latex()}
        for suffix, text in texts.items():
            write_text(folder / f"{self.name}.{suffix}", text)
        return [folder / f"{self.name}.{suffix}" for suffix in texts]


def show(cell: Any) -> str:
    if isinstance(cell, Interval):
        if cell.half is None:
            return show(cell.mean)
        digits = 3 if max(abs(cell.mean), cell.half) < 1 else 2
        return f"{cell.mean:.{digits}f} ± {cell.half:.{digits}f}"
    if isinstance(cell, float):
        return (
            f"{cell:.2f}"
            if abs(cell) >= 1
            else f"{cell:.3f}"
            if abs(cell) >= 0.01 or not cell
            else f"{cell:.2g}"
        )
    if type(cell) is int:
        return f"{cell:,}"
    return "" if cell is None else str(cell)


def escape_markdown(text: object) -> str:
    """An underscore between letters or digits is plain already, and stays readable."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(text).split()))


def escape_latex(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in " ".join(text.split()))


def to_csv(rows: list[dict[str, Any]], columns: list[str] | None = None) -> str:
    def safe(cell: Any) -> Any:
        if isinstance(cell, float):
            return f"{cell:.7g}"
        # A spreadsheet would run text that starts with one of these as a formula.
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    columns = list(dict.fromkeys([*(columns or []), *(name for row in rows for name in row)]))
    text = io.StringIO()
    lines: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(safe, line) for line in lines)
    return text.getvalue()


def seed_columns(results: Results, config: str) -> dict[str, Any]:
    """The last columns of every table of configurations: how many runs stand behind the row."""
    runs = results.of(config)
    return {
        "Seeds": len(runs),
        "Diverged": sum(run.status == "diverged" for run in runs) or None,
        "Missing": results.configs[config].seeds - len(runs) or None,
    }
