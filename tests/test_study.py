"""The boundary between the pipeline and a study."""

import subprocess

import pytest

from skipbench.errors import UserError
from skipbench.report.results import AllResults, Results

MISMATCHED = """
from skipbench.studies.multipath.task import MultiPathTask
from skipbench.studies.trophic import cost, inputs
from skipbench.studies.trophic.settings import Settings
from skipbench.studies.trophic.task import TrophicTask
from skipbench.study import Study

Study[Settings]("fine", "", Settings, inputs, TrophicTask, [])
Study[Settings]("another's task", "", Settings, inputs, MultiPathTask, [])
Study[Settings]("not inputs", "", Settings, cost, TrophicTask, [])
"""


@pytest.mark.slow
def test_mypy_refuses_a_study_whose_parts_do_not_fit(repository, tmp_path):
    (path := tmp_path / "mismatched.py").write_text(MISMATCHED)
    said = subprocess.run(["mypy", path], cwd=repository, text=True, capture_output=True).stdout
    assert [line.split(":")[1] for line in said.splitlines() if ": error:" in line] == ["9", "10"]


def test_a_name_that_neither_the_params_nor_the_study_have_is_an_error():
    results = AllResults(mine=Results("mine", {"plain": None}, expected=["removed"]))
    assert results["mine"].final("removed").values == results["mine"].final("plain").values == {}
    with pytest.raises(UserError, match="no configuration 'plian'; the nearest valid name is 'plain'"):
        results["mine"].final("plian")
    with pytest.raises(UserError, match="no experiment 'mein'"):
        results["mein"]
