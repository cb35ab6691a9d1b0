"""A label stays text in every format."""

import csv
import io
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from skipbench.report.intervals import Interval
from skipbench.report.style import new_figure, save
from skipbench.report.tables import Table
from skipbench.runs.records import Failure

LABEL = "=1+1 <b>x</b> &amp; a|b _c_ d_e $\\frac$ *f* [g](h) 5%"
TABLE = Table("", "", [{"Name": LABEL, "Score": Interval(-1.5, 0.5)}])


def texts(html):
    found, parser = [], HTMLParser()
    parser.handle_data = found.append
    parser.feed(html)
    return [text.strip() for text in found if text.strip()]


def rendered(markdown):
    return MarkdownIt().enable("table").render(markdown)


def test_markdown():
    assert texts(rendered(TABLE.markdown())) == ["Name", "Score", LABEL, "-1.50 ± 0.50"]


def test_csv_holds_no_formula_and_keeps_negative_numbers():
    assert list(csv.reader(io.StringIO(TABLE.csv()))) == [
        ["Name", "Score", "Score low", "Score high"],
        [f"'{LABEL}", "-1.5", "-2", "-1"],
    ]


def test_latex():
    assert TABLE.latex().splitlines()[4] == (
        r"=1+1 \textless{}b\textgreater{}x\textless{}/b\textgreater{} \&amp; a\textbar{}b \_c\_ d\_e "
        r"\$\textbackslash{}frac\$ *f* {[}g](h) 5\% & -1.50 $\pm$ 0.50 \\"
    )


@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_a_figure_reads_no_formula_into_it(tmp_path, suffix):
    figure, grid = new_figure()
    grid[0, 0].set_title(LABEL)
    save(figure, tmp_path / f"figure.{suffix}")
    assert (tmp_path / f"figure.{suffix}").stat().st_size


def test_both_pages(folder, tiny):
    from skipbench.pipeline.report import report

    project = folder.write(trophic_mine={"one": tiny("trophic")}).project
    report(folder.standing(), [Failure(experiment="trophic_mine", config="one", seed=0, error=LABEL)])
    html, markdown = ((project.workspace.results / name).read_text() for name in ("report.html", "README.md"))
    assert f"in trophic_mine (one): {LABEL}" in texts(html) and f"in trophic_mine (one): {LABEL}" in texts(
        rendered(markdown)
    )
