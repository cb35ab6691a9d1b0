"""Guards the list of the same maths: whatever code is on it gives the same numbers."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from maths import golden
from maths.enlist import todays_hashes

from skipbench.maths.versions import SAME_MATHS
from skipbench.runs.records import plain
from skipbench.studies.registry import STUDIES

FILE = Path(__file__).with_name("golden.json")
# The prepared arrays are float32, and round differently from one processor to the next.
TOLERANCE = {"rel": 1e-3, "abs": 1e-6}


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, item in items for name, leaf in leaves(item, f"{path}/{key}").items()}


def check(name, found):
    stored = json.loads(FILE.read_text())
    if name not in stored and os.environ.get("ADD_GOLDEN"):
        lines = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in (stored | {name: plain(found)}).items()]
        FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        pytest.skip("added")
    expected = leaves(stored[name])
    expected |= {path: pytest.approx(x, **TOLERANCE) for path, x in expected.items() if isinstance(x, float)}
    assert leaves(plain(found)) == expected


@pytest.mark.parametrize(
    ("study", "number"), [(study, n) for study, cases in golden.RUNS.items() for n in range(len(cases))]
)
def test_training_gives_the_golden_values(make_config, tmp_path, study, number):
    config = make_config(study, **{"epochs": 2} | golden.RUNS[study][number])
    check(f"{study} run {number}", golden.steps(config.study.task, config.settings, config.inputs, tmp_path))


@pytest.mark.parametrize("name", golden.PROBES)
def test_probes_give_the_golden_values(make_config, demo, tmp_path, name):
    study = STUDIES[name]
    configs = {str(n): make_config(name, epochs=2, **each) for n, each in enumerate(golden.PROBES[name])}
    runs = [
        golden.untrained(study.task, n, each.settings, each.inputs, tmp_path) for n, each in configs.items()
    ]
    found = {
        f"{probe.config} {probe.measure.__name__}": probe.measure(
            replace(probe, inputs=study.probes.prepare(probe, demo, "cpu")), tmp_path, golden.CPU
        )
        for probe in study.probes.plan({n: each.settings for n, each in configs.items()}, runs)
    }
    check(f"{name} probes", found)


def test_todays_code_is_on_the_list():
    lists = json.loads(SAME_MATHS.read_text())
    missing = [name for name, code in todays_hashes().items() if code not in lists[name]]
    assert not missing, "If the maths is as it was, `make same-maths`. If not, start a new list for these"
