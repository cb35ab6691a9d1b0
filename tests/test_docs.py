import re
from pathlib import Path

import pytest

from skipbench.studies.registry import STUDIES

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"(?s)```python\n(.*?)```", page.read_text()))
    if "from skipbench" in code and page.stem != "own-work"  # That page has a test of its own.
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_each_example_runs_and_checks_its_own_result(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!http)([^#)]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_is_short():
    assert len(PAGES[0].read_text().splitlines()) <= 130


@pytest.mark.parametrize("study", STUDIES)
def test_the_settings_page_lists_each_setting_and_no_other(study):
    sections = dict(part.split("\n", 1) for part in (ROOT / "docs/settings.md").read_text().split("\n## "))
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", sections["Every study"] + sections[study])
    listed = set(re.findall(r"\w+", " ".join(first_cells)))
    assert listed == set(STUDIES[study].settings.model_fields)
