"""Which edits retrain which study."""

import shutil

import pytest

from skipbench import hashing
from skipbench.errors import UserError
from skipbench.studies import STUDIES


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "PACKAGE", shutil.copytree(hashing.PACKAGE, tmp_path / "skipbench"))
    monkeypatch.setattr(hashing, "_first_seen", {})
    return hashing.PACKAGE


@pytest.mark.parametrize(
    ("file", "addition", "retrained"),
    [
        ("studies/multipath/layers.py", "X = 1", {"multipath"}),
        ("studies/trophic/yamadam.py", "X = 1", {"trophic"}),
        ("studies/highway/scoring.py", "X = 1", {"highway"}),
        ("training/loop.py", "X = 1", set(STUDIES)),
        ("studies/multipath/model.py", '# A comment.\n\n"""And prose."""', set()),
        ("studies/multipath/probes.py", "X = 1", set()),
        ("studies/trophic/claims.py", "X = 1", set()),
        ("studies/highway/figures.py", "X = 1", set()),
        ("report/style.py", "X = 1", set()),
    ],
)
def test_an_edit_retrains_only_what_it_can_change(package, file, addition, retrained):
    before = {name: study.training_code() for name, study in STUDIES.items()}
    (package / file).write_text((package / file).read_text() + addition)
    hashing._first_seen.clear()
    assert {name for name, study in STUDIES.items() if study.training_code() != before[name]} == retrained


def test_an_edit_while_a_job_runs_is_an_error(package):
    STUDIES["trophic"].training_code()
    (package / "studies" / "trophic" / "stack.py").write_text("X = 1")
    with pytest.raises(UserError, match=r"trophic.stack was edited while this job ran"):
        STUDIES["trophic"].training_code()
